"""CPU time of random reads and every export, on copies of a few rendered samples.

python benchmarks/reading.py 1000 10000
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import h5py
import numpy as np

import synthrender
from synthrender.dataset.shard import ShardWriter
from synthrender.limits import FORMATS

_RENDERED, _READS = 16, 5000


def copies(original, folder, count):
    manifest = replace(original.manifest, count=count)
    manifest.write(folder, replace=True)
    with h5py.File(next(original.folder.glob("*.h5"))) as shard:
        rows = [{name: column[row] for name, column in shard.items()} for row in range(_RENDERED)]
    for start in range(0, count, manifest.shard_size):
        writer = ShardWriter(manifest, {})
        for index in range(start, min(start + manifest.shard_size, count)):
            writer.add(rows[index % _RENDERED] | {"index": index})
        writer.save(folder)


def rate(read, count):
    start = time.process_time()
    for index in np.random.default_rng(0).integers(count, size=_READS).tolist():
        read(index)
    return f"{_READS / (time.process_time() - start):.0f} a second"


def command(*arguments):
    process = subprocess.Popen([sys.executable, "-m", "synthrender", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s"


def measure(original, folder, count):
    copies(original, folder / "set", count)
    dataset, size = synthrender.open(folder / "set"), original.manifest.shard_size
    raw = [h5py.File(path, locking=False)["images"] for path in sorted(dataset.folder.glob("*.h5"))]
    yield "images by raw h5py", rate(lambda index: raw[index // size][index % size], count)
    yield "images", rate(lambda index: dataset[index].image, count)
    yield "with labels", rate(lambda index: ((s := dataset[index]).image, s.landmarks, s.visibility), count)
    yield "verify", command("verify", folder / "set")
    for name in FORMATS:
        with tempfile.TemporaryDirectory() as output:
            yield name, command("export", folder / "set", "--format", name, "-o", output)


@click.command()
@click.argument("counts", nargs=-1, type=int, required=True)
def main(counts):
    with tempfile.TemporaryDirectory() as rendered:
        original = synthrender.render("sydog", rendered, _RENDERED, progress=False)
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                for name, figure in measure(original, Path(folder), count):
                    click.echo(f"{count:>7} {name:<20} {figure}")


if __name__ == "__main__":
    main()
