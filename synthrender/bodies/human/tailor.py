"""Lays cloth over one body, at rest: close where it is tight, bridging and hanging where it is loose."""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from synthrender.bodies.human.anatomy import SIDES, human_rig, level, patch, region
from synthrender.bodies.human.chart import down_arm
from synthrender.bodies.human.cloth import Cloth
from synthrender.bodies.human.envelope import Envelope
from synthrender.bodies.human.fabrics import Fabric
from synthrender.bodies.human.figure import Figure
from synthrender.geometry.noise import solid_noise
from synthrender.geometry.rig import Form
from synthrender.geometry.vectors import Array, by_axis, mix, ramp, unit, vertex_normals
from synthrender.scene.shapes import grid_faces


@dataclass(frozen=True, eq=False)
class Layer:
    """Cloth before it is cut. Each point is carried by a vertex of the body."""

    points: Array
    """N×3 metres, on the shaped body at rest."""
    carriers: Array
    """N vertex numbers."""
    cloth: Cloth


@dataclass(frozen=True, eq=False)
class Garment:
    layer: Layer
    panels: list[Cloth]
    fabric: Fabric
    seams: list[Array] = field(default_factory=list)
    """Fields, N each, that are 0 along a seam."""
    buttons: Array | None = None
    """A field that is 0 along a row of buttons."""


@cache
def _all_faces() -> Array:
    return np.vstack([human_rig().faces, human_rig().fields["briefs_faces"]])


@cache
def _smoother() -> sparse.csr_array:
    faces = _all_faces()
    links = sparse.csr_array((np.ones(faces.size, np.float32), (faces.ravel(), faces[:, [1, 2, 0]].ravel())))
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)


@cache
def _bolt(name: str) -> Cloth:
    chosen = region(name)
    return Cloth.over(_all_faces()[chosen[_all_faces()].all(axis=1)], len(chosen))


