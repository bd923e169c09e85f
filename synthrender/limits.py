"""What a job may ask for."""

SPLITS = ("train", "val", "test")
ENGINES = ("auto", "cycles", "eevee")
DEVICES = ("auto", "cpu", "gpu")
FORMATS = ("coco", "yolo", "sleap", "deeplabcut")
MODELS = ("dino", "hourglass2", "hourglass8", "arsynth", "maskrcnn")
LAYERS = {
    "mask": "mask",
    "depth": "depth",
    "normal": "normal",
    "joints": "joints_3d",
    "parts": "parts",
    "surface": "surface",
    "flow": "flow",
    "vertices": "vertices",
}
"""Each with its dataset in a shard."""
PIXEL_BYTES = {"mask": 1, "depth": 4, "normal": 12, "parts": 1, "surface": 12, "flow": 8}
"""Of the layers that are pictures."""

MAX_COUNT = 100_000_000
MAX_SEED = 2**63 - 1
MIN_SIZE, MAX_SIZE = 16, 4096
MAX_WORKERS = 512
MAX_PARTS = 1_000_000
MAX_SUBJECTS = 16
MAX_LIGHTS = {"sun": 2, "lamp": 12}
MAX_FRAMES = 3000
MAX_SHARD_BYTES = 2 << 30
"""A shard is put together in memory, so that it reaches the disk whole or not at all."""
