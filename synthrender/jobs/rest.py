"""Draws the rest shape of a recipe's subject or of a model file, and lists where its landmarks lie."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from synthrender.checks import between, canonical
from synthrender.dataset.atlas.sheet import Atlas, Marks
from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.sheets import encoded
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.rig import Rig
from synthrender.geometry.ties import Tie, bone_shares
from synthrender.geometry.vectors import Array
from synthrender.jobs.models import MODEL_SUFFIXES, open_model
from synthrender.sampling.loading import load
from synthrender.sampling.own_landmarks import OWN_LANDMARKS
from synthrender.sampling.recipe import SEARCHED_CLIPS
from synthrender.scene.landmarks import Landmarks, as_spot
from synthrender.scene.marking import allowed_tie, marking

_PICTURES = (".png", ".jpg", ".jpeg")
_USUAL_SPAN = 0.2
"""As a share of the shape's size."""


def draw_rest_shape(
    source: str, path: Path, settings: Mapping[str, Any], zoom: str | None, span: float | None, **placing: Any
) -> str:
    """Returns a table of the landmarks. `placing` holds those of a model file's height and axes that were given."""
    if (suffix := path.suffix.lower()) not in _PICTURES:
        raise unknown("picture type", suffix, _PICTURES)
    if span is not None and zoom is None:
        raise SynthrenderError("--span is the size of the place that --zoom names")
    require_replaceable(path)
    is_model = Path(source).suffix.lower() in MODEL_SUFFIXES
    rest, rig, landmarks = (_of_model if is_model else _of_recipe)(source, settings, placing)
    ties = marking(rest, landmarks).ties if landmarks else {}
    marks = Marks(rig.skeleton.names, rig.anchors @ rest.points, rig.skeleton.sides.side, ties)
    title, cube = f"The rest shape of {Path(source).stem}", None
    if zoom is not None:
        span = between("the span", _USUAL_SPAN * rest.size if span is None else span, rest.size / 100, 2 * rest.size)
        title, cube = f"{title}, around {zoom}", (_centre(rest, marks, zoom), span)
    sheet = Atlas(rest, cube).sheet(title, marks)
    publish_own(path, encoded(sheet, Image.registered_extensions()[suffix], quality=92))
    return _table(rest, marks, ties)


_Found = tuple[RestShape, Rig, Landmarks | None]
"""The shape, its rig with the current landmarks, and those as they were given."""


def _of_model(source: str, settings: Mapping[str, Any], placing: dict[str, Any]) -> _Found:
    landmarks = None
    for name, value in settings.items():
        if canonical(name) != OWN_LANDMARKS.name:
            raise unknown("option of a model file", name, [OWN_LANDMARKS.name])
        landmarks = (listed := OWN_LANDMARKS.parse(value)) and listed.landmarks
    model = open_model(source, landmarks, **placing)
    return model.rest_shape, model.rig, landmarks


def _of_recipe(source: str, settings: Mapping[str, Any], placing: dict[str, Any]) -> _Found:
    for name in placing:
        raise SynthrenderError(f"--{name} is for a model file; a recipe gives it to load_model")
    recipe = load(source)
    if not (subject := recipe.first_subject(recipe.settings(settings))):
        raise SynthrenderError(f"recipe {recipe.name} has no subject in its first {SEARCHED_CLIPS} clips")
    return subject.rest_shape, subject.rig, subject.body.landmarks if subject.body else None


def _centre(rest: RestShape, landmarks: Marks, zoom: str) -> Array:
    if zoom in landmarks.names and zoom not in rest.joint_names:
        return landmarks.places[landmarks.names.index(zoom)]
    return allowed_tie(rest, f"--zoom {zoom}", as_spot(zoom)).place


def _table(rest: RestShape, landmarks: Marks, ties: Mapping[str, Tie]) -> str:
    width, lines = max(map(len, landmarks.names), default=0), []
    for place, (name, point) in enumerate(zip(landmarks.names, landmarks.places)):
        coordinates = ", ".join(f"{each:7.4f}" for each in point.round(4) + 0)
        lines.append(f"{place:3} {name:{width}}  [{coordinates}]  {_where(rest, ties.get(name))}")
    return "\n".join(lines)


def _where(rest: RestShape, tie: Tie | None) -> str:
    if tie is None:
        return "built in"
    if tie.bone is not None:
        return f"the joint {rest.rig.bones[tie.bone]}"
    way = f"{1000 * abs(tie.height):.0f} mm {'off' if tie.height > 0 else 'under'}" if tie.height else "on"
    bone = rest.rig.bones[bone_shares(rest, tie.anchor).argmax()]
    return f"{way} the skin" + (f" of {bone}" if bone in rest.joint_names else "")
