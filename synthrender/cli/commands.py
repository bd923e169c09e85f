"""The commands. Each command imports what it needs, so that help comes at once."""

from pathlib import Path
from typing import Any

import click

from synthrender import __version__, limits
from synthrender.cli import detectors, meshes, rest
from synthrender.cli.settings import named_values
from synthrender.errors import SynthrenderError
from synthrender.quality import QUALITIES

PATH = click.Path(path_type=Path, readable=False)


def _choices(names: Any) -> str:
    return "|".join(names)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def commands() -> None:
    """Render labelled training images with Blender."""


@commands.command()
@click.argument("recipe")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The dataset's folder.  [default: out/RECIPE]")
@click.option("-n", "--count", type=int, help=f"Samples, up to {limits.MAX_COUNT:,}.  [default: the whole split]")
@click.option("--seed", default=0)
@click.option("--split", default="train", metavar=_choices(limits.SPLITS))
@click.option("--size", type=int, metavar="PX", help=f"The longer side, {limits.MIN_SIZE} to {limits.MAX_SIZE}.")
@click.option("--engine", default="auto", metavar=_choices(limits.ENGINES))
@click.option("--quality", default="standard", metavar=_choices(QUALITIES))
@click.option("--device", default="auto", metavar=_choices(limits.DEVICES))
@click.option("--workers", type=int, help="Blender processes.  [default: one per core]")
@click.option("--shard-size", type=int, help="Samples per file.  [default: 128 at 256 px]")
@click.option("--layers", default="", metavar=",".join(limits.LAYERS), help="Further labels to store.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="See `synthrender options RECIPE`.")
@click.option("--part", default="0/1", metavar="I/N", help="Render only part I, counted from 0, of N.")
@click.option("--ray", metavar="ADDRESS", help="Render on this Ray cluster.")
@click.option("--repair", is_flag=True, help="Check every stored byte, and replace faulty shards.")
@click.option(
    "--timeout", type=click.FloatRange(0, 1e6, min_open=True), metavar="SECONDS", help="When a sample has hung."
)
def render(recipe: str, output: Path | None, settings: tuple[str, ...], **arguments: Any) -> None:
    """Render a dataset, or finish one. RECIPE is sydog, synhuman or a Python file."""
    from synthrender.jobs.render import render

    pairs = named_values(settings)
    dataset = render(recipe, output or Path("out", Path(recipe).stem), settings=pairs, **arguments)
    click.echo(f"{dataset.folder}: {len(dataset)} of {dataset.manifest.count} samples, by {dataset.manifest.engine}")


@commands.command()
@click.argument("recipe")
def options(recipe: str) -> None:
    """List every --set name, its default and its meaning."""
    from synthrender.sampling.listing import list_options
    from synthrender.sampling.loading import load

    click.echo(list_options(load(recipe)))


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
def info(folder: Path) -> None:
    """Show counts, settings, and the coverage of shapes, poses and views."""
    from synthrender.dataset.info import describe
    from synthrender.dataset.reader import open_dataset

    click.echo(describe(open_dataset(folder)))


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "-o", "--output", type=PATH, default="sheet.png", help="A .png or .jpg sheet, or a .gif, .webp or .mp4 clip."
)
@click.option("-n", "--count", type=click.IntRange(1, 10_000), help="Samples to show.  [default: 24, or the clip]")
@click.option("--start", type=click.IntRange(0), default=0, help="The first sample to show.")
@click.option("--tile", "side", type=click.IntRange(16, 4096), default=256, help="Each picture's size in pixels.")
@click.option("--layer", metavar=_choices(limits.LAYERS), help="Show this layer in place of the pictures.")
@click.option("--labels/--no-labels", default=None, help="Draw the landmarks.  [default: unless a layer is shown]")
def preview(folder: Path, output: Path, **arguments: Any) -> None:
    """Draw a contact sheet: left landmarks orange, right ones blue, hidden ones hollow."""
    from synthrender.dataset.preview import preview
    from synthrender.dataset.reader import open_dataset

    preview(open_dataset(folder), output, **arguments)
    click.echo(output)


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
def verify(folder: Path) -> None:
    """Exit with 0 only if every sample is there and intact."""
    from synthrender.dataset.verify import verify

    click.echo(verify(folder))


@commands.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=PATH)
@click.option("--format", default="coco", metavar=_choices([*limits.FORMATS, "onnx"]))
@click.option("--skeleton", metavar="stanfordextra|ap10k|animalpose", help="Give dogs another set's landmarks.")
@click.option("--pair", "pairs", multiple=True, metavar="LEFT:RIGHT", help="Two landmarks that swap in a mirror.")
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT")
@click.option("--overwrite", is_flag=True, help="Replace an earlier export in OUT, but none of your own files.")
def export(folders: tuple[Path, ...], output: Path, **arguments: Any) -> None:
    """Write datasets in another tool's format, or a trained model as ONNX."""
    if arguments["format"].lower() == "onnx" or (folders[0].is_file() and output.suffix.lower() == ".onnx"):
        if len(folders) > 1 or arguments["skeleton"] or arguments["pairs"]:
            raise SynthrenderError("the format onnx takes one model, and no skeleton or pair")
        from synthrender.train import export_onnx

        export_onnx(folders[0], output, arguments["overwrite"])
    else:
        from synthrender.dataset.export import export

        export(folders, output, **arguments)
    click.echo(output)


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("index", type=int)
@click.option("-o", "--output", type=PATH, default="scene.blend")
@click.option("--recipe", metavar="FILE", help="The recipe, if it is your own.")
def blend(folder: Path, index: int, output: Path, recipe: str | None) -> None:
    """Save one sample's scene, to open in Blender."""
    from synthrender.jobs.blend import save_blend

    save_blend(folder, index, output, recipe)
    click.echo(output)


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("indices", metavar="[INDEX]...", nargs=-1, type=int)
@click.option("-o", "--output", type=PATH, default="bodies.json")
def bodies(folder: Path, indices: tuple[int, ...], output: Path) -> None:
    """Write the bodies of all samples, or of some, as JSON for `--set bodies=FILE`."""
    from synthrender.dataset.body_list import write_bodies
    from synthrender.dataset.reader import open_dataset

    click.echo(f"{output}: {write_bodies(open_dataset(folder), indices, output)} bodies")


@commands.command()
def doctor() -> None:
    """Show Blender's version, devices and engines, and what is missing."""
    from synthrender.jobs.hardware import doctor

    report, problem = doctor()
    click.echo(report)
    if problem:
        raise problem


for command in detectors.COMMANDS:
    commands.add_command(command)
commands.add_command(meshes.mesh)
commands.add_command(rest.rest)
