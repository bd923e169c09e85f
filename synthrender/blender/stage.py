"""The one Blender scene that a process keeps, and redresses for every picture."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, zip_longest
from math import radians
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from synthrender.blender.engines import Setup, configure
from synthrender.blender.hooks import run_hook
from synthrender.blender.pictures import finite, panorama_of, read_linear
from synthrender.blender.shaders import Variant, World
from synthrender.blender.slots import Slot, add_object, hide
from synthrender.blender.suns import BRIGHTEST
from synthrender.blender.viewport import OFFSCREEN, Viewport
from synthrender.geometry.vectors import Array
from synthrender.limits import MAX_LIGHTS
from synthrender.scene.backdrop import composite
from synthrender.scene.camera import FAR, NEAR, Camera
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.scene import Light, Scene, Sky

_SENSOR_MM = 36
_RENDERS_PER_SCENE = 100
"""A persistent scene gathers memory with every render, and gives it back only when it is rebuilt."""
_DRAW_SHARE = 0.1
"""What an offscreen draw counts for, since a rebuild makes Eevee load all its shaders again."""


class Stage:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._reset()

    def _reset(self) -> None:
        self._viewport: Viewport | None = None
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._hooked, self._renders = False, 0.0
        self.clear()

    def clear(self) -> None:
        """Start again from an empty scene."""
        data = bpy.data
        kinds = (data.objects, data.meshes, data.hair_curves, data.materials, data.lights, data.cameras, data.worlds)
        data.batch_remove([block for kind in (*kinds, data.images) for block in kind])
        self.scene = bpy.context.scene
        self.world = World(self.scene)
        self.scene.camera = add_object(self.scene, data.cameras.new("camera"))
        self._pools: dict[Variant, list[Slot]] = defaultdict(list)
        # Cycles numbers lights in the order it first saw them, and its noise depends on that order. So all exist
        # from the start, and those that a scene does not use are merely dark.
        self._lights = {kind: [_LightSlot(self.scene, kind) for _ in range(most)] for kind, most in MAX_LIGHTS.items()}
        self.configure()

    def configure(self) -> None:
        configure(self.scene, self.setup)

    def show(
        self, scene: Scene, seed: int = 0, parts: list[Part] | None = None, lit: bool = True, tuned: bool = True
    ) -> list[Mesh]:
        """Returns whatever the scene's hook added. `parts` stand in for the scene's own.

        Unless `tuned`, the scene is whole and plain, as a person who opens it would expect.
        """
        # There is no telling what a hook changed.
        if self._hooked or self._renders >= _RENDERS_PER_SCENE:
            self._reset()
        named = [(f"subject{n}.{part.role}", part) for n, each in enumerate(scene.subjects) for part in each.parts]
        props = scene.props if parts is None else parts
        named = [*(named if parts is None else ()), *(("prop", prop) for prop in props)]
        self._show_parts([(name, _in_view(part, scene.camera) if tuned else part) for name, part in named])
        if tuned and self.setup.engine == "cycles" and not scene.hook:
            for strands in chain.from_iterable(pool for variant, pool in self._pools.items() if variant.strands):
                strands.keep_apart()
        for kind, slots in self._lights.items():
            for slot, light in zip_longest(slots, (light for light in scene.lights if lit and light.kind == kind)):
                slot.show(light)
                if self.setup.engine == "eevee":
                    hide(slot.object, light is None)
        self._show_sky(scene.sky if lit else replace(scene.sky, strength=0))
        self._show_camera(scene.camera)
        self.scene.cycles.seed = seed % 2**31
        # With persistent data, Cycles ignores changed settings until the scene is tagged.
        self.scene.update_tag()
        self._hooked = scene.hook is not None
        return run_hook(scene.hook, self.scene, [slot.object for slot in self._names]) if scene.hook else []

    def shoot(self, scene: Scene, seed: int) -> tuple[Array, list[Mesh]]:
        """The scene's light, and whatever its hook added."""
        if not scene.backdrop:
            added = self.show(scene, seed)
            return self.render(), added

        def render(parts: list[Part], lit: bool) -> Array:
            self.show(scene, seed, parts, lit)
            return self.render()

        return composite(render, scene.parts, scene.backdrop.catcher, scene.backdrop.photo), []

    def render(self) -> Array:
        """Linear light, H×W×3."""
        # A hook may have set what only a final render heeds.
        if self.setup.engine == "eevee" and OFFSCREEN and not self._hooked:
            self._viewport = self._viewport or Viewport()
            self._renders += _DRAW_SHARE
            return self._viewport.draw(self.scene)
        # Python cannot reach the render result except through a file.
        path = Path(bpy.app.tempdir) / "render.exr"
        self.scene.render.filepath = str(path)
        bpy.ops.render.render(write_still=True)
        light = finite(read_linear(path))
        path.unlink()
        self._renders += 1
        return light

    def save(self, path: Path) -> None:
        for slot, name in self._names.items():
            slot.object.name = name
        for image in bpy.data.images:
            if image.is_dirty:
                image.pack()
        self.scene.render.filepath = "//render"
        bpy.context.preferences.filepaths.save_version = 0
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)

    def _show_parts(self, named: list[tuple[str, Part]]) -> None:
        free = {variant: iter(pool.copy()) for variant, pool in self._pools.items()}
        self._names: dict[Slot, str] = {}
        for name, part in named:
            if len(part.faces if isinstance(part, Mesh) else part.points):
                variant = Variant.of(part)
                slot = next(free.get(variant, iter(())), None)
                if slot is None:
                    self._pools[variant].append(slot := Slot(self.scene, variant))
                slot.show(part)
                self._names[slot] = name
        for slot in chain.from_iterable(self._pools.values()):
            slot.hide(slot not in self._names)

    def _show_sky(self, sky: Sky) -> None:
        panorama, strength = panorama_of(sky), sky.strength
        # A sky in physical units may be far too bright for Eevee's half floats, and have a tiny strength.
        if strength < 1 and not sky.levelled and panorama.max() > BRIGHTEST:
            panorama, strength = panorama * strength, 1
        self.world.canvas.show(panorama)
        self.world.mapping.inputs["Rotation"].default_value = (0, 0, -radians(sky.rotation))
        self.world.background.inputs["Strength"].default_value = strength

    def _show_camera(self, camera: Camera) -> None:
        (fx, _, cx), (_, fy, cy), _ = camera.intrinsics
        width, height = camera.size
        render, lens = self.scene.render, self.scene.camera.data
        render.resolution_x, render.resolution_y = width, height
        # Megabytes of the GPU for each worker. Larger pictures need finer shadow maps.
        self.scene.eevee.shadow_pool_size = "128" if max(camera.size) <= 256 else "512"
        render.pixel_aspect_x, render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)
        lens.sensor_fit, lens.sensor_width = "HORIZONTAL", _SENSOR_MM
        lens.lens = fx * _SENSOR_MM / width
        lens.shift_x, lens.shift_y = (width / 2 - cx) / width, (cy - height / 2) / width * fx / fy
        lens.clip_start, lens.clip_end = NEAR, FAR
        lens.dof.use_dof = camera.aperture > 0
        lens.dof.focus_distance = camera.focus
        lens.dof.aperture_fstop = lens.lens / 1000 / (camera.aperture or 1e-3)
        # Blender's cameras look along -z, with y up.
        self.scene.camera.matrix_world = Matrix((np.linalg.inv(camera.extrinsics) * [1, -1, -1, 1]).tolist())


def _in_view(part: Part, camera: Camera) -> Part:
    """Strands that cast no shadow matter only inside the frame, and indexing the others takes time."""
    if isinstance(part, Mesh) or part.shadows:
        return part
    x, y, z = np.moveaxis(camera.to_clip(part.points), -1, 0)
    margin = 0.05 * max(camera.size) * z
    beyond = (x < -margin, y < -margin, x > camera.size[0] * z + margin, y > camera.size[1] * z + margin)
    return part.subset(~np.any([side.all(axis=1) for side in beyond], axis=0), shadows=False)


class _LightSlot:
    def __init__(self, scene: Any, kind: str) -> None:
        self.object = add_object(scene, bpy.data.lights.new(kind, "SUN" if kind == "sun" else "POINT"))
        self.object.visible_camera = False

    def show(self, light: Light | None) -> None:
        if light is None:
            self.object.data.energy = 0
            return
        data, position = self.object.data, Vector(np.asarray(light.position, float))
        data.energy, data.color = light.power, np.asarray(light.color, float)
        self.object.location = position
        if light.kind == "sun":
            data.angle = radians(light.size)
            self.object.rotation_euler = position.to_track_quat("Z", "Y").to_euler()
        else:
            data.shadow_soft_size = light.size
