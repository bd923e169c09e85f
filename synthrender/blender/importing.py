"""Reads a rigged model from a file. It empties the process's Blender, so it gets a process of its own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy import sparse

from synthrender.blender.census import Census, Occurrence, distinct, show_as_rendered
from synthrender.blender.clips import INSTANT, Clip, Player, changed
from synthrender.blender.looks import Patches
from synthrender.blender.opening import open_model
from synthrender.blender.shape_keys import Blocks
from synthrender.bodies.imported import bends
from synthrender.bodies.imported.animation import Animation, Sampler, inverses
from synthrender.bodies.imported.asset import Asset, Omissions, Surface
from synthrender.bodies.imported.surfacing import surface_of, welded
from synthrender.errors import SynthrenderError
from synthrender.geometry.rig import Rig
from synthrender.geometry.skeleton import Skeleton
from synthrender.geometry.vectors import Array, length

_MAX_VERTICES = 2_000_000
_BONE_TOLERANCE, _BEND_TOLERANCE, _TOLD_FROM = 3e-4, 1.5e-3, 5e-3
"""Shares of the model's size."""


def read_asset(path: Path) -> Asset:
    omissions = Omissions()
    opened = open_model(path, omissions)
    show_as_rendered(omissions)
    census = Census(omissions)
    if not census.shown:
        raise SynthrenderError(f"{path} holds no visible mesh")
    reading = _Reading(path, census, Player(opened, census.needs, omissions), omissions)
    motions = reading.motions()
    # Whether a clip sets a key counts as part of the key's history.
    history = np.concatenate([each for motion in motions.values() for each in (motion.keys, motion.keyed[None])])
    keys, offsets, kept = reading.blocks.joined(history, len(reading.vertices) + len(census.parents))
    motions = {name: replace(each, keys=each.keys[:, kept], keyed=each.keyed[kept]) for name, each in motions.items()}
    rig = Rig(
        vertices=reading.vertices,
        faces=np.zeros((0, 3), np.int32),
        bones=tuple(census.names),
        parents=np.array(census.parents),
        joints=reading.joints,
        weights=reading.weights,
        key_names=tuple(distinct(keys.names)),
        keys=offsets,
        skeleton=Skeleton(()),
        anchors=sparse.csr_array((0, offsets.shape[1])),
    )
    motions = reading.with_bends(rig, motions)
    faces, surfaces = reading.surfaces(welded(rig, [m.bends for m in motions.values() if m.bends is not None]))
    _name_idle_drivers(census.needs, omissions)
    return Asset(
        rig=replace(rig, faces=faces),
        objects=census.objects,
        meshes=dict(zip(distinct(place.name for place in census.shown), reading.spans.values())),
        surfaces=surfaces,
        keys=keys,
        rest=motions[None],
        clips={name: motion for name, motion in motions.items() if name is not None},
        metres_per_unit=bpy.context.scene.unit_settings.scale_length,
        side_files=[file for file in opened.side_files or _side_files(census.needs) if file.is_file()],
        omissions=omissions.listed(),
    )


