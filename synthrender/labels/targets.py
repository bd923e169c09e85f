"""Parts as the camera sees them: triangles and ribbon segments that a ray through a pixel can hit."""

from functools import cached_property, reduce

import numpy as np

from synthrender.geometry.vectors import Array, cross, dot, mix, unit, vertex_normals
from synthrender.scene.camera import FAR, NEAR, Camera
from synthrender.scene.parts import Mesh, Part, Strands

_SLACK = 1e-3
"""Pixels added to every bound, so that rounding never loses a hit."""


class Triangles:
    def __init__(self, mesh: Mesh, camera: Camera) -> None:
        self.part, self.camera = mesh, camera
        self.clip = camera.to_clip(mesh.vertices)

    @cached_property
    def boxes(self) -> Array:
        """4×F: left, top, right, bottom."""
        return _boxes(len(self.part.faces), *self.corners())

    def corners(self) -> tuple[Array, list[Array], Array]:
        """Each vertex's box (4×V), the corners of the triangles that a ray may hit, and their numbers.

        A triangle that reaches behind the camera may cover anything.
        """
        x, y, z = self.clip.T
        ahead, faces = z > NEAR, self.part.faces
        pixels = np.array([x, y]) / np.maximum(z, NEAR)
        boxes = np.concatenate([pixels - _SLACK, pixels + _SLACK])
        if ahead.all():
            return boxes, list(faces.T), np.arange(len(faces))
        boxes[:, ~ahead] = np.array([[0, 0, *self.camera.size]]).T
        ids = np.flatnonzero(ahead[faces[:, 0]] | ahead[faces[:, 1]] | ahead[faces[:, 2]])
        return boxes, list(faces[ids].T), ids

    def fronts(self) -> Array:
        """Each primitive's least depth."""
        return reduce(np.minimum, self.clip[:, 2].take(self.part.faces.T))

    def spans(self, ids: Array, rows: Array) -> tuple[Array, Array]:
        """Bounds on the x at which a ray of each height can hit its triangle."""
        x, y, z = self._corners(ids)
        # The planes through the camera and each edge, which serve for corners behind the camera too.
        slope, rise, offset = _crossed(y, z), _crossed(z, x), _crossed(x, y)
        side = np.sign(slope[0] * x[0] + rise[0] * y[0] + offset[0] * z[0])
        slope, rest = slope * side, (rise * rows + offset) * side + _SLACK * (abs(slope) + abs(rise))
        with np.errstate(all="ignore"):
            edges = -rest / slope
        low = np.where(slope > 0, edges, np.where((slope == 0) & (rest < 0), np.inf, -np.inf))
        return low.max(axis=0), np.where(slope < 0, edges, np.inf).min(axis=0)

    def _corners(self, ids: Array) -> Array:
        """Axes × corners × N."""
        return self.clip.T.take(self.part.faces.take(ids, axis=0).T, axis=1)

    def _blend(self, ids: Array, pixels: Array) -> tuple[Array, Array]:
        """Barycentric weights where each pixel's ray meets its triangle's plane, and the corners' depths."""
        x, y, z = self._corners(ids)
        areas = _crossed(x - pixels[:, 0] * z, y - pixels[:, 1] * z)
        with np.errstate(all="ignore"):
            return areas / areas.sum(0), z

    def depths(self, ids: Array, pixels: Array) -> Array:
        """Where each ray hits its triangle, or infinity."""
        weights, z = self._blend(ids, pixels)
        with np.errstate(invalid="ignore"):
            depth = (weights * z).sum(0)
        return np.where((weights >= -1e-9).all(0) & (depth > NEAR) & (depth < FAR), depth, np.inf)

    def between(self, ids: Array, pixels: Array) -> tuple[Array, Array]:
        """The numbers of the points that each hit lies between, and its weights among them: 3×N each."""
        return self.part.faces.take(ids, axis=0).T, self._blend(ids, pixels)[0]

    @cached_property
    def _vertex_normals(self) -> Array:
        return vertex_normals(self.part.vertices, self.part.faces)

    def normals(self, ids: Array, pixels: Array) -> Array:
        """World normals on the side that the camera sees."""
        faces = self.part.faces[ids]
        a, b, c = (self.part.vertices[faces[:, corner]] for corner in range(3))
        flat = normals = cross(b - a, c - a)
        if self.part.smooth:
            normals = interpolated(self._vertex_normals, *self.between(ids, pixels))
        return unit(normals) * np.where(dot(flat, self.camera.position - a) < 0, -1, 1)[:, None]

    def lines(self) -> tuple[Array, Array, Array]:
        """Homogeneous points, and the numbers of the points that each line runs from and to."""
        return self.clip, self.part.faces.ravel(), self.part.faces[:, [1, 2, 0]].ravel()


