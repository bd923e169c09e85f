"""Unpack the HDRIs of npm's @pmndrs/assets 1.7.0 into assets/skies.

npm pack @pmndrs/assets@1.7.0 && python assets/bake_skies.py pmndrs-assets-1.7.0.tgz

Their lossy compression leaves a few negative pixels. The loader clamps those, as it does in any HDRI.
"""

import base64
import sys
import tarfile
from pathlib import Path


def bake(package: str) -> None:
    folder = Path(__file__).parent / "skies"
    folder.mkdir(exist_ok=True)
    with tarfile.open(package) as archive:
        for member in archive:
            if member.name.endswith(".exr.js") and "/hdri/" in member.name and (file := archive.extractfile(member)):
                encoded = file.read().split(b"base64,")[1].split(b"'")[0]
                (folder / Path(member.name).stem).write_bytes(base64.b64decode(encoded))


if __name__ == "__main__":
    bake(sys.argv[1])
