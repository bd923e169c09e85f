"""A generator's samples change only with its revision."""

import json

import pytest
from golden_samples import RENDERED, made, pin

from synthrender.revisions import REVISIONS


def leaves(value):
    if isinstance(value, list | dict):
        return [leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)]
    return [value]


@pytest.mark.parametrize("generator", REVISIONS)
def test_a_generator_makes_its_golden_samples(generator):
    advice = f"if this change is meant, raise the revision of {generator!r} and run tests/golden_samples.py"
    tolerance = 4e-3 if generator in RENDERED else 2e-4
    for now, then in zip(made(generator), json.loads(pin(generator).read_text()), strict=True):
        assert leaves(now) == pytest.approx(leaves(then), abs=tolerance), advice
