"""A network with its landmarks, and the one file that holds them."""

import io
import pickle
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from synthrender import limits
from synthrender.checks import one_of
from synthrender.dataset.files import publish
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.cores import CORES
from synthrender.train.examples import Pair
from synthrender.train.networks import build
from synthrender.train.networks.base import Network

_FORMAT = 1


@dataclass(eq=False)
class Model:
    kind: str
    names: list[str]
    edges: Sequence[Sequence[int]]
    network: Network
    training: dict[str, Any] = field(default_factory=dict)
    """What it was trained on and how far, with the optimiser's state until it is finished."""
    stated_pairs: list[Pair] = field(default_factory=list)
    """The left and right landmarks that its user or its data stated. It may lack one of a pair."""
    seen: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """The marks of the photos and individuals that it was trained on."""

    @property
    def pairs(self) -> list[Pair]:
        return [pair for pair in self.stated_pairs if set(pair) <= set(self.names)]

    @property
    def size(self) -> int:
        return self.network.arguments["size"]

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            # With weights_only, a file cannot run code.
            saved = torch.load(path, "cpu", weights_only=True)
            if saved["synthrender_model"] > _FORMAT:
                raise SynthrenderError(f"{path} was trained by a newer synthrender; upgrade to read it")
            network = build(saved["kind"], len(saved["names"]), **saved["arguments"])
            network.load_state_dict(saved["weights"])
        except (RuntimeError, KeyError, IndexError, TypeError, ValueError, EOFError, OSError, pickle.UnpicklingError):
            raise SynthrenderError(f"{path} is damaged, or is not a model from `synthrender train`") from None
        # The files of 0.2.0 have neither.
        pairs, seen = saved.get("pairs", []), saved.get("seen", torch.zeros(0, dtype=torch.int64)).numpy()
        return cls(saved["kind"], saved["names"], saved["edges"], network, saved["training"], pairs, seen)

    def save(self, path: Path) -> None:
        own = {"synthrender_model": _FORMAT, "kind": self.kind, "names": self.names, "edges": self.edges}
        network = {"arguments": self.network.arguments, "weights": self.network.state_dict()}
        history = {"training": self.training, "pairs": self.stated_pairs, "seen": torch.from_numpy(self.seen)}
        torch.save(own | network | history, file := io.BytesIO())
        publish(path, file.getbuffer())

    def to(self, device: torch.device) -> "Model":
        self.network.to(device, memory_format=torch.channels_last)
        return self

    @torch.no_grad()
    def detect(self, crops: Array) -> tuple[Array, Array]:
        with CORES.sharing():
            points, confidence = self.network.eval()(torch.tensor(crops, device=self.network.mean.device))
        return points.float().cpu().numpy(), confidence.float().cpu().numpy()


def choose_device(name: str) -> torch.device:
    name = one_of("device", name, limits.DEVICES)
    gpu = torch.accelerator.current_accelerator(check_available=True) if name != "cpu" else None
    if name == "gpu" and not gpu:
        raise SynthrenderError("PyTorch finds no GPU; use --device cpu")
    return gpu or torch.device("cpu")


def reduced_precision(device: torch.device) -> AbstractContextManager[Any]:
    """bfloat16 is several times as fast where the chip has it, and far slower where it is emulated."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
