"""Puts a user's landmarks on a rig. It is done once for each rig and set."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.rest_shape import RestShape, Spot
from synthrender.geometry.rig import Rig
from synthrender.geometry.skeleton import Skeleton
from synthrender.geometry.ties import ON_SKIN, Tie, mirror_image, tie
from synthrender.geometry.vectors import Array
from synthrender.scene.landmarks import Landmarks

_READY = "{}_joint"
_OFF_MIDLINE = 3 * ON_SKIN


@dataclass(frozen=True, eq=False)
class Marking:
    rig: Rig
    """With the kept landmarks first, then the ready joints, then the user's."""
    kept: list[int]
    """Their numbers among the built-in ones."""
    ties: dict[str, Tie]
    """Of all the others."""
    unpaired: list[str]
    """Those that lie to one side, though neither their names nor the pairs say so."""

    def landmarks(self, built_in: Array, vertices: Array, joints: Array) -> Array:
        landmarks = self.rig.anchors @ np.concatenate([vertices, joints])
        # Some built-in ones are shifted by the coat and the pose.
        landmarks[: len(self.kept)] = built_in[self.kept]
        return landmarks


@lru_cache(maxsize=32)
def marking(rest: RestShape, landmarks: Landmarks) -> Marking:
    base, built_in = rest.rig, rest.rig.skeleton.names
    chosen = built_in if landmarks.built_in is True else landmarks.built_in or ()
    for name in (name for name in chosen if name not in built_in):
        raise unknown("built-in landmark", name, built_in)
    if not (chosen or landmarks.points or landmarks.joints):
        raise SynthrenderError("a model file has no built-in landmarks; a recipe gives it those, with load_model")
    if landmarks.joints and not rest.ready_joints:
        raise SynthrenderError("only quadrupeds have a ready set of joints; name each joint that you want as a point")
    kept = [place for place, name in enumerate(built_in) if name in chosen]
    ready = {_READY.format(bone): bone for bone in rest.ready_joints if landmarks.joints}
    twins = landmarks.twins()
    own = [each for name, _ in landmarks.points for each in (name, twins.get(name)) if each]
    skeleton = _skeleton(rest, landmarks, [built_in[place] for place in kept], ready, own)

    ties: dict[str, Tie] = {}
    for name, spot in (*ready.items(), *landmarks.points):
        ties[name] = allowed_tie(rest, f"the landmark {name}", spot)
        if name in twins:
            ties[twins[name]] = allowed_tie(rest, f"the landmark {twins[name]}", ties[name])
    covers = np.zeros((len(skeleton.names), len(base.vertices)), bool)
    if base.covers is not None:
        covers[: len(kept)] = base.covers[kept]
    for row, each in enumerate(ties.values(), len(kept)):
        if each.cover is not None:
            covers[row] = each.cover
    anchors = sparse.vstack([*(base.anchors[[place]] for place in kept), *(each.anchor for each in ties.values())])
    rig = replace(base, skeleton=skeleton, anchors=sparse.csr_array(anchors), covers=covers)
    return Marking(rig, kept, ties, _unpaired(rest, skeleton, ties))


def allowed_tie(rest: RestShape, title: str, source: Spot | Tie) -> Tie:
    """Of a spot, or of another tie's mirror image. `title` names it in an error."""
    try:
        found = mirror_image(rest, source) if isinstance(source, Tie) else tie(rest, source)
    except SynthrenderError as error:
        raise SynthrenderError(f"{title}: {error}") from None
    if rest.beneath_briefs(found.place):
        raise SynthrenderError(f"adults only: {title} lies beneath the briefs, where none may be put")
    return found


def _skeleton(
    rest: RestShape, landmarks: Landmarks, kept: list[str], ready: dict[str, str], own: list[str]
) -> Skeleton:
    base, taken = rest.rig.skeleton, {canonical(name) for name in (*kept, *ready)}
    for name, count in Counter(own).items():
        if count > 1 or canonical(name) in taken:
            raise SynthrenderError(f"there is already a landmark {name}; give yours another name")
    names, twins = [*kept, *ready, *own], landmarks.twins()
    places = {name: place for place, name in enumerate(names)}
    for name in (name for chain in landmarks.edges for name in chain if name not in places):
        raise unknown("landmark", name, names)
    skeleton = Skeleton.from_chains(
        names, [], [*(pair for pair in base.pairs if set(pair) <= set(kept)), *landmarks.pairs]
    )
    links = [link for a, b in base.edges if set(link := (base.names[a], base.names[b])) <= set(kept)]
    for name, bone in ready.items():
        if (parent := rest.rig.parents[rest.rig.bone(bone)]) >= 0:
            links.append((_READY.format(rest.rig.bones[parent]), name))
    given = [link for chain in landmarks.edges for link in zip(chain, chain[1:])]
    opposite = dict(zip(names, (names[twin] for twin in skeleton.flip)))
    links += given + [(opposite[a], opposite[b]) for a, b in given if a in twins or b in twins]
    edges: dict[frozenset[str], tuple[int, int]] = {}
    for a, b in links:
        edges.setdefault(frozenset((a, b)), (places[a], places[b]))
    return replace(skeleton, edges=tuple(edges.values()), kind=base.kind)


def _unpaired(rest: RestShape, skeleton: Skeleton, ties: dict[str, Tie]) -> list[str]:
    """It also refuses a left that lies on the right. Only a built-in rig is known to have its left at +y."""
    if skeleton.kind == "model":
        return []
    sides, stated, unpaired = dict(zip(skeleton.names, skeleton.sides.side)), {*np.ravel(skeleton.pairs)}, []
    for name, each in ties.items():
        if abs(each.place[1]) > _OFF_MIDLINE * rest.size:
            side = "left" if each.place[1] > 0 else "right"
            if sides[name] not in (side, ""):
                raise SynthrenderError(f"the landmark {name} lies on the subject's own {side}; its left is at +y")
            if not sides[name] and name not in stated:
                unpaired.append(name)
    return unpaired
