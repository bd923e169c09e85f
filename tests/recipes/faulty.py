"""A quick scene that crashes, hangs or raises at one sample, as the environment says."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from synthrender import kit


@kit.recipe(kit.DOG_OPTIONS, size=24)
def faulty(draw):
    fault = os.environ.get("FAULT") if draw.index == 3 else None
    if fault == "crash once" and not Path(os.environ["FLAG"]).exists():
        Path(os.environ["FLAG"]).touch()
        fault = "crash"
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if fault == "hang":
        time.sleep(3600)
    if fault == "raise":
        raise ValueError("no such luck")
    draw.subject().fix(fur=0)
    dog = kit.dog(draw)
    return kit.Scene([dog], kit.Camera.framing(dog.outline, 60, 20, size=draw.size), kit.Sky(np.ones((2, 4, 3))))
