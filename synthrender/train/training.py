"""Checks a training request, gathers its data, and starts or resumes the model."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synthrender import limits
from synthrender.checks import between, one_of, whole
from synthrender.dataset.files import writing
from synthrender.errors import SynthrenderError
from synthrender.train.evaluation import scorable
from synthrender.train.examples import Examples
from synthrender.train.networks import DESIGNS, build
from synthrender.train.sources import Place, places, read_examples

if TYPE_CHECKING:
    from synthrender.train.model import Model

_FEWEST_STEPS = 300
"""Unless told the epochs, a small set is gone through often enough to make this many steps."""
_TUNED_BLOCKS = 4


def train(
    data: Place | Iterable[Place],
    output: Place,
    *,
    model: str | None = None,
    val: Place | None = None,
    start_from: Place | None = None,
    mix: Place | None = None,
    fraction: float | None = None,
    limit: int | None = None,
    images: Place | None = None,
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
    sets = _gathered(data, mix, fraction, images, limit)
    held_out = read_examples(val, images) if val else None
    _require_writable(path)

    # PyTorch takes seconds to load, so all that can be refused without it comes first.
    import torch

    from synthrender.train.fitting import Course, Fitting
    from synthrender.train.model import Model, choose_device

    chosen = choose_device(device)
    torch.manual_seed(seed)
    base = _starting_model(start_from, kind) if start_from else None
    kind = base.kind if base else kind or "dino"
    design, count = DESIGNS[kind], sum(map(len, sets))
    if tune is not None and kind != "dino":
        raise SynthrenderError(f"--tune is for the model dino; {kind} is always trained whole")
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
        "seed": seed,
    }
    if path.exists() and not overwrite:
        trained = _resumed(path, request)
    else:
        trained = base or Model(kind, *_skeleton(sets), _network(request, len(_skeleton(sets)[0])))
        trained.training = {"request": request, "steps": 0, "seconds": 0.0}
    if kind == "dino":
        trained.network.tune(request["tuned blocks"])

    steps = int(np.ceil((epochs or design.epochs) * count / batch_size))
    course = Course(None if minutes else steps if epochs else max(steps, _FEWEST_STEPS), minutes and 60 * minutes)
    if progress:
        where = torch.cuda.get_device_name() if chosen.type == "cuda" else chosen.type.upper()
        resumed = f", from step {trained.training['steps']}" if trained.training["steps"] else ""
        print(f"Training {kind} on {count} subjects with {where}{resumed}", file=sys.stderr)
    held_out = held_out and scorable(held_out, trained.names)
    fitting = Fitting(trained, [each.matched(trained.names) for each in sets], held_out, course, chosen, progress)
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


def _gathered(
    data: Place | Iterable[Place], mix: Place | None, fraction: float | None, images: Place | None, limit: int | None
) -> list[Examples]:
    if fraction is not None and not mix:
        raise SynthrenderError("--fraction is the share of --mix DATA to add, and no --mix is given")
    share = 1 if fraction is None else between("the fraction", fraction, 0, 1)
    sets = [read_examples(place, images, limit) for place in places(data)]
    if not sets:
        raise SynthrenderError("there is no data to train on")
    if mix and share:
        added = read_examples(mix, images)
        sets.append(added.subset(slice(max(round(share * len(added)), 1))))
    for each in sets[1:]:
        each.matched(sets[0].names)
    return sets


def _require_writable(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() == ".onnx":
        raise SynthrenderError(f"{path} cannot be the model: give a file's name, such as model.pt")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()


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


def _starting_model(place: Place, kind: str | None) -> "Model":
    from synthrender.train.detector import load_detector
    from synthrender.train.model import Model

    base = load_detector(place, "cpu")
    if not isinstance(base, Model):
        raise SynthrenderError(f"{place} is ONNX, which cannot be trained further")
    if kind not in (None, base.kind):
        raise SynthrenderError(f"{place} is a {base.kind} model, not {kind}")
    return base


def _resumed(path: Path, request: dict[str, Any]) -> "Model":
    from synthrender.train.model import Model

    advice = "choose another file, or add --overwrite"
    try:
        model = Model.load(path)
    except SynthrenderError as error:
        raise SynthrenderError(f"{error}; {advice}") from None
    if changed := [name for name, value in request.items() if model.training["request"][name] != value]:
        raise SynthrenderError(f"{path} was trained with another choice of {' and '.join(changed)}; {advice}")
    return model
