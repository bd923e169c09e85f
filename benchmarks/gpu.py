"""Times whole commands on the GPU: dogs with Eevee, and path-traced torsos.

python benchmarks/gpu.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click


def seconds(recipe, engine, count, folder):
    render = ["render", recipe, "-o", folder, "-n", count, "--engine", engine, "--device", "gpu", "--seed", 4]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "synthrender", *map(str, render)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


@click.command(context_settings={"show_default": True})
@click.option("--dogs", default=10_000)
@click.option("--torsos", default=2000)
@click.option("--keep", type=Path, help="A new folder for the datasets, which are otherwise deleted.")
def main(dogs, torsos, keep):
    with tempfile.TemporaryDirectory() as scratch:
        for recipe, engine, count in (("sydog", "eevee", dogs), ("synhuman", "cycles", torsos)):
            if count:
                # A machine's first run compiles shaders or kernels, which the driver then keeps.
                first = seconds(recipe, engine, 16, Path(scratch, "first", recipe))
                whole = seconds(recipe, engine, count, Path(keep or scratch, recipe))
                click.echo(
                    f"{recipe}, {engine}: {count / whole:.1f} images/s over {count}; 16 before them took {first:.0f} s"
                )


if __name__ == "__main__":
    main()
