"""The built wheel, away from the checkout."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, assert_refused


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs Python with the wheel's package in place of the checkout's."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder / "site", ROOT], check=True
    )
    (folder / "home").mkdir(mode=0o500)
    environment = {**os.environ, "PYTHONPATH": str(folder / "site"), "HOME": str(folder / "home" / "absent")}

    def python(code):
        check = f"import synthrender; assert synthrender.__file__.startswith({str(folder)!r})\n"
        return subprocess.run(
            [sys.executable, "-c", check + code], cwd=folder, env=environment, capture_output=True, text=True
        )

    return python


@pytest.mark.parametrize("recipe", ["sydog", "synhuman"])
def test_the_wheel_renders_from_any_folder(installed, recipe):
    result = installed(f"print(synthrender.render({recipe!r}, {recipe!r}, 1, size=32)[0].image.std() > 5)")
    assert result.stdout == "True\n", result.stderr


def test_without_bpy_datasets_open_and_render_says_what_to_do(installed, dogs):
    # This is how Python marks a module that is not installed.
    without = "import sys; sys.modules['bpy'] = None\nfrom synthrender.cli import main\n"
    assert installed(without + f"print(len(synthrender.open({str(dogs)!r})))").stdout == "10\n"
    assert_refused(
        installed(without + "sys.argv[1:] = ['render', 'sydog', '-o', 'none']; main()"), "Python 3.11 or 3.13"
    )
