"""Scores as a table and as a plot."""

import io
from pathlib import Path
from typing import Any

from synthrender.dataset.files import publish_own
from synthrender.errors import unknown

_PLOTS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def headline(scores: dict[str, Any]) -> str:
    auc = f"AUC {scores['auc']:.3f} (0 to {scores['auc_range'][1]:g})"
    return f"PCK@{scores['pck_threshold']:g} {scores['pck']:.1f}%, MPJPE {scores['mpjpe']:.2f}%, {auc}"


def table(scores: dict[str, Any]) -> str:
    apart = {f"all {name}": scores[name] for name in ("visible", "clothed") if "clothed" in scores and name in scores}
    rows = [*scores["landmarks"].items(), *apart.items(), ("all", scores)]
    width = max(len(name) for name, _ in rows)
    lines = [f"{'':<{width}}    PCK  MPJPE    AUC   points"]
    lines += ["{:<{}} {pck:6.1f} {mpjpe:6.2f} {auc:6.3f} {points:8}".format(name, width, **row) for name, row in rows]
    known = f" ({scores['trained_on']} of them trained on)" if scores.get("trained_on") else ""
    return "\n".join([*lines, "", f"{headline(scores)}; {scores['subjects']} subjects{known}, errors by box diagonal"])


def plot_type(path: Path) -> str:
    if path.suffix.lower() not in _PLOTS:
        raise unknown("plot type", path.suffix, _PLOTS)
    return path.suffix.lower()[1:]


def plot(scores: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(scores["curve"]["thresholds"], scores["curve"]["pck"], clip_on=False)
    axes.set(xlim=scores["auc_range"], ylim=(0, 100), title=headline(scores))
    axes.set(xlabel="threshold, as a share of the box diagonal", ylabel="landmarks within it (%)")
    axes.grid(alpha=0.3)
    figure.savefig(file := io.BytesIO(), format=plot_type(path), dpi=130)
    publish_own(path, file.getbuffer())
