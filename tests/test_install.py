"""The built wheel, away from the checkout."""

import os
import subprocess
import sys
import tomllib

import pytest
from helpers import ROOT, assert_refused
from packaging.requirements import Requirement

from synthrender.blender.process.worker import how_to_get_blender

BOTH = {"3.11": "==4.5.*", "3.13": "==5.2.*"}
WHEELS = {
    ("linux", "x86_64"): BOTH,
    ("darwin", "arm64"): BOTH,
    ("win32", "AMD64"): BOTH,
    ("win32", "ARM64"): BOTH,
    ("darwin", "x86_64"): {"3.11": "==4.5.*"},
    ("linux", "aarch64"): {},
    ("linux", "armv7l"): {},
    ("linux", "ppc64le"): {},
    ("linux", "i686"): {},
    ("win32", "x86"): {},
    ("freebsd14", "amd64"): {},
}
"""The wheels of bpy on PyPI."""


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


@pytest.mark.parametrize(("system", "machine"), WHEELS)
def test_bpy_is_required_and_advised_exactly_where_it_has_a_wheel(system, machine):
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    blenders, wheels = [each for each in listed if each.name == "bpy"], WHEELS[system, machine]
    for python in ("3.11", "3.12", "3.13", "3.14"):
        environment = {"sys_platform": system, "platform_machine": machine, "python_version": python}
        required = [str(each.specifier) for each in blenders if each.marker.evaluate(environment)]
        assert required == ([wheels[python]] if python in wheels else [])
        advice = how_to_get_blender(system, machine, python)
        assert [each for each in BOTH if each in advice] == list(wheels) and "blender -b -P" in advice
        assert ("again" in advice) == (python in wheels)
