"""Unit quaternions (..., 4), w first. Every function broadcasts over the leading axes."""

from __future__ import annotations

import numpy as np

from .arrays import Floats

X, Y, Z = np.eye(3)
IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def about(axis: Floats, angle_rad: Floats | float) -> Floats:
    half = np.asarray(angle_rad) / 2
    vector = np.sin(half)[..., None] * axis
    result = np.empty((*vector.shape[:-1], 4))
    result[..., 0], result[..., 1:] = np.cos(half), vector
    return result


def _product(a: Floats, b: Floats) -> Floats:
    # As pairs of complex numbers, (w + xi) + (y + zi) j, it takes a third as many array operations.
    left, right = (np.ascontiguousarray(q, float).view(complex) for q in (a, b))
    result = left[..., :1] * right
    result[..., 0] -= left[..., 1] * right[..., 1].conj()
    result[..., 1] += left[..., 1] * right[..., 0].conj()
    return result.view(float)


def multiply(first: Floats, *rest: Floats) -> Floats:
    """The product in reading order: the last rotation acts first."""
    for rotation in rest:
        first = _product(first, rotation)
    return first


def inverse(rotation: Floats) -> Floats:
    return rotation * (1, -1, -1, -1)


def rotate(rotation: Floats, vector: Floats) -> Floats:
    w, x, y, z = rotation[..., 0], rotation[..., 1], rotation[..., 2], rotation[..., 3]
    vx, vy, vz = vector[..., 0], vector[..., 1], vector[..., 2]
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    result = np.empty((*np.shape(tx), 3))
    result[..., 0] = vx + w * tx + y * tz - z * ty
    result[..., 1] = vy + w * ty + z * tx - x * tz
    result[..., 2] = vz + w * tz + x * ty - y * tx
    return result


def between(start: Floats, end: Floats) -> Floats:
    """The shortest rotation from one direction to another that is not its opposite."""
    lengths = np.linalg.norm(start, axis=-1) * np.linalg.norm(end, axis=-1)
    scalar = lengths + (start * end).sum(axis=-1)
    rotation = np.concatenate([scalar[..., None], np.cross(start, end)], axis=-1)
    return rotation / np.linalg.norm(rotation, axis=-1, keepdims=True)


def attitude(angles_rad: Floats) -> Floats:
    """From (..., 3) pitch, roll and yaw: turns about X, Y and Z, with roll first and yaw last."""
    pitch, roll, yaw = angles_rad[..., 0], angles_rad[..., 1], angles_rad[..., 2]
    return multiply(about(Z, yaw), about(X, pitch), about(Y, roll))


def angle_rad(a: Floats, b: Floats) -> Floats:
    """How far apart two rotations are."""
    difference = multiply(inverse(a), b)
    return 2 * np.arctan2(np.linalg.norm(difference[..., 1:], axis=-1), np.abs(difference[..., 0]))


def continuous(rotations: Floats) -> Floats:
    """The same rotations along axis 0, signed so that neighbours interpolate the short way."""
    dots = np.concatenate([rotations[:1, ..., 0], (rotations[1:] * rotations[:-1]).sum(axis=-1)])
    return rotations * np.cumprod(np.where(dots < 0, -1.0, 1.0), axis=0)[..., None]


def from_matrix(matrix: Floats) -> Floats:
    """From (..., 3, 3), whose columns may be scaled."""
    unit = matrix / np.linalg.norm(matrix, axis=-2, keepdims=True).clip(1e-30)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(unit, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    largest = np.einsum("ii...->i...", rows).argmax(axis=0)
    rotation = np.moveaxis(np.take_along_axis(rows, largest[None, None], axis=0)[0], 0, -1)
    return rotation / np.linalg.norm(rotation, axis=-1, keepdims=True)


def to_euler(rotations: Floats, order: str) -> Floats:
    """Blender's Euler angles (samples, 3) for a run of rotations (samples, 4), without jumps."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    w, qi, qj, qk = rotations[:, 0], rotations[:, 1 + i], rotations[:, 1 + j], rotations[:, 1 + k]
    qj = sign * qj
    # The half sum and half difference of the outer angles stay continuous through gimbal lock
    # if each is unwrapped by half turns and its length is allowed to go negative.
    half_sum = np.unwrap(np.arctan2(qi + qk, w - qj), period=np.pi)
    half_difference = np.unwrap(np.arctan2(qi - qk, w + qj), period=np.pi)
    along_sum = (w - qj) * np.cos(half_sum) + (qi + qk) * np.sin(half_sum)
    along_difference = (w + qj) * np.cos(half_difference) + (qi - qk) * np.sin(half_difference)
    angles = np.empty((len(rotations), 3))
    angles[:, i], angles[:, k] = half_sum + half_difference, half_sum - half_difference
    angles[:, j] = sign * (2 * np.unwrap(np.arctan2(along_difference, along_sum)) - np.pi / 2)
    return angles - 2 * np.pi * np.round(angles[0] / (2 * np.pi))


def to_axis_angle(rotations: Floats) -> Floats:
    """Blender's (angle, x, y, z) for a run of rotations (samples, 4), keeping the axis steady."""
    vectors = rotations[:, 1:]
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if lengths.max() < 1e-9:
        return np.tile([0.0, *Y], (len(rotations), 1))
    main_axis = vectors[lengths.argmax()] / lengths.max()
    axes = np.where(lengths > 1e-9, vectors / lengths.clip(1e-9), main_axis)
    dots = np.r_[1, (axes[1:] * axes[:-1]).sum(axis=-1)]
    axes *= np.cumprod(np.where(dots < 0, -1, 1))[:, None]
    angles = 2 * np.unwrap(np.arctan2((vectors * axes).sum(axis=-1), rotations[:, 0]))
    return np.column_stack([angles, axes])
