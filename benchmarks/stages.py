"""Where the time of one image goes, in milliseconds of one core.

python benchmarks/stages.py sydog synhuman
python benchmarks/stages.py sydog synhuman --layers parts,surface,flow,vertices --frames 10
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

_WARM_UP = 100


def measure(recipe, count, layers, frames):
    from synthrender.dataset.manifest import Manifest
    from synthrender.dataset.shard import ShardWriter
    from synthrender.jobs import studio as making
    from synthrender.jobs.job import Job

    spent = Counter()

    def clocked(owner, function, stage):
        original = getattr(owner, function)

        def timed(*arguments, **keywords):
            start = time.process_time()
            before = spent.total()
            result = original(*arguments, **keywords)
            # Less the stages within it.
            spent[stage] += time.process_time() - start - (spent.total() - before)
            return result

        setattr(owner, function, timed)

    job = Job.checked(recipe, {"frames": frames}, seed=11, layers=layers)
    studio = making.Studio(job)
    studio.open_stage("cycles", 1, None)
    # Textures are made once for each worker, which belongs to its start.
    for clip in range(count, count + _WARM_UP):
        job.recipe.scene(job.draw(clip * frames))
    studio.sample(count)
    manifest = Manifest(**job.identity(), **studio.skeleton(), engine="cycles", count=count, shard_size=count)
    writer = ShardWriter(manifest, {})
    clocked(studio, "sample", "drawing the scene")
    clocked(studio.stage, "show", "handing it to Blender")
    clocked(studio.stage, "render", "Cycles")
    clocked(making, "develop", "the camera's faults")
    clocked(studio, "_next_frame", "the next frame")
    clocked(making, "annotate", "labels")
    clocked(writer, "add", "the shard")
    clocked(writer, "save", "the shard")
    for index in range(count):
        writer.add(studio.sample(index))
    with tempfile.TemporaryDirectory() as folder:
        writer.save(Path(folder))
    spent["in all"] = spent.total()
    return ", ".join(f"{stage} {1000 * seconds / count:.1f}" for stage, seconds in spent.items())


@click.command()
@click.argument("recipes", nargs=-1, required=True)
@click.option("-n", "count", default=50)
@click.option("--layers", default="")
@click.option("--frames", default=1)
@click.option("--here", is_flag=True, hidden=True)
def main(recipes, count, layers, frames, here):
    if here:
        click.echo(f"{recipes[0]}: {measure(recipes[0], count, layers, frames)}", err=True)
        os._exit(0)
    for recipe in recipes:
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        own = [sys.executable, __file__, recipe, f"-n{count}", f"--layers={layers}", f"--frames={frames}", "--here"]
        subprocess.run(own, env=one_thread, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main()
