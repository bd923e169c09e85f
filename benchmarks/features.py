"""Times every feature through the command line and the Python API, start-up included.

python benchmarks/features.py
python benchmarks/features.py --only eevee --scale 20
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import h5py
import numpy as np

import synthrender
from synthrender import kit
from synthrender.dataset.info import describe
from synthrender.dataset.preview import preview
from synthrender.dataset.shard import ShardWriter
from synthrender.dataset.verify import verify
from synthrender.limits import FORMATS, LAYERS

_RIG_RECIPE = """
from synthrender import kit

MODEL = kit.load_model("model.glb", {"waist": "upper", "neck": "tip"}, height=1.2)

@kit.recipe(MODEL.options)
def rig(draw):
    subject = MODEL.subject(draw, fur_length=0.03)
    return kit.Scene([subject], kit.photographer(draw, subject.outline), kit.hdri("forest"), [kit.ground(draw)])
"""
_COPIED = 16
_IMAGES = {"cycles": {"draft": 40, "standard": 40, "high": 4}, "eevee": {"draft": 4, "standard": 4, "high": 2}}


def renders():
    """Each case's name, recipe, count and choices."""
    for recipe in ("sydog", "synhuman"):
        for engine, counts in _IMAGES.items():
            for quality, count in counts.items():
                yield f"{recipe}, {engine}, {quality}", recipe, count, {"engine": engine, "quality": quality}
        yield f"{recipe}, 1024 px", recipe, 4, {"size": 1024}
        yield f"{recipe}, all layers", recipe, 40, {"layers": ",".join(LAYERS)}
        yield f"{recipe}, video", recipe, 40, {"settings": {"frames": 40}}
        yield f"{recipe}, video with all layers", recipe, 40, {"settings": {"frames": 40}, "layers": ",".join(LAYERS)}
    yield "sydog, joints as landmarks", "sydog", 40, {"settings": {"landmarks": "built_in,joints"}}
    yield "sydog, four dogs", "sydog", 20, {"settings": {"dogs": 4}}
    yield "an imported rig", "rig.py", 40, {}
    yield "sydog, one worker on one thread", "sydog", 60, {"workers": 1}
    yield "sydog, one worker on all threads", "sydog", 60, {"workers": 1}
    yield "sydog, all workers", "sydog", 60, {}


def seconds(action):
    with tempfile.TemporaryDirectory(dir=".") as output:
        start = time.perf_counter()
        action(Path(output))
        return time.perf_counter() - start


def command(*arguments):
    """An action that runs the command, with OUT standing for a new folder."""

    def run(output):
        words = [str(each).replace("OUT", str(output)) for each in arguments]
        subprocess.run([sys.executable, "-m", "synthrender", *words], check=True, capture_output=True)

    return run


def rendering(recipe, count, choices):
    options = [f"--{name}={value}" for name, value in choices.items() if name != "settings"]
    options += [f"--set={name}={value}" for name, value in choices.get("settings", {}).items()]
    api = partial(synthrender.render, recipe, count=count, progress=False, **choices)
    return command("render", recipe, "-o", "OUT", "-n", count, *options), api


def first_image(recipe, _):
    with closing(synthrender.stream(recipe)) as samples:
        next(samples)


def copies(folder, count):
    """A large dataset, of a few samples over and over."""
    original = synthrender.render("sydog", "original", _COPIED, progress=False)
    manifest = replace(original.manifest, count=count)
    manifest.write(folder, replace=True)
    with h5py.File(next(original.folder.glob("*.h5"))) as shard:
        rows = [{name: column[row] for name, column in shard.items()} for row in range(_COPIED)]
    for start in range(0, count, manifest.shard_size):
        writer = ShardWriter(manifest, {})
        for index in range(start, min(start + manifest.shard_size, count)):
            writer.add(rows[index % _COPIED] | {"index": index})
        writer.save(folder)


def read_shuffled(folder, _):
    dataset = synthrender.open(folder)
    for index in np.random.default_rng(0).permutation(len(dataset)).tolist():
        sample = dataset[index]
        assert sample.image.size and sample.landmarks.size and sample.visibility.size


def on_dataset(folder, count):
    """Each case's name, how many samples it handles, and its two actions."""
    tiles = count // 10
    yield "read in random order", count, None, partial(read_shuffled, folder)
    yield "info", 1, command("info", folder), lambda _: describe(synthrender.open(folder))
    yield (
        "preview a tenth",
        tiles,
        command("preview", folder, "-n", tiles, "-o", "OUT/sheet.jpg"),
        lambda output: preview(synthrender.open(folder), output / "sheet.jpg", 0, tiles, 256, True),
    )
    yield "verify", count, command("verify", folder), lambda _: verify(folder)
    yield "bodies", count, command("bodies", folder, "-o", "OUT/bodies.json"), None
    yield (
        "mesh",
        1,
        command("mesh", folder, 0, "-o", "OUT/dog.glb"),
        lambda output: kit.save_mesh(kit.build(synthrender.open(folder)[0].bodies[0]), output / "dog.glb"),
    )
    for name in FORMATS:
        api = partial(synthrender.export, folder, format=name)
        yield f"export {name}", count, command("export", folder, "--format", name, "-o", "OUT"), api


def show(name, count, *actions):
    times = [action and seconds(action) for action in actions]
    rate = f"{count / next(filter(None, times)):,.2f}" if count > 1 else ""
    click.echo(
        f"| {name} | {count if count > 1 else ''} | {' | '.join(f'{t:.2f}' if t else '' for t in times)} | {rate} |"
    )


@click.command(context_settings={"show_default": True})
@click.option("--only", default="", metavar="PATTERN", help="The cases whose names match this regular expression.")
@click.option("--scale", default=1, help="Multiplies the number of images rendered.")
@click.option("--samples", default=300, help="The smaller dataset; the other is ten times as large.")
def main(only, scale, samples):
    wanted, model_maker = re.compile(only).search, Path(__file__).absolute().parent.parent / "tests/make_model.py"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        subprocess.run([sys.executable, model_maker, scratch], check=True, capture_output=True)
        Path("rig.py").write_text(_RIG_RECIPE)
        click.echo("| Case | Images | Command, s | API, s | Images a second |\n|---|---|---|---|---|")
        if wanted("--help"):
            show("--help", 1, command("--help"), None)
        for recipe in ("sydog", "synhuman"):
            if wanted(name := f"{recipe}, rest shape"):
                show(name, 1, command("rest", recipe, "-o", "OUT/rest.png"), None)
            if wanted(name := f"{recipe}, first image"):
                show(name, 1, rendering(recipe, 1, {})[0], partial(first_image, recipe))
        for name, recipe, count, choices in renders():
            if wanted(name):
                with patch.dict(os.environ, {"LOKY_MAX_CPU_COUNT": "1"} if "one thread" in name else {}):
                    show(name, count * scale, *rendering(recipe, count * scale, choices))
        for size in (samples, 10 * samples):
            folder = Path(f"set{size}")
            for name, *case in on_dataset(folder, size):
                if wanted(name):
                    if not folder.exists():
                        copies(folder, size)
                    show(f"{name}, of {size}", *case)


if __name__ == "__main__":
    main()