class Ribbons:
    def __init__(self, strands: Strands, camera: Camera) -> None:
        self.part = strands
        self.clip = camera.to_clip(strands.points.reshape(-1, 3))
        self.starts = np.arange(len(self.clip)).reshape(strands.radii.shape)[:, :-1].ravel()
        self.focal = camera.intrinsics[0, 0]

    @cached_property
    def _screen(self) -> Array:
        """Rows of x, y and radius in pixels, and depth."""
        x, y, z = self.clip.T
        return np.array([*(np.array([x, y, self.part.radii.ravel() * self.focal]) / np.maximum(z, NEAR)), z])

    @cached_property
    def boxes(self) -> Array:
        return _boxes(len(self.starts), *self.corners())

    def corners(self) -> tuple[Array, list[Array], Array]:
        pixels, radii, ahead = self._screen[:2], self._screen[2], self._screen[3] > NEAR
        ids = np.flatnonzero(ahead[self.starts] & ahead[self.starts + 1])
        return np.concatenate([pixels - radii, pixels + radii]), [self.starts[ids], self.starts[ids] + 1], ids

    def _ends(self, ids: Array) -> tuple[Array, Array]:
        starts = self.starts[ids]
        return self._screen.take(starts, axis=1), self._screen.take(starts + 1, axis=1)

    def fronts(self) -> Array:
        return np.minimum(self._screen[3, self.starts], self._screen[3, self.starts + 1])

    def spans(self, ids: Array, rows: Array) -> tuple[Array, Array]:
        a, b = self._ends(ids)
        radius, rise = np.maximum(a[2], b[2]) + _SLACK, b[1] - a[1]
        shares = (rows + np.array([-radius, radius]) - a[1]) / np.where(abs(rise) < 1e-9, 1e-9, rise)
        crossings = mix(a[0], b[0], shares.clip(0, 1))
        return crossings.min(axis=0) - radius, crossings.max(axis=0) + radius

    def _passing(self, ids: Array, pixels: Array) -> tuple[Array, Array, Array, Array]:
        """Each segment's ends, how far along it on the screen the ray passes nearest, and how it misses there."""
        a, b = self._ends(ids)
        along, offset = b[:2] - a[:2], pixels.T - a[:2]
        share = np.clip((along * offset).sum(0) / ((along**2).sum(0) + 1e-12), 0, 1)
        return a, b, share, offset - along * share

    def depths(self, ids: Array, pixels: Array) -> Array:
        a, b, share, miss = self._passing(ids, pixels)
        hit = (miss**2).sum(0) <= mix(a[2], b[2], share) ** 2
        return np.where(hit, 1 / mix(1 / a[3], 1 / b[3], share), np.inf)

    def between(self, ids: Array, pixels: Array) -> tuple[Array, Array]:
        a, b, share, _ = self._passing(ids, pixels)
        weights = np.array([(1 - share) / a[3], share / b[3]])
        return self.starts[ids] + np.arange(2)[:, None], weights / weights.sum(0)

    def normals(self, ids: Array, pixels: Array) -> Array:
        return unit(self.part.normals[ids // (self.part.radii.shape[1] - 1)])

    def lines(self) -> tuple[Array, Array, Array]:
        return self.clip, self.starts, self.starts + 1


Target = Triangles | Ribbons


def _crossed(u: Array, v: Array) -> Array:
    """For each of three corners, the determinant of the other two's coordinates."""
    return np.array([u[a] * v[b] - u[b] * v[a] for a, b in ((1, 2), (2, 0), (0, 1))])


def _boxes(count: int, around_vertices: Array, corners: list[Array], ids: Array) -> Array:
    boxes, gathered = np.full((4, count), -9.0), [around_vertices.take(corner, axis=1) for corner in corners]
    boxes[:2, ids] = reduce(np.minimum, (each[:2] for each in gathered))
    boxes[2:, ids] = reduce(np.maximum, (each[2:] for each in gathered))
    return boxes


def as_target(part: Part, camera: Camera) -> Target:
    return Triangles(part, camera) if isinstance(part, Mesh) else Ribbons(part, camera)


def interpolated(values: Array, points: Array, weights: Array) -> Array:
    """From vectors at a target's points to those at the hits that lie `between` them."""
    return np.einsum("cn,cna->na", weights, values.take(points, axis=0))


def nearest(rays: Array, ids: Array, depths: Array, best_depths: Array, best_ids: Array) -> None:
    """Keep, for each ray, the nearest of these hits if it beats the one recorded."""
    np.minimum.at(best_depths, rays, depths)
    won = (depths == best_depths[rays]) & (depths < np.inf)
    best_ids[rays[won]] = ids[won]