class _Reading:
    """The model as its skin was bound, and then as each clip moves it. The clip named None is the rest pose."""

    def __init__(self, path: Path, census: Census, player: Player, omissions: Omissions) -> None:
        self._path, self._census, self._player, self._omissions = path, census, player, omissions
        self._clips: dict[str | None, Clip | None] = dict([(None, None), *player.clips.items()])
        self.blocks, self._patches = Blocks(census.shown), Patches(omissions)
        for armature in bpy.data.armatures:
            armature.pose_position = "POSE"
        player.start(None)
        self.blocks.find_followers()
        unposed = [(armature, "pose_position", "REST") for armature in bpy.data.armatures]
        # What is scaled to nothing has no shape to read, yet a clip may make it grow.
        flat = [item for item in bpy.data.objects if min(map(abs, item.scale)) < 1e-12]
        grown = [(item.scale, axis, 1) for item in flat for axis in "xyz" if abs(getattr(item.scale, axis)) < 1e-12]
        with changed([*unposed, *grown, *self.blocks.at_zero()]):
            self._read_meshes()
            self.blocks.measure(self._vertices, self.vertices)
            bound = census.matrices()
        self.joints, self._unbind = bound[:, :3, 3], inverses(bound[:, :3, :3])
        player.start(None)
        self._size = float(np.ptp(np.concatenate(list(census.vertices().values())), axis=0).max())
        if not 0 < self._size < np.inf:
            raise SynthrenderError(f"the model {path} has no size, or vertices that are not numbers")

    def _read_meshes(self) -> None:
        count = sum(len(instance.object.data.vertices) for _, instance in self._census.meshes())
        if count > _MAX_VERTICES:
            raise SynthrenderError(f"{self._path} has {count:,} vertices; the most is {_MAX_VERTICES:,}")
        pieces, start = self._census.vertices(), 0
        self.vertices: Array = np.concatenate(list(pieces.values()))
        self.spans: dict[Occurrence, range] = {}
        for place, vertices in pieces.items():
            self.spans[place] = range(start, start := start + len(vertices))
        found = []
        for place, instance in self._census.meshes():
            self._patches.add(instance.object, np.array(instance.matrix_world), self.spans[place].start)
            found.append(self._weights(place, instance.object.data))
        values, rows, columns = np.concatenate(found).T
        places, shape = (rows.astype(int), columns.astype(int)), (count, len(self._census.parents))
        self.weights: sparse.csr_array = sparse.csr_array((values.astype(np.float32), places), shape=shape)

    def _weights(self, place: Occurrence, mesh: Any) -> Array:
        """Rows of a weight, its vertex and its bone."""
        census, span = self._census, self.spans[place]
        rigid = census.number(place)
        if not (rig := census.armature_of(place)):
            return np.column_stack([np.ones(len(span)), span, np.full(len(span), rigid)])
        deforming = {bone.name for bone in rig.item.data.bones if bone.use_deform}
        groups = {g.index: census.number(rig, g.name) for g in place.item.vertex_groups if g.name in deforming}
        found: list[tuple[float, int, int]] = []
        for number, vertex in zip(span, mesh.vertices):
            own = [(each.weight, groups[each.group]) for each in vertex.groups if each.group in groups and each.weight]
            total = sum(weight for weight, _ in own)
            found += [(weight / total, number, bone) for weight, bone in own] or [(1.0, number, rigid)]
        return np.array(found)

    def _vertices(self) -> Array | None:
        """None if their number has changed."""
        pieces = self._census.vertices()
        same = all(len(pieces[place]) == len(span) for place, span in self.spans.items())
        return np.concatenate(list(pieces.values())) if same else None

    def motions(self) -> dict[str | None, Animation]:
        parents = np.array(self._census.parents)
        sampler = Sampler(self._bones_at, parents, self.joints, self._reach(), _BONE_TOLERANCE * self._size)
        found = {}
        with changed([(modifier, "show_viewport", False) for modifier in _needless_modifiers()]):
            for name, clip in self._clips.items():
                self._player.start(clip)
                frames = clip.frames() if clip else np.array([bpy.context.scene.frame_current], float)
                (frames, turns, shifts, keys), exact = sampler.sampled(frames, 1.5 * INSTANT)
                if not exact:
                    self._omissions.add("the quickest movements", str(name))
                keyed = self.blocks.set_by(clip.curves() if clip else ())
                found[name] = Animation((frames - frames[0]) / self._player.fps, turns, shifts, keys, keyed)
        return found

    def _bones_at(self, frame: float) -> tuple[Array, Array, Array]:
        self._player.seek(frame)
        matrices = self._census.matrices()
        return matrices[:, :3, :3] @ self._unbind, matrices[:, :3, 3], self.blocks.values()

    def _reach(self) -> Array:
        reach, (vertices, bones) = np.zeros(len(self.joints)), self.weights.nonzero()
        np.maximum.at(reach, bones, length(self.vertices[vertices] - self.joints[bones]))
        for bone, parent in reversed(list(enumerate(self._census.parents))[1:]):
            reach[parent] = np.maximum(reach[parent], reach[bone] + length(self.joints[bone] - self.joints[parent]))
        return reach

    def with_bends(self, rig: Rig, motions: dict[str | None, Animation]) -> dict[str | None, Animation]:
        """Checks every clip against Blender's own vertices, and stores the difference where there is one."""

        def playback(name: str | None) -> bends.Playback:
            self._player.start(clip := self._clips[name])

            def vertices(time: float) -> Array:
                if clip:
                    self._player.seek(clip.first + time * self._player.fps)
                if (found := self._vertices()) is not None:
                    return found
                self._omissions.add("changes in the number of vertices during clips", name or "rest")
                return motions[name].posed(rig, time).vertices

            return vertices

        def error(name: str | None, motion: Animation) -> float:
            return bends.error(rig, motion, playback(name), len(motions)) / self._size

        wrong = [name for name, motion in motions.items() if error(name, motion) > _BEND_TOLERANCE]
        share = bends.MOST_POINTS / max(len(rig.vertices) * sum(len(motions[name].times) for name in wrong), 1)
        found = dict(motions)
        for name in wrong:
            found[name] = bends.bent(rig, motions[name], playback(name), share)
            if (left := error(name, found[name])) > _TOLD_FROM:
                kind = "some of what modifiers or bendy bones do in clips, as a share of the model's size"
                self._omissions.add(kind, f"{name or 'rest'} ({left:.1%})")
        return found

    def surfaces(self, twins: Array) -> tuple[Array, list[Surface]]:
        """All faces that are drawn at least in part, and what is drawn of them."""
        faces: list[Array] = []
        surfaces: list[Surface] = []
        for look, patch in self._patches.joined().items():
            patch = replace(patch, faces=twins[patch.faces])
            if surface := surface_of(look, patch, self.vertices, self._omissions):
                faces.append(patch.faces)
                surfaces.append(surface)
        if not surfaces:
            raise SynthrenderError(f"the model {self._path} is transparent all over; give its materials an alpha of 1")
        return np.concatenate(faces), surfaces


def _needless_modifiers() -> list[Any]:
    """Those that cannot move a bone or an object. Running them for every frame would be slow."""
    items = list(bpy.data.objects)
    holders = [*items, *(bone for item in items if item.pose for bone in item.pose.bones)]
    followed = {getattr(constraint, "target", None) for holder in holders for constraint in holder.constraints}
    followed |= {item.parent for item in items if item.parent_type.startswith("VERTEX")}
    return [modifier for item in items if item.type == "MESH" and item not in followed for modifier in item.modifiers]


def _name_idle_drivers(needs: set[Any], omissions: Omissions) -> None:
    for block in sorted(needs, key=lambda block: block.name):
        for curve in getattr(getattr(block, "animation_data", None), "drivers", ()):
            if not curve.mute and not curve.driver.is_valid:
                omissions.add(
                    "drivers that are broken or need scripts, which never run", f"{block.name} {curve.data_path}"
                )


def _side_files(needs: set[Any]) -> list[Path]:
    needs = {block for block in needs if not getattr(block, "is_linked_packed", False)}
    libraries = {block.library for block in needs} - {None}
    blocks = [block for block in (*needs, *libraries) if not getattr(block, "packed_file", None)]
    named = bpy.data.file_path_map(subset=blocks, include_libraries=False)
    blocks = sorted(named, key=lambda block: (block.name_full, block.id_type))
    return [Path(bpy.path.abspath(path, library=block.library)) for block in blocks for path in sorted(named[block])]
