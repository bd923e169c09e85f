"""Ears, eyes, tongue and teeth, each a small mesh with its weights and masks."""

from dataclasses import dataclass, field

import numpy as np

from synthrender.bodies.quadruped.anatomy import EAR
from synthrender.geometry.vectors import ramp, reject, unit
from synthrender.scene.shapes import grid_faces, tube

EYE_CENTRE = np.array([0.3595, 0.0255, 0.705])
EYE_RADIUS = 0.0125
GAZE = unit([0.92, 0.38, 0.03])
EAR_BASE = np.array([0.296, 0.041, 0.722])
EAR_LENGTH = 0.1
EAR_AXIS = unit([0, 0.33, 0.94])
EAR_FACING = unit(reject(np.array([0.88, 0.47, 0]), EAR_AXIS))
EAR_ACROSS = np.cross(EAR_AXIS, EAR_FACING)
EAR_JOINTS = (0, 0.17, 0.33, 0.58)
"""Shares of the ear's length."""
TONGUE_JOINTS = {"tongue_1": (0.375, 0, 0.652), "tongue_2": (0.44, 0, 0.654)}


@dataclass
class Feature:
    vertices: np.ndarray
    faces: np.ndarray
    weights: dict
    masks: dict = field(default_factory=dict)

    def mirrored(self):
        weights = {bone.replace("left", "right"): share for bone, share in self.weights.items()}
        return Feature(self.vertices * [1, -1, 1], self.faces[:, ::-1], weights, self.masks)


def ear_surface(along, around, length=0.0, width=0.0, roundness=0.0, flatness=0.0):
    """A thin leaf, cupped at its base. `around` goes once round its cross-section. The rest are the shape keys."""
    reach = along.clip(0)
    pointed = (1 - reach**1.8) * (0.88 + 0.2 * np.sin(np.pi * reach))
    rounded = np.sqrt((1 - reach**3.2).clip(0)) * (0.8 + 0.35 * np.sin(np.pi * reach * 0.85))
    half = 0.027 * (pointed + roundness * (rounded - pointed) + width * pointed * ramp(along, -0.15, 0.3)) + 0.0012
    side = np.cos(around)
    cup = (0.021 * (1 - reach) ** 1.3 + 0.003) * (side**2 - 0.55) * (1 - 0.85 * flatness * ramp(along, -0.1, 0.2))
    thickness = (0.0042 - 0.003 * reach) * np.sin(around)
    height = EAR_LENGTH * (along + length * (along - 0.22).clip(0) / 0.78)
    return EAR_BASE + np.stack([height, half * side, cup + thickness], axis=-1) @ [EAR_AXIS, EAR_ACROSS, EAR_FACING]


def left_ear():
    stations = [-0.2, -0.08, 0, 0.07, 0.13, 0.19, 0.25, 0.31, 0.38, 0.46, 0.55, 0.65, 0.75, 0.84, 0.92, 0.97, 1]
    along, around = (a.ravel() for a in np.meshgrid(stations, np.arange(14) / 14 * 2 * np.pi, indexing="ij"))
    past = [ramp(along, start - 0.11, start + 0.11) for start in EAR_JOINTS]
    shares = -np.diff([np.ones_like(along), *past, np.zeros_like(along)], axis=0)
    weights = dict(zip(("head", *(f"left_{bone}" for bone in EAR)), shares))
    masks = {"ear": 1, "ear_along": along, "ear_around": around, "ear_inside": ramp(np.sin(around), 0.3, 0.85)}
    return Feature(ear_surface(along, around), grid_faces(len(stations), 14, closed=True)[:, ::-1], weights, masks)


def left_eye():
    rings = np.radians([0.5, 19, 23, 40, 45, 52, 70, 110])
    polar, around = (a.ravel() for a in np.meshgrid(rings, np.arange(12) / 12 * 2 * np.pi, indexing="ij"))
    across = unit(np.cross([0, 0, 1], GAZE))
    local = np.stack([np.cos(polar), np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around)], axis=1)
    vertices = EYE_CENTRE + EYE_RADIUS * local @ [GAZE, across, np.cross(GAZE, across)]
    iris = (polar > np.radians(20)) & (polar < np.radians(42))
    return Feature(vertices, grid_faces(len(rings), 12, closed=True)[:, ::-1], {"head": 1}, {"eye": 1, "iris": iris})


def tongue():
    """As it lies in the closed mouth, but at full length; the pose draws it in."""
    along, around = (
        a.ravel() for a in np.meshgrid(np.linspace(0, 1, 12) ** 0.7, np.arange(10) * 0.2 * np.pi, indexing="ij")
    )
    taper = np.sqrt(1.001 - along**9)
    half, x = (0.012 + 0.006 * along) * taper, 0.365 + 0.11 * along
    groove = 0.002 * np.cos(around) ** 2
    vertices = np.stack(
        [x, half * np.cos(around), 0.652 + 0.003 * along + 0.0028 * taper * np.sin(around) + groove], axis=1
    )
    tip = ramp(x, 0.418, 0.452)
    return Feature(vertices, grid_faces(12, 10, closed=True), {"tongue_1": 1 - tip, "tongue_2": tip}, {"tongue": 1})


def left_teeth():
    roots = [(0.43, 0.012, 0.008), (0.41, 0.0155, 0.003)]
    for x, y, height in roots:
        cone = tube(
            [(x + 0.003, y, 0.65 + rise) for rise in (-0.004, height / 2, height)], [0.0025, 0.0016, 2e-4], sides=5
        )
        yield Feature(cone.vertices, cone.faces, {"jaw": 1}, {"teeth": 1})
