"""Finds the clips in the open file, and has Blender play them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from synthrender.blender.census import distinct
from synthrender.blender.looks import read
from synthrender.blender.opening import Cast, Opened
from synthrender.bodies.imported.asset import Omissions
from synthrender.checks import canonical
from synthrender.geometry.vectors import Array

TIMELINE = "timeline"
INSTANT = 2e-3
"""In frames: how long a step takes."""
_MOST_FILLED = 2000
_BLINKING = "appearing and vanishing during clips"
_UNNAMED_TRACK = re.compile(r"NlaTrack|\[Action Stash\]")
_BONE_CHANNEL = re.compile(r"pose\.bones\[.*\]\.(location|scale|rotation_(euler|quaternion|axis_angle))$")


@dataclass(frozen=True, eq=False)
class Clip:
    cast: Cast
    first: float
    last: float
    strips: tuple[Any, ...] = ()
    """The NLA strips that play too, each with its owner."""

    def curves(self) -> Iterator[tuple[Any, Any]]:
        """Each with its owner."""
        parts = [*self.cast.items(), *((owner, (strip.action, strip.action_slot)) for owner, strip in self.strips)]
        return ((owner, curve) for owner, part in parts for curve in _curves(*part) if not curve.mute)

    def frames(self) -> Array:
        """Every key, the instant before every step, and enough between them that no gap is longer than a frame."""
        found = [np.array([self.first, self.last])]
        for _, curve in self.curves():
            frames, values = read(curve.keyframe_points, "co", 2).astype(float).T
            steps = (read(curve.keyframe_points, "interpolation", kind=np.int32)[:-1] == 0) & (np.diff(values) != 0)
            found += [frames, frames[1:][steps] - np.maximum(INSTANT, 3e-7 * abs(frames[1:][steps]))]
        keys = np.unique(np.concatenate(found).clip(self.first, self.last))
        keys = keys[np.diff(keys, append=np.inf) > INSTANT / 4]
        widest = max(1.3, (self.last - self.first) / _MOST_FILLED)
        gaps = (np.linspace(a, b, math.ceil((b - a) / widest), endpoint=False) for a, b in zip(keys, keys[1:]))
        return np.concatenate([*gaps, keys[-1:]])


def _curves(action: Any, slot: Any) -> list[Any]:
    strips = [strip for layer in action.layers for strip in layer.strips] if action and slot else []
    return [curve for strip in strips if (bag := strip.channelbag(slot)) for curve in bag.fcurves]


def _strips(data: Any, heard: bool = False) -> list[tuple[Any, Any]]:
    """Each with its track."""
    tracks = [track for track in data.nla_tracks if track.is_solo or not track.mute] if heard else data.nla_tracks
    return [(track, strip) for track in tracks for strip in track.strips if not (heard and strip.mute)]


class Player:
    """Whatever a clip leaves alone is as the file was saved, whichever clips were played before."""

    def __init__(self, opened: Opened, needs: set[Any], omissions: Omissions) -> None:
        data, scene = bpy.data, bpy.context.scene
        kinds = (data.objects, data.shape_keys, data.armatures, data.curves, data.lattices, data.meshes, data.scenes)
        trees = [tree for tree in data.node_groups if tree.type == "GEOMETRY"]
        self._owners = [owner for kind in (*kinds, trees) for owner in kind]
        self._animated = {owner: owner.animation_data for owner in self._owners if owner.animation_data}
        self._needs, self._omissions, self._opened = needs | {scene}, omissions, opened
        self._frame = scene.frame_current
        self.fps = scene.render.fps / scene.render.fps_base
        for animation in self._animated.values():
            animation.use_tweak_mode = False
        self._active: Cast = {
            owner: (data.action, data.action_slot) for owner, data in self._animated.items() if data.action_slot
        }
        clips = [*self._takes(), *self._actions(), *self._timeline()]
        self.clips = dict(zip(distinct((name for name, _ in clips), canonical), (clip for _, clip in clips)))
        for item in (item for item in data.objects if item.pose and item.data.pose_position == "REST"):
            for bone in item.pose.bones:
                bone.matrix_basis.identity()
        curves = [pair for clip in self.clips.values() for pair in clip.curves()]
        self._watched = self._hold_visibility()
        self._saved: dict[tuple[Any, str], Any] = {}
        for owner, path in dict.fromkeys((owner, curve.data_path) for owner, curve in curves):
            with suppress(ValueError):
                value = owner.path_resolve(path)
                self._saved[owner, path] = value[:] if hasattr(value, "__len__") else value

    def start(self, clip: Clip | None) -> None:
        """Without a clip, everything is at rest."""
        for owner in self._owners:
            if owner.animation_data:
                owner.animation_data.action, owner.animation_data.use_nla = None, False
        for (owner, path), value in self._saved.items():
            _assign(owner, path, value if clip or self._opened.has_own_pose else _unposed(owner, path, value))
        for owner, (action, slot) in clip.cast.items() if clip else ():
            data = owner.animation_data_create()
            data.action = action
            data.action_slot = slot
        for owner, _ in clip.strips if clip else ():
            owner.animation_data.use_nla = True
        self.seek(clip.first if clip else self._frame)

    def seek(self, frame: float) -> None:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        for (owner, path), value in self._watched.items():
            if owner.path_resolve(path) != value:
                self._omissions.add(_BLINKING, owner.name)

    def _hold_visibility(self) -> dict[tuple[Any, str], bool]:
        """What is shown stays as the file was saved. Returns the switches that drivers may yet try to change."""
        watched = {}
        for owner, data in self._animated.items():
            parts = [(data.action, data.action_slot), *self._stashed(data)]
            parts += [clip.cast[owner] for clip in self.clips.values() if owner in clip.cast]
            for curve in (*data.drivers, *(curve for part in set(parts) for curve in _curves(*part))):
                path = curve.data_path
                if path.endswith(("hide_viewport", "show_viewport")):
                    curve.mute = True
                elif path.endswith(("hide_render", "show_render", "visible_camera")) and _has(owner, path):
                    if curve.driver:
                        watched[owner, path] = owner.path_resolve(path)
                    elif any(point.co[1] != owner.path_resolve(path) for point in curve.keyframe_points):
                        self._omissions.add(_BLINKING, owner.name)
        return watched

    def _takes(self) -> Iterator[tuple[str, Clip]]:
        for name, cast in self._opened.takes.items():
            if self._needs.intersection(cast):
                yield name, Clip(cast, *_span(action for action, _ in cast.values()))

    def _actions(self) -> Iterator[tuple[str, Clip]]:
        taken = {action for cast in self._opened.takes.values() for action, _ in cast.values()}
        users: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
        tracks: dict[str, Cast] = defaultdict(dict)
        for owner, data in self._animated.items():
            for part in (*([self._active[owner]] if owner in self._active else []), *self._stashed(data)):
                users[part].append(owner)
            for track, strip in _strips(data):
                if strip.action_slot and len(track.strips) == 1 and not _UNNAMED_TRACK.match(track.name):
                    tracks[track.name][owner] = (strip.action, strip.action_slot)
        for action in (action for action in bpy.data.actions if action not in taken):
            cast: Cast = {}
            for slot in sorted(action.slots, key=lambda slot: not users[action, slot]):
                for owner in users[action, slot] or self._guess(action, slot, cast):
                    cast.setdefault(owner, (action, slot))
            if self._needs.intersection(cast):
                # Tracks of one name go together, and all else plays on unless its action has been replaced.
                for track in (track for track in tracks.values() if action in (each for each, _ in track.values())):
                    cast = track | cast
                replaced = {self._active[owner][0] for owner in cast if owner in self._active}
                others = {owner: part for owner, part in self._active.items() if part[0] not in replaced}
                span = _span(each for each, _ in cast.values())
                yield action.name, Clip(others | cast, *span, self._heard(set(cast)))

    @staticmethod
    def _stashed(data: Any) -> list[tuple[Any, Any]]:
        return [(strip.action, strip.action_slot) for _, strip in _strips(data)]

    def _guess(self, action: Any, slot: Any, taken: Cast) -> list[Any]:
        """Who plays a slot that nothing is assigned: whoever has its name, or else the most of what it animates."""
        paths = {curve.data_path for curve in _curves(action, slot)}
        able = [
            each for each in self._owners if slot.target_id_type in (each.id_type, "UNSPECIFIED") and each not in taken
        ]
        fits = {owner: count for owner in able if (count := sum(_has(owner, path) for path in paths))}
        if named := [owner for owner in fits if owner.name == slot.name_display]:
            return named
        most = max(fits.values(), default=0)
        best = [owner for owner, count in fits.items() if count == most and owner in self._needs]
        if any(path.startswith(("pose.bones", "key_blocks")) for path in paths):
            return best
        if len(best := [owner for owner in best if owner in self._animated] or best) > 1:
            self._omissions.add("actions that no object is known to play", action.name)
        return best if len(best) == 1 else []

    def _heard(self, without: set[Any]) -> tuple[Any, ...]:
        playing = {owner: data for owner, data in self._animated.items() if data.use_nla and owner not in without}
        return tuple((owner, strip) for owner, data in playing.items() for _, strip in _strips(data, heard=True))

    def _timeline(self) -> Iterator[tuple[str, Clip]]:
        """The scene's own playback, where no single action gives it."""
        scene, strips = bpy.context.scene, self._heard(set())
        actions = {action for owner, (action, _) in self._active.items() if owner in self._needs}
        spans = {_span([action]) for action in actions}
        laid = [(strip.frame_start, strip.frame_end) for owner, strip in strips if owner in self._needs]
        if laid or len(spans) > 1:
            ends = [end for span in (*spans, *laid) for end in span]
            yield TIMELINE, Clip(self._active, min(ends), max(ends), strips)
        elif not actions and any(map(_follows_time, self._needs)):
            yield TIMELINE, Clip(self._active, scene.frame_start, scene.frame_end, strips)


