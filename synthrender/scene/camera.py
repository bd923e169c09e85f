"""The pinhole camera. (0, 0) is the top-left corner of the top-left pixel; x runs right, y down, z forward."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array, X, Z, cross, heading, length, turn, unit

NEAR, FAR = 0.01, 2000.0
Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Camera:
    intrinsics: Array
    extrinsics: Array
    """World to camera, 4×4."""
    size: Size
    """Width and height in pixels."""
    aperture: float = 0.0
    """The lens opening's diameter in metres. At 0 everything is sharp."""
    focus: float = 1.0

    def __post_init__(self) -> None:
        k, rotation = self.intrinsics, self.extrinsics[:3, :3]
        if not (np.isfinite(k).all() and np.isfinite(self.extrinsics).all()):
            raise SynthrenderError("the camera holds a number that is not finite")
        if k.shape != (3, 3) or k[0, 1] or k[1, 0] or k[2].tolist() != [0, 0, 1] or min(k[0, 0], k[1, 1]) <= 0:
            raise SynthrenderError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with fx, fy above 0")
        if abs(rotation @ rotation.T - np.eye(3)).max() > 2e-5 or np.linalg.det(rotation) < 0:
            raise SynthrenderError("the camera needs a true rotation, and a target apart from its position")

    @classmethod
    def looking_at(
        cls, position: ArrayLike, target: ArrayLike, fov: float = 45, size: Size = (256, 256), roll: float = 0
    ) -> "Camera":
        """`fov` spans the picture's longer side, in degrees."""
        position = np.asarray(position, float)
        forward = unit(np.asarray(target) - position)
        right = cross(forward, Z)
        right = unit(right) if length(right) > 1e-6 else X
        rotation = turn(2, roll) @ np.array([right, cross(forward, right), forward])
        focal = max(size) / 2 / np.tan(np.radians(fov) / 2)
        intrinsics = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
        return cls(intrinsics, _rigid(rotation, -rotation @ position), size, focus=float(length(target - position)))

    @classmethod
    def framing(
        cls,
        points: Array,
        azimuth: float,
        elevation: float,
        fov: float = 45,
        fill: float = 0.8,
        size: Size = (256, 256),
        roll: float = 0,
        offset: ArrayLike = (0, 0),
    ) -> "Camera":
        """Look from a direction, near enough that `points` span `fill` of the picture.

        `offset` moves them off centre, in shares of the picture's width and height.
        """
        towards = heading(azimuth, elevation)
        aim = cls.looking_at(towards, np.zeros(3), fov, size, roll)
        rotation = aim.extrinsics[:3, :3]
        local = points @ rotation.T
        half = np.array(size) / 2 / aim.intrinsics[0, 0]
        low, high = (2 * np.asarray(offset) + side * fill for side in (-1, 1))
        # Each side of the wanted frame is a plane that touches the points; opposite planes meet at the camera.
        near_side = (local[:, :2] - local[:, 2:] * low * half).min(axis=0)
        far_side = (local[:, :2] - local[:, 2:] * high * half).max(axis=0)
        depth = min(((near_side - far_side) / (2 * fill * half)).min(), local[:, 2].min() - 0.15)
        across = (near_side + far_side + depth * (low + high) * half) / 2
        extrinsics = _rigid(rotation, -np.array([*across, depth]))
        return cls(aim.intrinsics, extrinsics, size, focus=float(np.median(local[:, 2]) - depth))

    @classmethod
    def from_opencv(cls, matrix: ArrayLike, rvec: ArrayLike, tvec: ArrayLike, size: Size) -> "Camera":
        """A calibration as OpenCV gives it, with (0, 0) at the first pixel's centre. `rvec` may be a 3×3 matrix."""
        intrinsics, given = np.array(matrix, float), np.array(rvec, float)
        intrinsics[:2, 2] += 0.5
        rotation = Rotation.from_matrix(given) if given.size == 9 else Rotation.from_rotvec(given.ravel())
        return cls(intrinsics, _rigid(rotation.as_matrix(), np.ravel(tvec)), size)

    @property
    def position(self) -> Array:
        return -self.extrinsics[:3, :3].T @ self.extrinsics[:3, 3]

    def moved(self, offset: Array) -> "Camera":
        rotation = self.extrinsics[:3, :3]
        return replace(self, extrinsics=_rigid(rotation, -rotation @ (self.position + offset)))

    def resized(self, size: Size) -> "Camera":
        """The same view at another resolution."""
        scale = np.array(size) / self.size
        if abs(self.size[1] * scale[0] - size[1]) > 1.5:
            raise SynthrenderError(
                f"the camera is {self.size[0]}x{self.size[1]} but the dataset is {size[0]}x{size[1]}; "
                "give the camera size=draw.size, or the recipe the camera's size"
            )
        return replace(self, intrinsics=np.diag([*scale, 1]) @ self.intrinsics, size=size)

    def to_camera(self, points: Array) -> Array:
        return points @ self.extrinsics[:3, :3].T + self.extrinsics[:3, 3]

    def to_clip(self, points: Array) -> Array:
        """Homogeneous pixel coordinates: (x·z, y·z, z)."""
        matrix = self.intrinsics @ self.extrinsics[:3]
        return (matrix[:, :3] @ points.reshape(-1, 3).T.astype(float) + matrix[:, 3:]).T.reshape(points.shape)

    def project(self, points: Array) -> Array:
        clip = self.to_clip(points)
        return clip[..., :2] / clip[..., 2:]


def _rigid(rotation: Array, translation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix
