"""The metrics, on cases worked out by hand."""

import numpy as np
import pytest

from synthrender.train.examples import State
from synthrender.train.metrics import relative_errors, scores, summarise
from synthrender.train.report import table

V, C, H = State.VISIBLE, State.CLOTHED, State.HIDDEN


@pytest.fixture
def errors():
    """Boxes of 60×80 and 120×160 have diagonals of 100 and 200."""
    misses = np.array([[[0, 0], [3, 4], [12, 16]], [[0, 4], [18, 24], [900, 0]]])
    return relative_errors(50.0 + misses, np.full((2, 3, 2), 50), np.array([[7, 9, 60, 80], [0, 0, 120, 160]]))


def test_errors_are_shares_of_each_subjects_diagonal(errors):
    np.testing.assert_allclose(errors, [[0, 0.05, 0.2], [0.02, 0.15, 4.5]])


def test_hidden_points_are_left_out_and_clothed_ones_are_also_told_apart(errors):
    result = summarise(errors, np.array([[V, C, V], [V, C, H]]), ["a", "b", "c"], 0.1)
    # Three of five are within 0.1; the mean is 0.42 / 5; the areas are 1, 0.5, 0, 0.8 and 0.
    assert [result[name] for name in ("pck", "mpjpe", "auc", "points")] == pytest.approx([60, 8.4, 0.46, 5])
    assert result["clothed"] == pytest.approx({"pck": 50, "mpjpe": 10, "auc": 0.25, "points": 2})
    assert result["visible"] == pytest.approx({"pck": 200 / 3, "mpjpe": 22 / 3, "auc": 0.6, "points": 3})
    assert result["landmarks"]["a"] == pytest.approx({"pck": 100, "mpjpe": 1, "auc": 0.9, "points": 2})
    assert result["landmarks"]["c"]["points"] == 1
    assert np.interp([0.01, 0.03, 0.1], *result["curve"].values()) == pytest.approx([20, 40, 60])
    assert "PCK@0.1 60.0%, MPJPE 8.40%, AUC 0.460 (0 to 0.1)" in table(result)


def test_the_area_is_that_under_the_curve():
    assert scores(np.array([0, 0.05, 0.2, 0.02, 0.15]), 0.5)["auc"] == pytest.approx((1 + 0.9 + 0.6 + 0.96 + 0.7) / 5)
    errors = np.random.default_rng(0).gamma(2, 0.03, 500)
    curve = [(errors <= threshold).mean() for threshold in np.linspace(0, 0.1, 2001)]
    assert scores(errors, 0.1)["auc"] == pytest.approx(np.mean(curve), abs=1e-3)
