"""Checks a training request, gathers its data, and starts or resumes the model."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synthrender import limits
from synthrender.checks import between, one_of, whole
from synthrender.errors import SynthrenderError
from synthrender.pictures.photos import listed
from synthrender.sides import Sides
from synthrender.train.checkpoint import advising, require_ours, require_writable, resumed
from synthrender.train.evaluation import scorable
from synthrender.train.examples import Examples
from synthrender.train.gathering import gathered, in_one_naming
from synthrender.train.mirroring import checked_pairs, explain, pooled, sides_of, with_sides
from synthrender.train.networks import DESIGNS, build
from synthrender.train.overlap import marks_of, unknown_part
from synthrender.train.sources import Location, categories_in, places

if TYPE_CHECKING:
    from synthrender.train.model import Model

_FEWEST_STEPS = 300
"""Unless told the epochs, a small set is gone through often enough to make this many steps."""
_TUNED_BLOCKS = 4


def train(
    data: Location | Iterable[Location],
    output: Location,
    *,
    model: str | None = None,
    val: Location | None = None,
    start_from: Location | None = None,
    mix: Location | None = None,
    fraction: float | None = None,
    limit: int | None = None,
    images: Location | None = None,
    category: str | Iterable[str] | None = None,
    pairs: Iterable[Sequence[str]] = (),
    epochs: int | None = None,
    minutes: float | None = None,
    lr: float | None = None,
    batch_size: int | None = None,
    size: int | None = None,
    width: int | None = None,
    backbone: str | None = None,
    tune: int | None = None,
    augment: bool = True,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> dict[str, Any]:
    """Train into the file `output`, or finish doing so. The arguments are those of `synthrender train`.

    Returns the `subjects` trained on, the `epochs` and `seconds` it took, and the scores on `val`.
    """
    path = Path(output).expanduser()
    kind = None if model is None else one_of("model", model, DESIGNS)
    _check_numbers(
        limit=limit, epochs=epochs, batch_size=batch_size, width=width, tune=tune, workers=workers, seed=seed
    )
    if epochs and minutes:
        raise SynthrenderError("give --epochs or --minutes, not both")
    if start_from and (size or width or backbone):
        raise SynthrenderError("the model of --from fixes the size, the width and the backbone")
    minutes = None if minutes is None else between("minutes", minutes, 0.01, 1e6)
    lr = None if lr is None else between("the learning rate", lr, 1e-8, 1)
    require_ours(path, start_from)
    with advising(path, overwrite):
        sets, held_out = gathered(places(data), mix, fraction, val, images, limit, categories_in(category))
        stated, seen = checked_pairs(pairs, sets), marks_of(sets)
        require_writable(path)

        # PyTorch takes seconds to load, so all that can be refused without it comes first.
        import torch

        from synthrender.train.fitting import Budget, Fitting
        from synthrender.train.model import Model, choose_device

        chosen = choose_device(device)
        torch.manual_seed(seed)
        base = _starting_model(start_from, kind) if start_from else None
        kind = base.kind if base else kind or "dino"
        design, count = DESIGNS[kind], sum(map(len, sets))
        if tune is not None and kind != "dino":
            raise SynthrenderError(f"--tune is for the model dino; {kind} is always trained whole")
        seen = np.union1d(seen, base.seen) if base else seen
        held_out = held_out and unknown_part(held_out, seen)
        others = [*(each.pairs for each in sets), base.stated_pairs if base else []]
        sides = [sides_of(each, pooled(stated, each.pairs, *others)) for each in sets]
        sets = in_one_naming(list(map(with_sides, sets, sides)))
        batch_size = max(min(batch_size or design.batch_size, count), 2)
        request = {
            "data": [each.digest for each in sets],
            "model": kind,
            "starting model": base.training["request"] if base else None,
            "size": size or design.size,
            "width": width or design.width,
            "backbone": backbone or design.backbone,
            "tuned blocks": _TUNED_BLOCKS if tune is None else tune,
            "learning rate": lr or design.lr / (4 if base else 1),
            "batch size": batch_size,
            "augmentation": augment,
            "pairs": [each.flip if each.mirrorable and augment else None for each in sides],
            "seed": seed,
        }
        if path.exists() and not overwrite:
            trained = resumed(path, request)
        else:
            trained = base or Model(kind, *_skeleton(sets), _network(request, len(_skeleton(sets)[0])))
            trained.training = {"request": request, "steps": 0, "seconds": 0.0}
        trained.stated_pairs, trained.seen = pooled(stated, *others), seen
        if kind == "dino":
            trained.network.tune(request["tuned blocks"])

        steps = int(np.ceil((epochs or design.epochs) * count / batch_size))
        budget = Budget(None if minutes else steps if epochs else max(steps, _FEWEST_STEPS), minutes and 60 * minutes)
        if progress:
            where = torch.cuda.get_device_name() if chosen.type == "cuda" else chosen.type.upper()
            start = f", from step {trained.training['steps']}" if trained.training["steps"] else ""
            print(f"Training {kind} on {count} subjects with {where}{start}", file=sys.stderr)
        for each, own in zip(sets, sides):
            _tell_of(each, own if augment else None, trained.names, progress)
        held_out = held_out and scorable(held_out, trained.names)
        fitting = Fitting(trained, [each.matched(trained.names) for each in sets], held_out, budget, chosen, progress)
        scores = fitting.run(path, workers)
    done = trained.training
    return {"subjects": count, "epochs": done["steps"] * batch_size / count, "seconds": done["seconds"], "val": scores}


def _check_numbers(**given: int | None) -> None:
    ranges = {
        "batch_size": (1, 4096),
        "width": (8, 1024),
        "tune": (0, 100),
        "workers": (0, limits.MAX_WORKERS),
        "seed": (0, limits.MAX_SEED),
    }
    for name, value in given.items():
        if value is not None:
            whole(name.replace("_", " "), value, *ranges.get(name, (1, limits.MAX_COUNT)))


def _tell_of(examples: Examples, sides: Sides | None, names: list[str], progress: bool) -> None:
    if sides and sides.doubtful:
        warnings.warn(f"{examples.source} is {explain(sides)}", stacklevel=3)
    elif sides and progress:
        print(f"{examples.source} is {explain(sides)}", file=sys.stderr)
    if lacking := examples.unmatched(names):
        warnings.warn(f"not learnt from {examples.source}, since the model lacks them: {listed(lacking)}", stacklevel=3)


def _skeleton(sets: list[Examples]) -> tuple[list[str], list[list[int]]]:
    """Every landmark that some set labels."""
    names = list(dict.fromkeys(name for each in sets for name in each.labelled_names))
    pairs = [sorted(map(names.index, edge)) for each in sets for edge in each.edges if set(edge) <= set(names)]
    return names, [pair for place, pair in enumerate(pairs) if pair not in pairs[:place]]


def _network(request: dict[str, Any], landmarks: int) -> Any:
    kind, size, backbone = request["model"], request["size"], request["backbone"]
    design = DESIGNS[kind]
    if whole("size", size, 56, 1024) % design.size_step:
        raise SynthrenderError(f"the size for {kind} must be a multiple of {design.size_step}, not {size}")
    if backbone and not design.backbone:
        raise SynthrenderError(f"{kind} has no pretrained backbone")
    return build(kind, landmarks, size=size, width=request["width"], **{"backbone": backbone} if backbone else {})


def _starting_model(place: Location, kind: str | None) -> "Model":
    from synthrender.train.detector import load_detector
    from synthrender.train.model import Model

    base = load_detector(place, "cpu")
    if not isinstance(base, Model):
        raise SynthrenderError(f"{place} is ONNX, which cannot be trained further")
    if kind not in (None, base.kind):
        raise SynthrenderError(f"{place} is a {base.kind} model, not {kind}")
    return base
