"""A tracker's speed, error and jitter on rendered clips, with and without smoothing.

synthrender render synhuman -o out/clips --split val -n 240 --set frames=60 --set fps=30
python benchmarks/tracking.py compact.onnx out/clips
"""

import time
from itertools import groupby

import click
import numpy as np
from PIL import Image

import synthrender
from synthrender.train import Tracker
from synthrender.train.detector import load_detector
from synthrender.train.examples import State
from synthrender.train.sources import read_examples


@click.command()
@click.argument("model")
@click.argument("clips")
@click.option("--enlarge", default=1, help="Scale the frames up, as a larger video would be.")
def main(model, clips, enlarge):
    detector, dataset = load_detector(model, "cpu"), synthrender.open(clips)
    examples, fps = read_examples(clips).matched(detector.names), dataset.manifest.settings["fps"]
    size = tuple(enlarge * side for side in dataset.manifest.size)
    for smooth in (False, True):
        seconds, errors, jumps = 0, [], []
        for _, rows in groupby(range(len(examples)), lambda row: dataset[int(examples.pictures[row])].clip):
            clip, tracker = examples.subset(list(rows)), Tracker(detector, smooth)
            frames = [np.asarray(clip.picture(row).resize(size, Image.Resampling.BICUBIC)) for row in range(len(clip))]
            start = time.perf_counter()
            track = np.array([tracker(frame, number / fps)[0] for number, frame in enumerate(frames)]) / enlarge
            seconds += time.perf_counter() - start
            misses, scored = track - clip.points, clip.states >= State.CLOTHED
            errors.append(np.linalg.norm(misses, axis=2)[scored])
            # Jitter is how far the error moves from one frame to the next, so true motion does not count.
            jumps.append(np.linalg.norm(np.diff(misses, axis=0), axis=2)[scored[1:] & scored[:-1]])
        error, jitter = np.concatenate(errors).mean(), np.concatenate(jumps).mean()
        rate = f"{len(examples) / seconds:.0f} frames/s at {size[0]}x{size[1]}"
        click.echo(f"{'smoothed' if smooth else 'raw':<8} {rate}, mean error {error:.2f} px, jitter {jitter:.2f} px")


if __name__ == "__main__":
    main()
