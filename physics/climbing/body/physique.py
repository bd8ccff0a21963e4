"""A rig as jointed, weighted links. With five whole fingers a hand, it has 83 freedoms."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....rigs.arrays import Floats, unit
from ....rigs.hands import Hand
from ....rigs.rig import Rig
from ....rigs.rotations import X, Y, Z
from .anatomy import ARM_OUT_DEG, LOCKED_DEG, MASS_KG, MASS_SHARES, MUSCLES, REACH_M, SIDES
from .flesh import fill, shoe
from .hand import finger_links, hand_frame, knuckles_m, palm_capsules
from .links import Capsule, Group, Joint, Link

LEG_GROUPS = {"L": Group.LEFT_LEG, "R": Group.RIGHT_LEG}
ARM_GROUPS = {"L": Group.LEFT_ARM, "R": Group.RIGHT_ARM}
PLAINLY_BENT = 0.35  # the sine of an elbow's bend that shows which way it folds


@dataclass(frozen=True, eq=False)
class Physique:
    """Lengths are the rig's times `scale`."""

    rig: Rig
    hands: Mapping[str, Hand]
    scale: float
    links: tuple[Link, ...]  # parents first
    toes_m: Mapping[str, Floats]  # by side, in the foot's axes: what stands on a hold

    @cached_property
    def named(self) -> dict[str, Link]:
        return {link.name: link for link in self.links}

    def knuckles_m(self, side: str) -> Floats:
        """In the hand's axes."""
        return self.scale * knuckles_m(self.hands[side]) @ self.named[f"hand.{side}"].frame

    def length_m(self, *names: str) -> float:
        """From link to link."""
        origins = [self.named[name].origin_m for name in names]
        return float(np.linalg.norm(np.diff(origins, axis=0), axis=1).sum())


def physique_of(rig: Rig, hands: Mapping[str, Hand], collars_m: Mapping[str, Floats]) -> Physique:
    """`collars_m` are the heads of the collar bones, for the sides that have one."""
    arm = np.array(
        [rig.skeleton.head(rig.map.arm_roles["L"][r]) for r in ("upper", "lower", "hand")]
    )
    scale = REACH_M / float(arm[0, 2] + np.linalg.norm(np.diff(arm, axis=0), axis=1).sum())
    links, toes_m = list(_trunk(rig, scale)), dict[str, Floats]()
    for side in SIDES:
        links += _arm(rig, hands[side], collars_m.get(side), scale, links)
        leg = list(_leg(rig, side, scale, links))
        capsules, toe_m = shoe(rig.soles[side], scale)
        links += [*leg[:-1], replace(leg[-1], capsules=tuple(capsules))]
        toes_m[side] = leg[-1].own(toe_m)
    flesh = fill(_bones(rig, links, hands, scale), scale * rig.skin_m)
    links = [replace(k, capsules=tuple(flesh[k.name])) if k.name in flesh else k for k in links]
    return Physique(rig, hands, scale, tuple(links), toes_m)


def carrier(rig: Rig, links: list[Link] | tuple[Link, ...], bone: str) -> Link:
    """The link that a bone of the skeleton moves with."""
    turned = {link.bone: link for link in links}
    return next((turned[b] for b in (bone, *rig.skeleton.ancestors(bone)) if b in turned), links[0])


def _link(
    name: str,
    parent: str | None,
    bone: str | None,
    origin_m: Floats,
    axes: Mapping[str, Floats],
    group: Group,
    *,
    locked: bool = False,
) -> Link:
    kind, dot, side = name.partition(".")
    play = {"least_deg": -LOCKED_DEG, "most_deg": LOCKED_DEG} if locked else {}
    joints = tuple(
        Joint(f"{joint}{dot}{side}", axis, MUSCLES[joint]._replace(**play))
        for joint, axis in axes.items()
    )
    return Link(name, parent, origin_m, joints, (), MASS_KG * MASS_SHARES[kind], group, bone)


def _trunk(rig: Rig, scale: float) -> Iterator[Link]:
    """A short spine has one bone for both its joints, or none."""
    spine, neck, skeleton = rig.map.spine, rig.map.neck, rig.skeleton
    shoulders = skeleton.ancestors(rig.map.arm_roles["L"]["upper"])
    spine = spine[: 1 + max((i for i, bone in enumerate(spine) if bone in shoulders), default=0)]
    waist, chest = spine[min(1, len(spine) - 1)], spine[-1]
    rigid, head = len(spine) == 1, neck[0] if neck else None
    head_m = skeleton.head(head) if head else skeleton.tails_m[skeleton.index(chest)]
    hips_m = np.mean([skeleton.head(leg["upper"]) for leg in rig.map.leg_roles.values()], axis=0)
    yield _link("pelvis", None, spine[0], scale * hips_m, {}, Group.TRUNK)
    for name, parent, bone, axes in (
        ("waist", "pelvis", waist, {"waist_bend": X, "waist_lean": Y, "waist_turn": Z}),
        ("chest", "waist", chest, {"chest_bend": X, "chest_lean": Y}),
    ):
        yield _link(
            name, parent, bone, scale * skeleton.head(bone), axes, Group.TRUNK, locked=rigid
        )
    axes = {"head_turn": Z, "head_nod": X}
    yield _link("head", "chest", head, scale * head_m, axes, Group.TRUNK, locked=head is None)


