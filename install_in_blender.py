"""Gives a Blender executable's own Python this package and its dependencies. Run it again after an update.

blender -b -P install_in_blender.py
"""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parent


def install():
    if bpy.app.version < (4, 5):
        sys.exit(f"Error: Blender {bpy.app.version_string} is too old; use 4.5 or 5.2")
    # Blender searches this folder, and it needs no administrator's rights.
    target = bpy.utils.user_resource("SCRIPTS", path="modules", create=True)
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = [requirement for requirement in wanted if not requirement.startswith("bpy")]
    own_numpy = subprocess.run(
        [sys.executable, "-I", "-c", "import numpy; print(numpy.__version__)"], capture_output=True, text=True
    )
    if own_numpy.returncode == 0:
        # The other packages must suit the NumPy that Blender was built with.
        wanted.append(f"numpy=={own_numpy.stdout.strip()}")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", target]
    for arguments in (wanted, ["--no-deps", str(ROOT)]):
        if subprocess.run([*pip, *arguments]).returncode:
            sys.exit(f"Error: pip failed for {sys.executable}; on Debian, install python3-pip first")
    print(f"Installed synthrender in {target}")


if __name__ == "__main__":
    install()
