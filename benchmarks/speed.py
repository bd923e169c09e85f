"""Times `synthrender render` against a plain bpy loop of the same picture quality, in one run.

python benchmarks/speed.py sydog synhuman
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click


@click.command()
@click.argument("recipes", nargs=-1, required=True)
@click.option("-n", "count", default=200, help="Images for synthrender, whose start-up is timed too.")
@click.option("--timed", default=20, help="Images for the plain loop, whose start-up is not.")
@click.option("--compared", default=5, help="Scenes whose PSNR is measured.")
@click.option("--seed", default=11)
def main(recipes, count, timed, compared, seed):
    for recipe in recipes:
        with tempfile.TemporaryDirectory() as folder:
            render = ["-m", "synthrender", "render", recipe, "-o", f"{folder}/set", "-n", count, "--seed", seed]
            start = time.perf_counter()
            subprocess.run([sys.executable, *map(str, render), "--device", "cpu"], check=True, capture_output=True)
            rate = count / (time.perf_counter() - start)
            result = Path(folder, "baseline.json")
            baseline = [Path(__file__).with_name("baseline.py"), result, recipe, seed, compared, timed]
            subprocess.run([sys.executable, *map(str, baseline)], check=True, stdout=subprocess.DEVNULL)
            plain = json.loads(result.read_text())
        tried = ", ".join(f"{samples}: {psnr:.1f} dB" for samples, psnr in plain["tried"].items())
        click.echo(f"{recipe}, Blender {plain['blender']}")
        click.echo(f"  synthrender  {rate:.2f} images/s at {plain['psnr']:.1f} dB")
        click.echo(f"  plain loop   {plain['rate']:.2f} images/s at {plain['samples']} samples ({tried})")
        click.echo(f"  ratio        {rate / plain['rate']:.1f}")


if __name__ == "__main__":
    main()
