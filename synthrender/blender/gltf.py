"""Runs Blender's glTF importer, and corrects it where it departs from the format."""

import codecs
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote

import bpy
import numpy as np

from synthrender.bodies.imported.asset import Omissions
from synthrender.bodies.imported.tweening import straightened
from synthrender.errors import SynthrenderError

_COMPRESSIONS = {
    "KHR_draco_mesh_compression": ("Draco", "copy"),
    "EXT_meshopt_compression": ("meshopt", "copy"),
    "KHR_meshopt_compression": ("meshopt", "copy"),
    "KHR_texture_basisu": ("KTX2", "ktxdecompress"),
}
_HARMLESS = ("KHR_xmp", "KHR_xmp_json_ld", *_COMPRESSIONS)
"""Unless they are required, the file is whole without them."""


class glTF2ImportUserExtension:
    """The importer looks for this name in every add-on, and calls its hooks."""

    is_critical = True

    def gather_import_animations(self, animations: Any, options: Any, importer: Any) -> None:
        # Playing the first clip would overwrite the nodes' own transforms.
        options.restore_first_anim = False
        for animation in animations or ():
            turning = {channel.sampler for channel in animation.channels if channel.target.path == "rotation"}
            for number, sampler in enumerate(animation.samplers):
                _straighten(sampler, number in turning, importer)


def _straighten(sampler: Any, rotation: bool, importer: Any) -> None:
    """Blender drops the tangents of splines, and turns at an uneven speed between two rotations."""
    from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData

    spline = sampler.interpolation == "CUBICSPLINE"
    if not (spline or (rotation and sampler.interpolation != "STEP")):
        return
    times, values = (np.array(BinaryData.get_data_from_accessor(importer, n)) for n in (sampler.input, sampler.output))
    if len(times) > 1:
        rows = values.reshape(len(times) * (3 if spline else 1), -1)
        times, rows = straightened(times.ravel(), rows, spline, rotation)
        sampler.input, sampler.output, sampler.interpolation = object(), object(), "LINEAR"
        importer.accessor_cache[sampler.input] = times[:, None].tolist()
        importer.accessor_cache[sampler.output] = rows.reshape(-1, values.shape[1]).tolist()


def import_gltf(path: Path, omissions: Omissions) -> list[Path]:
    """Returns the files that it names."""
    from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter

    parse, checks, known = glTFImporter.load_json, glTFImporter.checks, [*_HARMLESS]
    document: dict[str, Any] = {}
    complaints: list[str] = []

    def parse_and_keep(content: bytes) -> Any:
        parsed = parse(bytes(content).removeprefix(codecs.BOM_UTF8))
        document.update(parsed if isinstance(parsed, dict) else {})
        return parsed

    def prepare_and_check(importer: Any) -> None:
        known.extend(importer.extensions_managed)
        importer.log.error = lambda message, *_, **__: complaints.append(str(message).strip())
        if importer.data.scenes and importer.data.scene is None:
            # It would show all scenes at once, and the nodes that are in none.
            importer.data.scene = 0
        checks(importer)

    bpy.context.preferences.addons.new().module = __name__
    try:
        with patch.multiple(glTFImporter, load_json=staticmethod(parse_and_keep), checks=prepare_and_check):
            # The default way of making bones misplaces whatever hangs on those of a scaled armature.
            bpy.ops.import_scene.gltf(filepath=str(path), bone_heuristic="TEMPERANCE")
    except RuntimeError as error:
        _refuse_compressed(path, document, str(error))
        raise
    # After these the importer goes on, without whatever it could not read.
    _refuse_compressed(path, document, " ".join(complaints))
    for complaint in complaints:
        omissions.add("what Blender's importer complains of", complaint)
    for name in (name for name in document.get("extensionsUsed", ()) if name not in known):
        omissions.add("glTF extensions that Blender does not read", name)
    for number, mesh in enumerate(document.get("meshes", ())):
        if any(primitive.get("mode", 4) < 4 for primitive in mesh["primitives"]):
            omissions.add("points and lines", mesh.get("name", f"mesh {number}"))
    uris = [each.get("uri", "data:") for kind in ("buffers", "images") for each in document.get(kind, ())]
    return [path.parent / unquote(uri).replace("\\", "/") for uri in uris if not uri.startswith("data:")]


def _refuse_compressed(path: Path, document: dict[str, Any], error: str) -> None:
    said = error.replace(str(path.parent), "")
    for extension, (name, command) in _COMPRESSIONS.items():
        if (name.lower() in said.lower() or extension in said) and extension in document.get("extensionsUsed", ()):
            raise SynthrenderError(
                f"the model {path} is compressed with {name}, and this build of Blender cannot read that; "
                f"unpack it with `npx @gltf-transform/cli {command} IN{path.suffix} OUT.glb`, "
                "or export it without compression"
            ) from None
