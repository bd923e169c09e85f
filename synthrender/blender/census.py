"""Finds what a render of the open file would show, and the objects and bones that move it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from synthrender.blender.looks import read
from synthrender.bodies.imported.asset import Omissions
from synthrender.geometry.vectors import Array

_ROOT = "(model)"
"""An added bone that carries the whole model."""
_SIMULATIONS = ("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT")
_UNDRAWN = {"CURVES": "hair", "POINTCLOUD": "point clouds", "VOLUME": "volumes", "GREASEPENCIL": "grease pencil"}


class Occurrence(NamedTuple):
    """An object, or one of its instances."""

    item: Any
    instancer: Any = None
    path: tuple[int, ...] = ()

    @classmethod
    def of(cls, instance: Any) -> "Occurrence":
        if not instance.is_instance:
            return cls(instance.object.original)
        return cls(instance.object.original, instance.parent.original, tuple(instance.persistent_id))

    @property
    def name(self) -> str:
        return self.item.name if self.instancer in (None, self.item) else f"{self.instancer.name}/{self.item.name}"

    @property
    def jointed(self) -> bool:
        """Whether it has a bone of its own. Particles and the like may be many, and ride on what scatters them."""
        return self.instancer is None or self.instancer.instance_type == "COLLECTION"


def show_as_rendered(omissions: Omissions) -> None:
    """Python sees only the viewport's scene, so that is given the settings of the render."""
    render = bpy.context.scene.render
    render.simplify_subdivision, render.frame_map_new = render.simplify_subdivision_render, render.frame_map_old
    for collection in bpy.data.collections:
        collection.hide_viewport = collection.hide_render
    layers = list(bpy.context.view_layer.layer_collection.children)
    for layer in layers:
        layer.hide_viewport = False
        layers += layer.children
    for item in bpy.data.objects:
        item.hide_viewport = item.hide_render and not _is_helper(item)
        item.show_instancer_for_viewport = item.show_instancer_for_render
        item.display_type = "TEXTURED"
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render and modifier.type not in _SIMULATIONS
            if modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = modifier.render_levels
        if item.type in ("CURVE", "FONT", "SURFACE") and item.data.render_resolution_u:
            item.data.resolution_u = item.data.render_resolution_u
    for ball in bpy.data.metaballs:
        ball.resolution = ball.render_resolution
    for particles in bpy.data.particles:
        particles.display_percentage, particles.display_method = 100, "RENDER"
        particles.child_percent = particles.rendered_child_count
    if (world := bpy.context.scene.rigidbody_world) and world.enabled:
        world.enabled = False
        omissions.add("simulations", "rigid bodies")
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.hide_set(False)


def _is_helper(item: Any) -> bool:
    return item.type == "ARMATURE" or (item.type == "EMPTY" and item.instance_type == "NONE")


def _instances() -> Iterator[Any]:
    """Each is valid only until the next."""
    return iter(bpy.context.evaluated_depsgraph_get().object_instances)


def _is_seen(instance: Any) -> bool:
    item = instance.object.original
    owners = [item, instance.parent.original] if instance.is_instance else [item]
    template = not instance.is_instance and item.parent and item.parent.instance_type in ("VERTS", "FACES")
    unseen = any(not each.visible_camera or each.is_holdout or each.is_shadow_catcher for each in owners)
    return not (template or unseen or owners[-1].holdout_get() or owners[-1].indirect_only_get())


