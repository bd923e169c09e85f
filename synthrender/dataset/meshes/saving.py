"""Saves built subjects as a mesh file, in the format that its suffix names."""

import os
from collections.abc import Iterable
from pathlib import Path

from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.meshes.gathering import gathered
from synthrender.dataset.meshes.gltf import glb_files, gltf_files
from synthrender.dataset.meshes.obj import obj_files
from synthrender.dataset.meshes.ply import ply_files
from synthrender.errors import SynthrenderError
from synthrender.scene.subject import Subject

_FORMATS = {".glb": glb_files, ".gltf": gltf_files, ".obj": obj_files, ".ply": ply_files}


def save_mesh(subjects: Subject | Iterable[Subject], path: str | os.PathLike[str], fur: bool = False) -> Path:
    """Save one subject, or several as they stand, as .glb, .gltf, .obj or .ply. `fur` adds the strands of a coat."""
    path = mesh_path(path)
    listed = list(subjects) if isinstance(subjects, Iterable) else [subjects]
    if not listed:
        raise SynthrenderError("save_mesh needs at least one subject")
    for each in listed:
        if not isinstance(each, Subject):
            raise SynthrenderError(f"save_mesh takes subjects, such as kit.build(body), not {type(each).__name__}")
    files = _FORMATS[path.suffix.lower()](gathered(listed, fur), path)
    for file in files:
        require_replaceable(file)
    for file, content in files.items():
        publish_own(file, content)
    return path


def mesh_path(path: str | os.PathLike[str]) -> Path:
    """Refuses, before any work, a path that no mesh can be saved at."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in _FORMATS:
        raise SynthrenderError(f"the output must end in one of {', '.join(_FORMATS)}, which {path} does not")
    require_replaceable(path)
    return path