def _leg(rig: Rig, side: str, scale: float, above: list[Link]) -> Iterator[Link]:
    roles, sign = rig.map.leg_roles[side], SIDES[side]
    parent = carrier(rig, above, roles["upper"]).name
    for kind, bone, axes in (
        ("thigh", roles["upper"], {"hip_flex": -X, "hip_out": -sign * Y, "hip_turnout": sign * Z}),
        ("shin", roles.get("lower") or roles["cannon"], {"knee": X}),
        ("foot", roles["foot"], {"ankle_point": X, "ankle_roll": sign * Y}),
    ):
        name = f"{kind}.{side}"
        yield _link(name, parent, bone, scale * rig.skeleton.head(bone), axes, LEG_GROUPS[side])
        parent = name


def _arm(
    rig: Rig, hand: Hand, collar_m: Floats | None, scale: float, above: list[Link]
) -> list[Link]:
    side, roles, sign = hand.side, rig.map.arm_roles[hand.side], SIDES[hand.side]
    shoulder, elbow, wrist = (
        scale * rig.skeleton.head(roles[r]) for r in ("upper", "lower", "hand")
    )
    upper, lower = unit(elbow - shoulder), unit(wrist - elbow)
    hinge: Floats = np.cross(upper, lower)
    if np.linalg.norm(hinge) < PLAINLY_BENT:
        hinge = np.cross(upper, 0.2 * Z * max(-upper[1], 0) - Y)
    out = math.radians(ARM_OUT_DEG)
    ahead = np.array([sign * math.sin(out), -math.cos(out), 0])
    zero, group = _limb_frame(ahead, np.cross(ahead, Z), sign), ARM_GROUPS[side]

    root_m = shoulder * (0.2, 1, 1) if collar_m is None else scale * collar_m
    chest, shrug = carrier(rig, above, roles["upper"]).name, {"shrug": -sign * Y}
    collar = _link(f"collar.{side}", chest, None, root_m, shrug, group, locked=collar_m is None)
    links = [replace(collar, capsules=(Capsule(root_m, shoulder, 0.03),), group=Group.TRUNK)]
    for kind, role, origin_m, frame in (
        ("arm", "upper", shoulder, _limb_frame(upper, hinge, sign)),
        ("forearm", "lower", elbow, _limb_frame(lower, hinge, sign)),
        ("hand", "hand", wrist, hand_frame(hand)),
    ):
        x, y, z = frame.T
        axes = {
            "arm": {"arm_raise": -sign * y, "arm_out": -x, "arm_inward": sign * z},
            "forearm": {"elbow": -sign * y},
            "hand": {"pronate": sign * z, "wrist_flex": x, "wrist_thumbward": -sign * y},
        }[kind]
        link = _link(f"{kind}.{side}", links[-1].name, roles[role], origin_m, axes, group)
        links.append(replace(link, frame=frame, zero=zero))
    fingers = list(finger_links(hand, links[-1], scale))
    palm_kg = links[-1].mass_kg - sum(finger.mass_kg for finger in fingers)
    palm = replace(links[-1], capsules=palm_capsules(hand, scale), mass_kg=max(palm_kg, 0.2))
    return [*links[:-1], palm, *fingers]


def _limb_frame(along: Floats, hinge: Floats, sign: int) -> Floats:
    """Laid out as a hand's, whose thumb is on the side to which the elbow folds."""
    y = -sign * unit(hinge - (hinge @ along) * along)
    return np.column_stack([np.cross(y, along), y, along])


def _bones(
    rig: Rig, links: list[Link], hands: Mapping[str, Hand], scale: float
) -> dict[str, tuple[Floats, Floats]]:
    """The line through each link's flesh."""
    at = {link.name: link.origin_m for link in links}
    hips_m, neck_m = at["pelvis"], at["head"]
    crown_m = np.r_[neck_m[:2], max(scale * rig.height_m, neck_m[2] + 0.2)]
    navel_m, ribs_m = (hips_m + share * (neck_m - hips_m) for share in (0.22, 0.55))
    found = {
        "pelvis": (hips_m - 0.05 * Z, navel_m),
        "waist": (navel_m, ribs_m),
        "chest": (ribs_m, neck_m),
        "head": (neck_m + 0.25 * (crown_m - neck_m), crown_m - 0.01 * Z),
    }
    for side, hand in hands.items():
        tips = {
            "hand": hand.wrist_m + hand.length_m * hand.along,
            "foot": rig.soles[side].outline_m[0],
        }
        for chain in (("arm", "forearm", "hand"), ("thigh", "shin", "foot")):
            joints = [*(at[f"{kind}.{side}"] for kind in chain), scale * tips[chain[-1]]]
            found |= {f"{kind}.{side}": (joints[i], joints[i + 1]) for i, kind in enumerate(chain)}
    return found
