"""The training loop."""

import itertools
import math
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from loky import cpu_count
from tqdm import tqdm

from synthrender.errors import SynthrenderError
from synthrender.train.batches import Batch, Batches
from synthrender.train.cores import CORES
from synthrender.train.distortion import distort
from synthrender.train.evaluation import score
from synthrender.train.examples import Examples
from synthrender.train.model import Model, reduced_precision
from synthrender.train.networks.base import as_pixels
from synthrender.train.report import headline

_WARM_UP = 0.05
_SAVE_SECONDS = 60
_VALIDATIONS = 4
_MOST_LOADERS = 8


@dataclass(frozen=True)
class Budget:
    """How long to train: one of the two."""

    steps: int | None
    seconds: float | None

    def share(self, training: dict[str, Any]) -> float:
        return training["steps"] / self.steps if self.steps else training["seconds"] / self.seconds


class Fitting:
    def __init__(
        self,
        model: Model,
        sets: list[Examples],
        val: Examples | None,
        budget: Budget,
        device: torch.device,
        progress: bool,
    ) -> None:
        self.model, self.val, self.budget, self.device, self.progress = model.to(device), val, budget, device, progress
        self.state, self.request = model.training, model.training["request"]
        batch_size, seed, augment = (self.request[name] for name in ("batch size", "seed", "augmentation"))
        self.batches = Batches(sets, model.size, batch_size, seed, augment, model.network.astray)
        groups = [{"params": own, "share": share} for own, share in model.network.groups() if own]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=device.type == "cpu" or None)
        if "optimiser" in self.state:
            self.optimiser.load_state_dict(self.state.pop("optimiser"))

    def run(self, path: Path, workers: int | None) -> dict[str, Any] | None:
        """Train to the end of the budget, saving on the way and when stopped. Returns the last validation."""
        first = self.state["steps"]
        try:
            if self.budget.share(self.state) < 1:
                self._loop(path, workers)
        except torch.OutOfMemoryError:
            raise SynthrenderError("the GPU is out of memory; lower --batch-size, and add --overwrite") from None
        finally:
            if self.state["steps"] > first:
                self._save(path)
        return self._validate()

    def _loop(self, path: Path, workers: int | None) -> None:
        state, saved, losses = self.state, time.monotonic(), []
        # On the CPU the network needs every core itself.
        workers = min(cpu_count() - 1, _MOST_LOADERS) * (self.device.type != "cpu") if workers is None else workers
        loader = torch.utils.data.DataLoader(
            self.batches,
            batch_size=None,
            sampler=itertools.count(state["steps"]),
            num_workers=workers,
            pin_memory=self.device.type == "cuda",
            worker_init_fn=_leave_signals_to_parent,
        )
        share, last = self.budget.share(state), time.monotonic()
        layout, interval = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}", 0.5 if sys.stderr.isatty() else 20
        with tqdm(total=1, initial=share, bar_format=layout, mininterval=interval, disable=not self.progress) as bar:
            for batch in loader:
                if isinstance(batch, SynthrenderError):
                    raise batch
                with CORES.sharing():
                    losses.append(self._step(batch, share))
                state["steps"] += 1
                state["seconds"] += time.monotonic() - last
                before, share = share, min(self.budget.share(state), 1)
                # Reading a loss makes the CPU wait for the GPU, so it is done seldom.
                if len(losses) == 20 or share == 1:
                    loss, losses = _finite(torch.stack(losses).mean().item()), []
                    epoch = state["steps"] * self.batches.batch_size / self.batches.starts[-1]
                    bar.set_postfix_str(f"epoch {epoch:.1f}, loss {loss:.3f}", refresh=False)
                bar.update(share - bar.n)
                if share == 1:
                    return
                if time.monotonic() - saved > _SAVE_SECONDS:
                    self._save(path)
                    saved = time.monotonic()
                if int(share * _VALIDATIONS) > int(before * _VALIDATIONS) and self.progress and self.val:
                    bar.write(f"Validation at {share:.0%}: {headline(self._validate() or {})}", file=sys.stderr)
                last = time.monotonic()

    def _step(self, batch: Batch, share: float) -> torch.Tensor:
        network = self.model.network
        if not network.training or not self.state["steps"]:
            network.train()
        pace = min((share + 0.005) / _WARM_UP, 1) * (1 + math.cos(math.pi * share)) / 2
        for group in self.optimiser.param_groups:
            group["lr"] = self.request["learning rate"] * group["share"] * pace
        # Seeded by step, so that a resumed run goes as an unbroken one would.
        torch.manual_seed(hash((self.request["seed"], self.state["steps"])))
        batch = Batch(*(each.to(self.device, non_blocking=True) for each in batch))
        pixels = distort(as_pixels(batch.crops)) if self.request["augmentation"] else as_pixels(batch.crops)
        with reduced_precision(self.device):
            loss = network.loss(pixels, batch)
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([each for group in self.optimiser.param_groups for each in group["params"]], 5)
        self.optimiser.step()
        return loss.detach()

    def _validate(self) -> dict[str, Any] | None:
        with reduced_precision(self.device):
            return score(self.model, self.val) if self.val else None

    def _save(self, path: Path) -> None:
        _finite(torch.nn.utils.get_total_norm(self.model.network.parameters()).item())
        unfinished = self.budget.share(self.state) < 1
        self.model.training = self.state | ({"optimiser": self.optimiser.state_dict()} if unfinished else {})
        self.model.save(path)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise SynthrenderError("training diverged; lower --lr, and add --overwrite")
    return value


def _leave_signals_to_parent(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
