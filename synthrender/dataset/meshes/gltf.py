"""glTF 2.0, rigged. The skin is bound in the drawn pose, so a reader that ignores bones shows the same shape."""

import json
import struct
from base64 import b64encode
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from synthrender import __version__
from synthrender.dataset.meshes.bones import bone_axes
from synthrender.dataset.meshes.gathering import Y_UP, NamedMesh, NamedSubject
from synthrender.dataset.meshes.tints import png, with_gain_in_texture
from synthrender.geometry.vectors import Array, Z, length, unit
from synthrender.scene.parts import Material, Mesh

_COMPONENTS = {"|u1": 5121, "<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_ATTRIBUTES, _INDICES = 34962, 34963
_WRAPS = {"repeat": 10497, "mirror": 33648, "extend": 33071}
_NEAREST, _LINEAR = 9728, 9729
_WET_GLOSS, _WET_ROUGHNESS = 0.8, 0.12


def glb_files(subjects: list[NamedSubject], path: Path) -> dict[Path, bytes]:
    document = _Document(subjects)
    text = document.text()
    text += b" " * (-len(text) % 4)
    chunks = [struct.pack("<I4s", len(text), b"JSON"), text, struct.pack("<I4s", len(document.data), b"BIN\0")]
    content = b"".join([*chunks, document.data])
    return {path: struct.pack("<4sII", b"glTF", 2, 12 + len(content)) + content}


def gltf_files(subjects: list[NamedSubject], path: Path) -> dict[Path, bytes]:
    document = _Document(subjects)
    return {path: document.text(uri=f"data:application/octet-stream;base64,{b64encode(document.data).decode()}")}


class _Document:
    def __init__(self, subjects: list[NamedSubject]) -> None:
        self.data = bytearray()
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._add("scenes", nodes=[node for subject in subjects for node in self._subject(subject)])

    def text(self, **buffer: str) -> bytes:
        used = sorted({name for material in self._lists["materials"] for name in material["extensions"]})
        head = {"asset": {"version": "2.0", "generator": f"synthrender {__version__}"}, "extensionsUsed": used}
        whole = {**head, "scene": 0, **self._lists, "buffers": [{"byteLength": len(self.data), **buffer}]}
        return json.dumps(whole, separators=(",", ":")).encode()

    def _add(self, kind: str, /, **fields: Any) -> int:
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1

    def _view(self, content: bytes, **fields: Any) -> int:
        view = self._add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(content), **fields)
        self.data += content + bytes(-len(content) % 4)
        return view

    def _accessor(self, values: Array, kind: str, target: int | None = _ATTRIBUTES, bounded: bool = False) -> int:
        values = values.astype(kind)
        view = self._view(values.tobytes(), **({"target": target} if target else {}))
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()} if bounded else {}
        shape = {"componentType": _COMPONENTS[kind], "count": len(values), "type": _TYPES[values.shape[1:]]}
        return self._add("accessors", bufferView=view, **shape, **bounds)

    def _subject(self, named: NamedSubject) -> list[int]:
        """Its nodes at the scene's root, which is where the format wants skinned meshes."""
        rig, nodes = named.subject.rig, self._lists["nodes"]
        frames = np.tile(np.eye(4), (len(rig.bones), 1, 1))
        frames[:, :3, :3], frames[:, :3, 3] = Y_UP @ bone_axes(named.subject), named.subject.joints @ Y_UP.T
        inverses = np.linalg.inv(frames)
        root, joints = self._add("nodes", name=named.name), list[int]()
        for name, parent, frame in zip(rig.bones, rig.parents, frames):
            own = inverses[parent] @ frame if parent >= 0 else frame
            rotation = Rotation.from_matrix(own[:3, :3]).as_quat().tolist()
            joints.append(self._add("nodes", name=name, translation=own[:3, 3].tolist(), rotation=rotation))
            nodes[joints[parent] if parent >= 0 else root].setdefault("children", []).append(joints[-1])
        inverses[:, 3] = (0, 0, 0, 1)
        binding = self._accessor(inverses.swapaxes(1, 2), "<f4", target=None)
        skin = self._add("skins", name=named.name, joints=joints, inverseBindMatrices=binding)
        return [root, *(self._add("nodes", name=each.name, mesh=self._mesh(each), skin=skin) for each in named.meshes)]

    def _mesh(self, named: NamedMesh) -> int:
        # A tint may not exceed 1.
        mesh = with_gain_in_texture(named.mesh, named.mesh.colors.max(axis=0).clip(1))
        sources, faces, uv = _split_at_seams(mesh)
        attributes = {
            "POSITION": self._accessor(mesh.vertices[sources] @ Y_UP.T, "<f4", bounded=True),
            "COLOR_0": self._accessor(mesh.colors[sources].clip(0, 1), "<f4"),
        }
        if mesh.smooth:
            normals = np.where(length(named.normals)[:, None] > 0.5, unit(named.normals), Z)
            attributes["NORMAL"] = self._accessor(normals[sources] @ Y_UP.T, "<f4")
        if uv is not None:
            attributes["TEXCOORD_0"] = self._accessor(uv * [1, -1] + [0, 1], "<f4")
        bones, weights = _influences(named.weights[sources])
        kind = "|u1" if bones.max() < 256 else "<u2"
        for number in range(bones.shape[1]):
            attributes[f"JOINTS_{number}"] = self._accessor(bones[:, number], kind)
            attributes[f"WEIGHTS_{number}"] = self._accessor(weights[:, number], "<f4")
        indices = self._accessor(faces.ravel(), "<u2" if len(sources) < 2**16 else "<u4", _INDICES)
        primitive = {
            "attributes": attributes,
            "indices": indices,
            "material": self._material(named.name, mesh.material),
        }
        return self._add("meshes", name=named.name, primitives=[primitive])

    def _material(self, name: str, material: Material) -> int:
        gloss = 0 if material.shader == "matte" else min(max(material.gloss, 0), 1)
        roughness = 1 if not gloss else _WET_ROUGHNESS if gloss > _WET_GLOSS else min(max(material.roughness, 0), 1)
        surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": float(roughness)}
        if material.texture is not None:
            image = self._add("images", name=name, mimeType="image/png", bufferView=self._view(png(material.texture)))
            along_u, along_v = (_WRAPS[wrap] for wrap in material.wrap)
            filtering = _NEAREST if material.pixelated else _LINEAR
            sampler = self._add("samplers", magFilter=filtering, wrapS=along_u, wrapT=along_v)
            surface["baseColorTexture"] = {"index": self._add("textures", source=image, sampler=sampler)}
        extensions: dict[str, Any] = {"KHR_materials_specular": {"specularFactor": float(gloss)}}
        if material.shader == "glow":
            extensions = {"KHR_materials_unlit": {}}
        return self._add("materials", name=name, pbrMetallicRoughness=surface, doubleSided=True, extensions=extensions)