class Tailor:
    """Patterns are drawn with its public values.

    `x`, `y`, `z`, `wide` and `down_arm` are V metres on the unshaped rig, and `arm` is V shares. `underbust`, `nipples`
    and `areola_top` are metres on this body.
    """

    def __init__(self, figure: Figure, form: Form) -> None:
        rig = form.rig
        self.figure, self.form = figure, form
        self.x, self.y, self.z = rig.vertices.T
        self.wide, self.arm = abs(self.y), region("arm")
        self.down_arm = down_arm()
        self._normals = vertex_normals(figure.wall.vertices, _all_faces())
        self._beneath = [form.vertices[region("without_arms")]]
        self._thickness = np.zeros(len(self.z))
        breasts = np.concatenate([patch(side)[1] for side in SIDES], axis=1)
        self.underbust = float(form.vertices[breasts, 2].min())
        self.nipples = form.vertices[[patch(side)[0] for side in SIDES]]
        self.areola_top = float(form.vertices[breasts[:9], 2].max())

    @cached_property
    def _blurred_normals(self) -> Array:
        normals = self._normals
        for _ in range(6):
            normals = _smoother() @ normals
        return unit(by_axis(normals))

    def slope(self, name: str) -> Array:
        return self.form.rig.slopes[name].at(self.form.rig.vertices)

    def height_of(self, unshaped: float) -> float:
        """On this body, of what lies at that height on the unshaped rig."""
        return float(self.form.vertices[(abs(self.z - unshaped) < 0.01) & (self.arm < 0.1), 2].mean())

    def upper_layer(self, rng: np.random.Generator, ease: float, inward: float, creases: float) -> Layer:
        """`ease` is the gap to the skin. Below a bulge the cloth comes back `inward` metres a metre."""
        wall = self.figure.wall.vertices
        taut = self._envelope(self.height_of(level("crotch") - 0.04))
        hanging = taut.draped(inward).softened()
        sleeve = ease * (1 + 0.7 * ramp(self.down_arm, 0.02, 0.15) * ramp(self.down_arm, 0.46, 0.36) * (inward < 0.5))
        gap = mix(mix(ease, 0.003 + 0.45 * ease, self.slope("top_of_shoulders")), sleeve, self.arm) + self._thickness
        points = by_axis(wall) + self._blurred_normals * gap[:, None]
        depth, outward = hanging.depth(points)
        draped = region("draped")
        slack = 0.003 * np.logaddexp(0, (depth + ease) / 0.003) * np.maximum(draped, region("near_breasts"))
        points += outward * slack[:, None]

        # Folds grow where cloth hangs clear of the body, and run down from what holds it.
        clear = (-taut.softened().depth(points)[0] - ease).clip(0, 0.04)
        falls = solid_noise(rng, points * [1, 1, 0.13] + 0.1 * points[:, 2:] * rng.normal(size=3), 0.022, 1)
        wrinkles = solid_noise(rng, points, np.array([0.07, 0.07, 0.02]))
        rings = solid_noise(rng, np.column_stack([self.down_arm * 3, self.x, self.y]), 0.055)
        folds = np.sqrt(falls**2 + 0.1) * (0.2 * clear + 0.002) * draped + 0.0012 * np.sqrt(wrinkles**2 + 0.1)
        folds += 0.003 * np.sqrt(rings**2 + 0.1) * self.arm * ramp(self.down_arm, 0, 0.12)
        points += unit(mix(self._blurred_normals, outward, draped[:, None])) * (creases * folds)[:, None]
        return Layer(points, np.arange(len(points)), _bolt("upper_cloth"))

    def lower_layer(self, rng: np.random.Generator, ease: float) -> Layer:
        wrinkles = abs(solid_noise(rng, self.form.vertices, np.array([0.08, 0.08, 0.025])))
        gap = 0.002 + ease * self.slope("legs") * (1 + 0.4 * wrinkles) + min(ease, 0.001) * wrinkles
        points = self.figure.wall.vertices + self._normals * gap[:, None]
        return Layer(points, np.arange(len(points)), _bolt("lower_cloth"))

    def skirt_layer(self, rng: np.random.Generator, top: float, bottom: float, ease: float, flare: float) -> Layer:
        """A tube between two unshaped heights, hung from the hips."""
        high, low = self.height_of(top), self.height_of(bottom)
        hanging = self._envelope(low - 0.02, high + 0.02).draped(-flare).softened()
        angle, z = np.meshgrid(np.linspace(-np.pi, np.pi, 96, endpoint=False), np.linspace(low, high, 36))
        outward = np.stack([np.cos(angle), np.sin(angle), 0 * z], axis=-1).reshape(-1, 3)
        axis = np.column_stack([np.full(z.size, hanging.axis_x), np.zeros(z.size), z.ravel()])
        pleats = abs(solid_noise(rng, outward * 0.15 + axis * 0.06, 0.025, 1)) * (0.002 + 0.04 * (high - z.ravel()))
        points = axis + outward * (hanging.radius_at(axis + outward) + ease + pleats)[:, None]
        # It moves with the waist and the pelvis, not with either leg.
        spine = np.flatnonzero(region("lower_spine"))
        carriers = spine[abs(self.form.vertices[spine, 2] - points[:, 2:]).argmin(axis=1)]
        return Layer(points, carriers, Cloth.over(grid_faces(*z.shape, closed=True), len(points)))

    def put_on(self, garment: Garment) -> Garment:
        """Whatever comes after this goes over it."""
        for panel in garment.panels:
            blend, layer = panel.blend, garment.layer
            if len(layer.points) == len(self.z):
                self._thickness[blend.indices] += 0.003
            on_trunk = blend @ region("without_arms")[layer.carriers].astype(np.float32) > 0.5
            self._beneath.append((blend @ layer.points)[on_trunk])
        return garment

    def _envelope(self, bottom: float, top: float | None = None) -> Envelope:
        top = self.height_of(level("sternal_notch") + 0.02) if top is None else top
        return Envelope.around(np.concatenate(self._beneath), bottom, top, self.figure.axis_x).taut()
