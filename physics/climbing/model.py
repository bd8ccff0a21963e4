"""Links and holds as a MuJoCo model. It has no equality constraint and no motor on the root."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.rotations import X, Y, Z, from_matrix
from .body.links import Group, Link
from .wall import Wall

Model: TypeAlias = Any  # MuJoCo's have no types
Data: TypeAlias = Any
STEP_S = 0.004
TICK_STEPS = 5  # between one run of a controller and the next
TICK_S = TICK_STEPS * STEP_S
ROOT = 6  # freedoms: three slides, and then turns about Z, X and Y
SKIN_FRICTION, SOLE_FRICTION, CLOTH_FRICTION = 1.0, 1.3, 0.3
DAMPING_S, FINGER_DAMPING_S = 0.07, 0.03  # a servo's, over its stiffness
ARMATURE, FINGER_ARMATURE = 0.01, 0.002
CONTACT = {"solref": (2 * STEP_S, 1), "solimp": (0.98, 0.995, 0.001)}
LEGS = Group.LEFT_LEG | Group.RIGHT_LEG
TOUCHES = {
    Group.LEFT_ARM: Group.TRUNK | LEGS | Group.RIGHT_ARM,
    Group.RIGHT_ARM: Group.TRUNK | LEGS,
    Group.LEFT_LEG: Group.RIGHT_LEG,
}


def build(links: Sequence[Link], wall: Wall, *, floor: bool = True, margin_m: float = 0) -> Model:
    """The first link is free. With `margin_m`, shapes are reported before they touch."""
    root = Element("mujoco")
    _add(root, "compiler", angle="radian")
    solver = {"integrator": "discrete", "cone": "elliptic", "impratio": 40, "tolerance": 1e-6}
    _add(_add(root, "option", timestep=STEP_S, **solver), "flag", autoreset="disable")
    _add(_add(root, "default"), "geom", **CONTACT)
    assets, world, motors = (_add(root, tag) for tag in ("asset", "worldbody", "actuator"))
    _scenery(assets, world, wall, floor)
    made: dict[str | None, tuple[Link, Element]] = {}
    for link in links:
        if link.parent in made:
            parent, above = made[link.parent]
            turn = from_matrix(parent.zero.T @ link.zero)
            body = _add(above, "body", name=link.name, pos=parent.own(link.origin_m), quat=turn)
            _joints(body, motors, link)
        else:
            body = _add(world, "body", name=link.name)
            for kind, axes in (("slide", (X, Y, Z)), ("hinge", (Z, X, Y))):
                for axis in axes:
                    _add(body, "joint", type=kind, axis=axis)
        _shapes(body, link, margin_m)
        made[link.name] = link, body
    # Motor i then drives freedom ROOT + i.
    order = [joint.get("name") for joint in world.iter("joint")]
    motors[:] = sorted(motors, key=lambda motor: order.index(motor.get("joint")))
    try:
        return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode"))
    except ValueError as error:
        raise FootfallError(
            f"MuJoCo cannot simulate this character and wall: {' '.join(str(error).split())}. "
            "Look for bones of no length, and for holds that are nearly flat."
        ) from None


def hold_numbers(wall: Wall) -> list[int]:
    """The hold of each of the model's first shapes, or -1 for the wall and the floor."""
    return [-1, -1] + [n for n, hold in enumerate(wall.holds) for _ in hold.pieces_m]


def _scenery(assets: Element, world: Element, wall: Wall, floor: bool) -> None:
    solid = {"contype": int(Group.WORLD), "conaffinity": 0, "friction": CLOTH_FRICTION}
    planes = [(wall.point_m, wall.out), (0 * Z, Z)]
    for point_m, out in planes[: 1 + floor]:
        _add(world, "geom", type="plane", size=(0, 0, 1), pos=point_m, zaxis=out, **solid)
    pieces = (piece for hold in wall.holds for piece in hold.pieces_m)
    for number, corners_m in enumerate(pieces):
        middle_m, name = corners_m.mean(axis=0), f"piece_{number}"
        _add(assets, "mesh", name=name, vertex=(corners_m - middle_m).ravel())
        _add(world, "geom", type="mesh", mesh=name, pos=middle_m, **solid)


def _joints(body: Element, motors: Element, link: Link) -> None:
    is_finger = link.group is Group.FINGERS
    armature, damping_s = (
        (FINGER_ARMATURE, FINGER_DAMPING_S) if is_finger else (ARMATURE, DAMPING_S)
    )
    for name, axis, muscle, rest_rad in link.joints:
        limits = (math.radians(muscle.least_deg), math.radians(muscle.most_deg))
        hinge = {"axis": axis @ link.frame, "range": limits, "ref": rest_rad, "armature": armature}
        _add(body, "joint", name=name, solreflimit=CONTACT["solref"], **hinge)
        gains = {"kp": muscle.stiffness_nm, "kv": damping_s * muscle.stiffness_nm}
        torques = (-muscle.torque_nm, muscle.torque_nm)
        _add(motors, "position", joint=name, forcerange=torques, **gains)


def _shapes(body: Element, link: Link, margin_m: float) -> None:
    touches = Group.WORLD | TOUCHES.get(link.group, Group.WORLD)
    for start_m, end_m, radius_m, grips in link.capsules:
        _add(
            body,
            "geom",
            type="capsule",
            fromto=np.r_[link.own(start_m), link.own(end_m)],
            size=radius_m,
            mass=link.mass_kg / len(link.capsules),
            friction=(SOLE_FRICTION if link.group & LEGS else SKIN_FRICTION)
            if grips
            else CLOTH_FRICTION,
            contype=int(link.group),
            conaffinity=int(touches),
            margin=margin_m,
        )


def _add(parent: Element, tag: str, **values: Any) -> Element:
    def text(value: Any) -> str:
        return value if isinstance(value, str) else " ".join(f"{x:.9g}" for x in np.ravel(value))

    return SubElement(parent, tag, {name: text(value) for name, value in values.items()})


def moved_by(model: Model) -> Floats:
    """1 where a freedom moves a body (bodies, freedoms), and otherwise 0."""
    found = np.zeros((model.nbody, model.nv))
    for body in range(1, model.nbody):
        found[body] = found[model.body_parentid[body]]
        found[body, model.dof_bodyid == body] = 1
    return found


def cross(a: Floats, b: Floats) -> Floats:
    """numpy's own takes five times as long on a few rows."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def levers(data: Data, places_m: Floats, ways: Floats) -> Floats:
    """How far each place goes along its way (rows, freedoms), if every freedom moved it.

    These are rows of the Jacobian, and so also the joint torques of a unit force there.
    """
    return np.hstack([cross(places_m - data.subtree_com[1], ways), ways]) @ data.cdof.T