def _follows_time(block: Any) -> bool:
    drivers = [curve.driver for curve in getattr(getattr(block, "animation_data", None), "drivers", ())]
    texts = [text for d in drivers for text in (d.expression, *(t.data_path for v in d.variables for t in v.targets))]
    modifiers = [each.type for each in getattr(block, "modifiers", ()) if each.show_render]
    nodes = [node.bl_idname for node in getattr(block, "nodes", ())]
    timed = {"WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "GeometryNodeInputSceneTime"}
    return any(re.search(r"\bframe", text) for text in texts) or bool(timed.intersection(modifiers + nodes))


def _span(actions: Any) -> tuple[float, float]:
    ends = [end for action in actions for end in action.frame_range]
    return min(ends), max(ends)


def _has(owner: Any, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def _assign(owner: Any, path: str, value: Any) -> None:
    custom = path.endswith('"]')
    head, _, name = path.rpartition('["' if custom else ".")
    holder = owner.path_resolve(head) if head else owner
    if custom:
        holder[bpy.utils.unescape_identifier(name[:-2])] = value
    elif hasattr(holder, name) and not holder.is_property_readonly(name):
        setattr(holder, name, value)
    owner.update_tag()


def _unposed(owner: Any, path: str, saved: Any) -> Any:
    if match := _BONE_CHANNEL.match(path):
        return bpy.types.PoseBone.bl_rna.properties[match[1]].default_array[:]
    return 0 if isinstance(owner, bpy.types.Key) and path.endswith(".value") else saved


@contextmanager
def changed(settings: list[tuple[Any, str, Any]]) -> Iterator[None]:
    """Each holder's property has the given value for a while."""
    before = [(holder, name, getattr(holder, name)) for holder, name, _ in settings]
    for holder, name, value in settings:
        setattr(holder, name, value)
    yield
    for holder, name, value in reversed(before):
        setattr(holder, name, value)
