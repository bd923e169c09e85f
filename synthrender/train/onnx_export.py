"""Exports a trained model to ONNX."""

import json
import logging
import os
import warnings
from pathlib import Path

import torch

from synthrender.dataset.files import publish
from synthrender.errors import SynthrenderError
from synthrender.train.detector import METADATA, OnnxDetector, load_detector
from synthrender.train.model import Model


def export_onnx(model: str | os.PathLike[str], output: str | os.PathLike[str], overwrite: bool = False) -> None:
    """The graph takes `image`, 1×size×size×3 bytes, and gives `landmarks` in its pixels and their `confidence`."""
    path = Path(output).expanduser()
    if path.suffix.lower() != ".onnx":
        raise SynthrenderError(f"an ONNX file's name must end in .onnx, and {path} does not")
    if path.exists():
        try:
            OnnxDetector(path)
        except SynthrenderError as error:
            raise SynthrenderError(f"{error}, so it is not replaced; choose another name") from None
        if not overwrite:
            raise SynthrenderError(f"{path} exists; choose another name, or add --overwrite")
    trained = load_detector(model, "cpu")
    if not isinstance(trained, Model):
        raise SynthrenderError(f"{model} is ONNX already")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            trained.network.eval().to(memory_format=torch.contiguous_format),
            (torch.zeros(1, trained.size, trained.size, 3, dtype=torch.uint8),),
            input_names=["image"],
            output_names=["landmarks", "confidence"],
            verbose=False,
        )
    # The exporter notes each node's Python stack, with this machine's paths in it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    facts = {"landmark_names": trained.names, "edges": trained.edges, "size": trained.size, "pairs": trained.pairs}
    program.model.metadata_props[METADATA] = json.dumps(facts)
    publish(path, program.model_proto.SerializeToString())
