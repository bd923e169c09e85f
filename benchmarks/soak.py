"""Does one worker's memory, or its time for an image, grow over a long run?

python benchmarks/soak.py sydog -n 2000
"""

import click
import numpy as np
import psutil

from synthrender.blender.process.worker import Worker
from synthrender.jobs.job import Job
from synthrender.jobs.tasks import JobTasks


def soak(job, count):
    """For each image, the worker's resident megabytes after it and the CPU seconds that it took."""
    with Worker(tasks=JobTasks) as worker:
        worker.call("load", job)
        worker.call("open_stage", "cycles", 1, None)
        process = max(psutil.Process().children(), key=psutil.Process.create_time)
        rows = []
        for index in range(count):
            before = sum(process.cpu_times()[:2])
            worker.call("sample", index)
            rows.append((process.memory_info().rss / 1e6, sum(process.cpu_times()[:2]) - before))
    return np.array(rows).T


def report(megabytes, seconds):
    for tenth in np.array_split(np.arange(len(seconds)), 10):
        click.echo(
            f"{tenth[0]:5}-{tenth[-1]:<5} at most {megabytes[tenth].max():5.0f} MB, {seconds[tenth].mean():.3f} s each"
        )


@click.command()
@click.argument("recipe")
@click.option("-n", "count", default=2000)
@click.option("--size", default=256)
def main(recipe, count, size):
    report(*soak(Job.checked(recipe, size=size), count))


if __name__ == "__main__":
    main()
