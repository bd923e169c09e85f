"""A dataset stored by release 0.1.0. Every later release must read it whole; never regenerate it."""

import hashlib

from helpers import ROOT, run

import synthrender

STORED = ROOT / "tests/data/format1"
FIELDS = ("image", "landmarks", "landmarks_3d", "visibility", "occluder", "bbox", "intrinsics", "extrinsics")
FIELDS += ("subject_id", "joints_3d", "mask", "depth", "normal")


def test_every_field_reads_as_it_was_stored():
    dataset = synthrender.open(STORED)
    content = b"".join(getattr(sample, name).tobytes() for sample in dataset for name in FIELDS)
    assert hashlib.sha256(content).hexdigest()[:16] == "f7d4db0f9e098513"
    assert [(sample.index, sample.clip, sample.frame, sample.view) for sample in dataset] == [
        (i, i, 0, 0) for i in range(3)
    ]
    assert dataset[2].params["subjects"][0]["breed"] == "beagle" and dataset.landmark_names[24] == "mid_back"


def test_every_command_takes_it(tmp_path):
    for arguments in (["verify"], ["info"], ["preview", "-o", tmp_path / "a.png"], ["export", "-o", tmp_path / "coco"]):
        assert run(arguments[0], STORED, *arguments[1:]).returncode == 0