def _split_at_seams(mesh: Mesh) -> tuple[Array, Array, Array | None]:
    """A vertex has one place in a texture, so those on its seams get copies, which follow all the others.

    Returns the mesh's vertex for each new one, the faces, and each new vertex's place.
    """
    if mesh.uv is None:
        return np.arange(len(mesh.vertices)), mesh.faces, None
    corners, uv = mesh.faces.ravel(), mesh.uv.reshape(-1, 2)
    order = np.lexsort((*uv.T, corners))
    new_vertex = np.diff(corners[order], prepend=-1) != 0
    new_place = new_vertex | (abs(np.diff(uv[order], axis=0, prepend=0)).max(axis=1) > 1e-5)
    leaders, is_copy = order[new_place], ~new_vertex[new_place]
    ranking = np.argsort(is_copy, kind="stable")
    faces = np.empty_like(corners)
    faces[order] = np.argsort(ranking)[new_place.cumsum() - 1]
    return corners[leaders[ranking]], faces, uv[leaders[ranking]]


def _influences(weights: sparse.csr_array) -> tuple[Array, Array]:
    """Bones and weights, V×sets×4. The heaviest come first, as many viewers read only one set."""
    counts = np.diff(weights.indptr)
    shape = len(counts), -(-counts.max() // 4), 4
    filled = np.arange(shape[1] * 4) < counts[:, None]
    bones, shares = np.zeros(filled.shape, int), np.zeros(filled.shape)
    bones[filled], shares[filled] = weights.indices, weights.data
    order = np.argsort(-shares, axis=1, kind="stable")
    bones, shares = (np.take_along_axis(each, order, axis=1) for each in (bones, shares))
    shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.where(shares > 0, bones, 0).reshape(shape), shares.reshape(shape)
