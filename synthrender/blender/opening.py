"""Opens a model file in Blender, with nothing yet played."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import bpy

from synthrender.blender.gltf import import_gltf
from synthrender.bodies.imported.asset import Omissions
from synthrender.errors import SynthrenderError

Cast = dict[Any, tuple[Any, Any]]
"""The action, and its slot, that each object or set of shape keys plays."""


@dataclass
class Opened:
    takes: dict[str, Cast] = field(default_factory=dict)
    """Clips that Blender has split into several actions."""
    side_files: list[Path] = field(default_factory=list)
    has_own_pose: bool = False
    """Whether its bones' pose is the file's own, and not some moment of a clip."""


def open_model(path: Path, omissions: Omissions) -> Opened:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    opened = Opened()
    try:
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        elif path.suffix.lower() == ".fbx":
            opened = _fbx(path)
        else:
            opened = Opened(side_files=import_gltf(path, omissions), has_own_pose=True)
    except RuntimeError as error:
        cause = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")][-1]
        raise SynthrenderError(f"cannot read the model {path}: {cause.removeprefix('Error: ')}") from None
    for block in (block for library in bpy.data.libraries for block in library.users_id if block.is_missing):
        if block.id_type in ("COLLECTION", "OBJECT", "MESH", "ARMATURE"):
            raise SynthrenderError(
                f"the model {path} links to {block.name} in {block.library.filepath}, which is missing"
            )
        omissions.add("linked data that is missing", block.name)
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return opened


def _fbx(path: Path) -> Opened:
    from io_scene_fbx import import_fbx

    read, opened = import_fbx.blen_read_animations, Opened()

    def read_each_take(stack_template: Any, layer_template: Any, stacks: dict[Any, Any], *rest: Any) -> None:
        """The importer gives each object an action of its own, and records only whose the first take's are."""
        for key, stack in stacks.items():
            read(stack_template, layer_template, {key: stack}, *rest)
            owners = [*sorted(bpy.data.objects, key=lambda item: item.type != "ARMATURE"), *bpy.data.shape_keys]
            playing = {owner: data for owner in owners if (data := owner.animation_data) and data.action}
            cast = {owner: (data.action, data.action_slot) for owner, data in playing.items()}
            if cast:
                opened.takes[next(iter(playing.values())).action.name] = cast
            for data in playing.values():
                data.action = None

    with patch.object(import_fbx, "blen_read_animations", read_each_take):
        bpy.ops.import_scene.fbx(filepath=str(path))
    return opened
