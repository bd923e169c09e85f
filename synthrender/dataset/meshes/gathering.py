"""Gathers what every format writes of a subject: named meshes, and the bones that carry them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.dataset.meshes.binding import on_nearest_joints, weights_of
from synthrender.dataset.meshes.closing import closed, welded
from synthrender.dataset.meshes.tubes import tubes
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array, vertex_normals
from synthrender.scene.adults import is_human_part, require_sealed
from synthrender.scene.parts import Mesh, Part, Strands
from synthrender.scene.subject import Subject

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
"""From the world's frame to one in which y is up, as Blender's importers undo it."""
_NOUNS = {"human": "woman", "quadruped": "animal"}
_LABELS = {("human", "body"): "eyes", ("quadruped", "clothes"): "collar", ("model", "body"): "surface"}


@dataclass(frozen=True, eq=False)
class NamedMesh:
    name: str
    mesh: Mesh
    """Every vertex is used and has an RGB tint. It has F×3×2 `uv` exactly if it has a texture."""
    normals: Array
    weights: sparse.csr_array
    """V×J."""
    is_skin: bool


@dataclass(frozen=True, eq=False)
class NamedSubject:
    name: str
    subject: Subject
    meshes: list[NamedMesh]


def gathered(subjects: Sequence[Subject], fur: bool) -> list[NamedSubject]:
    found = []
    for number, subject in enumerate(subjects, 1):
        kind, body = subject.rig.skeleton.kind, subject.body
        if kind == "human" or any(map(is_human_part, subject.parts)):
            require_sealed(subject)
        name = f"{body.species if isinstance(body, QuadrupedBody) else _NOUNS.get(kind, 'model')}_{number}"
        if not (meshes := list(_meshes(name, subject, fur))):
            raise SynthrenderError(f"subject {number} has no faces to save")
        found.append(NamedSubject(name, subject, meshes))
    return found


def _meshes(name: str, subject: Subject, fur: bool) -> Iterator[NamedMesh]:
    parts = [part for part in subject.parts if fur or isinstance(part, Mesh) or part.role != "fur"]
    labels = [_label(subject, part) for part in parts]
    counts: Counter[str] = Counter()
    for part, label in zip(parts, labels):
        counts[label] += 1
        mesh, weights = _bound(subject, part, label)
        if not len(mesh.faces):
            continue
        # Caps lie hidden, and must not bend the shading of what is seen.
        normals = vertex_normals(mesh.vertices, mesh.faces)
        # A woman's skin stays open where the briefs begin, and a user's model stays as its maker left it.
        if label == "skin" and subject.rig.skeleton.kind == "quadruped":
            mesh = closed(mesh)
        elif label in ("eyes", "collar") and subject.body:
            mesh = closed(welded(mesh))
        own = f"{name}_{label}" + (f"_{counts[label]}" if labels.count(label) > 1 else "")
        used, mesh = _tidied(mesh)
        yield NamedMesh(own, mesh, normals[used], weights[used], label == "skin")


def _bound(subject: Subject, part: Part, label: str) -> tuple[Mesh, sparse.csr_array]:
    if isinstance(part, Strands):
        mesh, points = tubes(part)
        return mesh, weights_of(subject, part)[points]
    if label == "skin":
        return part, subject.rig.weights
    return part, on_nearest_joints(subject, part) if label == "eyes" else weights_of(subject, part)


def _label(subject: Subject, part: Part) -> str:
    rig = subject.rig
    if isinstance(part, Strands):
        return "seams" if part.role == "clothes" else part.role
    if part.origins is None and len(part.vertices) == len(rig.vertices) and np.array_equal(part.faces, rig.faces):
        return "skin"
    return _LABELS.get((rig.skeleton.kind, part.role), part.role)


def _tidied(mesh: Mesh) -> tuple[Array, Mesh]:
    """Less the vertices that no face uses, such as those that carry a woman's briefs; and which are kept."""
    used, faces = np.unique(mesh.faces, return_inverse=True)
    colors = np.broadcast_to(mesh.colors[..., :3], mesh.vertices.shape)[used].clip(0)
    gloss = float(mesh.colors[..., 3].mean()) if mesh.colors.shape[-1] > 3 else mesh.material.gloss
    texture, uv = mesh.material.texture, mesh.uv
    if texture is None or uv is None:
        texture = uv = None
    elif uv.ndim == 2:
        uv = uv[mesh.faces]
    material = replace(mesh.material, gloss=gloss, texture=texture)
    return used, Mesh(mesh.vertices[used], faces.reshape(-1, 3), colors, material, uv, mesh.smooth, mesh.role)
