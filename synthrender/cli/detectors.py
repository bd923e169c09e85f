"""The commands of the `train` extra, which is imported only when one runs."""

import json
from pathlib import Path
from typing import Any

import click

from synthrender import limits
from synthrender.errors import SynthrenderError

LIBRARIES = ("huggingface_hub", "matplotlib", "onnxruntime", "onnxscript", "torch", "torchvision", "transformers")
_PATH = click.Path(path_type=Path, readable=False)
_device = click.option("--device", default="auto", metavar="|".join(limits.DEVICES))
_images = click.option("--images", type=_PATH, metavar="DIR", help="The photos, if not near their annotations.")
_limit = click.option("--limit", type=int, metavar="N", help="Use only the first N subjects of DATA.")
_category = click.option("--category", multiple=True, metavar="NAME", help="Use only this COCO category; repeatable.")


@click.command()
@click.argument("data", nargs=-1, required=True, type=_PATH)
@click.option("-o", "--output", type=_PATH, default="model.pt", metavar="MODEL", help="The model, and its checkpoint.")
@click.option("--model", metavar="|".join(limits.MODELS), help="[default: dino]")
@click.option("--val", type=_PATH, metavar="DATA", help="Score on this after each quarter of the training.")
@click.option("--from", "start_from", type=_PATH, metavar="MODEL", help="Fine-tune this model.")
@click.option("--mix", type=_PATH, metavar="DATA", help="Add this data too.")
@click.option("--fraction", type=float, help="The share of --mix to add.  [default: 1]")
@_limit
@_images
@_category
@click.option("--pair", "pairs", multiple=True, metavar="LEFT:RIGHT", help="Two landmarks that swap in a mirror.")
@click.option("--epochs", type=int, help="Passes over the data.  [default: the model's]")
@click.option("--minutes", type=float, help="Train for this long, in place of --epochs.")
@click.option("--lr", type=float, help="The peak learning rate.  [default: the model's; a quarter with --from]")
@click.option("--batch-size", type=int, help="[default: the model's]")
@click.option("--size", type=int, metavar="PX", help="The side of the network's input.  [default: the model's]")
@click.option("--width", type=int, help="Channels of the hourglass or the head.  [default: the model's]")
@click.option("--backbone", metavar="NAME|DIR", help="Pretrained weights for dino or maskrcnn.")
@click.option("--tune", type=int, metavar="BLOCKS", help="How many of dino's last blocks learn too.  [default: 4]")
@click.option("--augment/--no-augment", default=True)
@click.option("--seed", default=0)
@_device
@click.option("--workers", type=int, help="Processes that prepare batches.  [default: up to 8 with a GPU, else 0]")
@click.option("--overwrite", is_flag=True, help="Start again, replacing MODEL.")
def train(data: tuple[Path, ...], output: Path, **arguments: Any) -> None:
    """Train a landmark detector, or finish training one. DATA is shards, COCO keypoints or StanfordExtra JSON."""
    from synthrender.train.report import headline
    from synthrender.train.training import train

    result = train(data, output, **arguments)
    click.echo("{}: {epochs:.1f} epochs of {subjects} subjects in {seconds:.0f} s".format(output, **result))
    if result["val"]:
        click.echo(f"Validation: {headline(result['val'])}")


@click.command()
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--auc-range", default=0.1, help="The area under the PCK curve is taken from 0 to this.")
@click.option("--plot", "picture", type=_PATH, metavar="FILE", help="For the curve.  [default: MODEL.pck.png]")
@click.option("--boxes/--no-boxes", default=True, help="Crop by the labelled box, or search as predict does.")
@_limit
@_images
@_category
@_device
def evaluate(model: Path, data: Path, as_json: bool, picture: Path | None, **arguments: Any) -> None:
    """Print PCK@0.1, MPJPE and the area under the PCK curve, and plot the curve."""
    from synthrender.dataset.files import require_replaceable
    from synthrender.train import report
    from synthrender.train.evaluation import evaluate

    if picture:
        report.plot_type(picture := picture.expanduser())
        require_replaceable(picture)
    scores = evaluate(model, data, **arguments)
    click.echo(json.dumps(scores) if as_json else report.table(scores))
    try:
        report.plot(scores, path := picture or Path(f"{model.expanduser()}.pck.png"))
    except SynthrenderError as error:
        if picture:
            raise
        click.echo(f"Warning: the curve needs a --plot FILE, since {error}", err=True)
    else:
        click.echo(f"The curve is in {path}", err=True)


@click.command()
@click.argument("model", type=_PATH)
@click.argument("source", metavar="INPUT", type=_PATH)
@click.option("-o", "--output", type=_PATH, metavar="OUT", help="A folder.  [default: out/INPUT-landmarks]")
@click.option("--smooth/--no-smooth", default=True, help="Steady a video's landmarks.")
@click.option("--overlay/--no-overlay", default=True, help="Draw them on the pictures too.")
@click.option("--overwrite", is_flag=True, help="Replace earlier results in OUT.")
@_device
def predict(model: Path, source: Path, output: Path | None, **arguments: Any) -> None:
    """Find one subject's landmarks in a photo, in each photo of a folder, or through a video."""
    from synthrender.train.prediction import predict

    click.echo(predict(model, source, output or Path("out", f"{source.absolute().stem}-landmarks"), **arguments))


COMMANDS = (train, evaluate, predict)
