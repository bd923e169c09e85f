"""Times `synthrender render` on the CPU against a plain bpy loop and BlenderProc, at the same picture quality.

python benchmarks/speed.py sydog synhuman --blenderproc CHECKOUT --python VENV/bin/python
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

HERE = Path(__file__).absolute().parent


def rival(python, environment, **request):
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        command = [python, HERE / "baseline.py", result, json.dumps(request)]
        run = subprocess.run(command, env=os.environ | environment | {"TMPDIR": folder}, capture_output=True, text=True)
        if run.returncode:
            raise click.ClickException(run.stderr)
        return json.loads(result.read_text())


def show(name, result, rate):
    tried = ", ".join(f"{samples}: {psnr:.1f} dB" for samples, psnr in result["tried"].items())
    click.echo(f"  {name}, Blender {result['blender']}: {result['rate']:.3f} images/s (samples {tried})")
    click.echo(f"    synthrender is {rate / result['rate']:.1f} times as fast")


@click.command(context_settings={"show_default": True})
@click.argument("recipes", nargs=-1, required=True)
@click.option("-n", "count", default=300, help="Images for synthrender, whose start-up is timed too.")
@click.option("--timed", default=20, help="How many of them the rivals render, evenly spaced.")
@click.option("--compared", default=4, help="Scenes whose PSNR is measured.")
@click.option("--quality", default="standard")
@click.option("--seed", default=11)
@click.option("--blenderproc", type=click.Path(exists=True, resolve_path=True), help="A checkout of its main branch.")
@click.option("--python", default=sys.executable, help="A Python 3.11 with synthrender and BlenderProc's needs.")
def main(recipes, blenderproc, python, **request):
    for recipe in recipes:
        with tempfile.TemporaryDirectory() as folder:
            render = ["-m", "synthrender", "render", recipe, "-o", folder, "-n", request["count"], "--device", "cpu"]
            render += ["--seed", request["seed"], "--quality", request["quality"]]
            start = time.perf_counter()
            subprocess.run([sys.executable, *map(str, render)], check=True)
            rate = request["count"] / (time.perf_counter() - start)
        plain = rival(sys.executable, {}, rival="plain", recipe=recipe, **request)
        click.echo(f"{recipe}\n  synthrender: {rate:.2f} images/s at {plain['target']:.1f} dB")
        show("plain loop", plain, rate)
        if blenderproc:
            environment = {"USE_EXTERNAL_BPY_MODULE": "1", "PYTHONPATH": blenderproc}
            result = rival(python, environment, rival="blenderproc", recipe=recipe, target=plain["target"], **request)
            show("BlenderProc", result, rate)


if __name__ == "__main__":
    main()