class Census:
    def __init__(self, omissions: Omissions) -> None:
        self.shown: list[Occurrence] = []
        helpers = self._look_around(omissions)
        self.shown.sort(key=lambda place: place.name)
        self._relatives = {(p.item, p.instancer, p.path[1:]): p for p in (*helpers, *self.shown) if p.instancer}
        rigs = dict.fromkeys(filter(None, map(self.armature_of, self.shown)))
        rigs = dict.fromkeys(sorted(rigs, key=lambda place: place.name) + [p for p in helpers if p.item.pose])
        self.needs = _needs(item for place in (*self.shown, *rigs) for item in place[:2] if item)
        """Every block of data that has a say in the model."""
        self._numbers: dict[tuple[Occurrence, str], int] = {}
        self.parents = [-1]
        for rig in rigs:
            for bone in sorted(rig.item.data.bones, key=lambda bone: len(bone.parent_recursive)):
                self.number(rig, bone.name)
        for place in (*self.shown, *helpers):
            self.number(place)
        self.objects = np.array([False, *(not bone for _, bone in self._numbers)])
        self._places = {place: number for (place, bone), number in self._numbers.items() if not bone}
        self._bones = {p: [self.number(p, bone.name) for bone in p.item.pose.bones] for p in self._places if p in rigs}
        for place in self._places:
            if not place.instancer and _is_helper(place.item) and not place.item.visible_get():
                # Blender moves a hidden armature only while something needs it.
                bpy.context.scene.collection.objects.link(place.item)

    def _look_around(self, omissions: Omissions) -> list[Occurrence]:
        """Lists the meshes that are shown, and returns the armatures and empties."""
        widgets = {bone.custom_shape for item in bpy.data.objects if item.pose for bone in item.pose.bones}
        helpers: list[Occurrence] = []
        for instance in _instances():
            item, place = instance.object, Occurrence.of(instance)
            if item.type in ("ARMATURE", "EMPTY"):
                helpers += [place] if place.jointed else []
            elif not _is_seen(instance):
                continue
            elif place.item in widgets:
                if item.type == "MESH" and item.data.polygons:
                    omissions.add("meshes that serve as the shapes of bones", item.name)
            elif item.type in _UNDRAWN:
                omissions.add(_UNDRAWN[item.type], item.name)
            elif item.type == "MESH":
                self.shown += [place] if instance.show_self and item.data.polygons else []
                for modifier in (each for each in place.item.modifiers if each.show_render):
                    if modifier.type in _SIMULATIONS:
                        omissions.add("simulations", item.name)
                    elif modifier.type == "PARTICLE_SYSTEM" and modifier.particle_system.settings.render_type == "PATH":
                        omissions.add("hair", item.name)
        return sorted(helpers, key=lambda place: place.name)

    def _beside(self, place: Occurrence, item: Any) -> Occurrence | None:
        """Another object, as it stands in the same instance of a collection."""
        if item is None:
            return None
        return self._relatives.get((item, place.instancer, place.path[1:])) if place.instancer else Occurrence(item)

    def armature_of(self, place: Occurrence) -> Occurrence | None:
        item = place.item
        rigs = [each.object for each in item.modifiers if each.type == "ARMATURE" and each.show_render and each.object]
        rigs += [item.parent] if item.parent_type == "ARMATURE" else []
        return self._beside(place, rigs[0]) if rigs and place.jointed else None

    def number(self, place: Occurrence, bone: str = "") -> int:
        """Of an object or a bone, which is listed after its parent if it is new."""
        if not place.jointed:
            return self.number(Occurrence(place.instancer))
        if (place, bone) not in self._numbers:
            item = place.item
            if bone:
                parent = self.number(place, getattr(item.data.bones[bone].parent, "name", ""))
            elif holder := self._beside(place, item.parent):
                on_bone = item.parent_type == "BONE" and item.parent_bone in getattr(item.parent.data, "bones", ())
                parent = self.number(holder, item.parent_bone if on_bone else "")
            else:
                parent = self.number(Occurrence(place.instancer)) if place.instancer else 0
            self._numbers[place, bone] = len(self.parents)
            self.parents.append(parent)
        return self._numbers[place, bone]

    @property
    def names(self) -> list[str]:
        """Bones have the first claim to a name."""
        own = [_ROOT, *(bone or place.name for place, bone in self._numbers)]
        order = np.argsort(self.objects, kind="stable")
        return [name for _, name in sorted(zip(order, distinct(own[number] for number in order)))]

    def matrices(self) -> Array:
        """Of every object and bone, in the world, as they are now."""
        graph, found = bpy.context.evaluated_depsgraph_get(), np.tile(np.eye(4), (len(self.parents), 1, 1))
        for place, number in self._places.items():
            if not place.instancer:
                found[number] = place.item.evaluated_get(graph).matrix_world
        for instance in _instances() if any(place.instancer for place in self._places) else ():
            if instance.is_instance and (number := self._places.get(Occurrence.of(instance), 0)):
                found[number] = instance.matrix_world
        for place, numbers in self._bones.items():
            posed = read(place.item.evaluated_get(graph).pose.bones, "matrix", 16).reshape(-1, 4, 4)
            found[numbers] = found[self._places[place]] @ posed.swapaxes(1, 2)
        return found

    def meshes(self) -> Iterator[tuple[Occurrence, Any]]:
        """What is shown, in Blender's order, each with its instance."""
        shown = set(self.shown)
        for instance in _instances():
            if instance.object.type == "MESH" and (place := Occurrence.of(instance)) in shown:
                yield place, instance

    def vertices(self) -> dict[Occurrence, Array]:
        """In the world, after modifiers."""
        found = {}
        for place, instance in self.meshes():
            matrix = np.array(instance.matrix_world, np.float32)
            found[place] = read(instance.object.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
        return {place: found.get(place, np.zeros((0, 3), np.float32)) for place in self.shown}


def _needs(items: Iterable[Any]) -> set[Any]:
    uses: dict[Any, list[Any]] = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users if not isinstance(block, bpy.types.Scene) else ():
            uses[user].append(block)
    found: set[Any] = set()
    waiting = list(items)
    while waiting:
        if (block := waiting.pop()) not in found:
            found.add(block)
            waiting += uses[block]
    return found


def distinct(names: Iterable[str], key: Any = str) -> list[str]:
    """The names, with a number after any that would be taken for an earlier one."""
    counts: dict[str, int] = {}
    found = []
    for name in names:
        own = name
        while key(own) in counts:
            counts[key(name)] += 1
            own = f"{name} ({counts[key(name)]})"
        counts[key(own)] = 1
        found.append(own)
    return found
