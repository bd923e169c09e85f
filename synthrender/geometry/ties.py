"""Ties a place on, in or near a rest shape to its vertices and joints, so that it follows every shape and pose."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from synthrender.errors import SynthrenderError
from synthrender.geometry.probing import Contacts
from synthrender.geometry.rest_shape import RestShape, Spot
from synthrender.geometry.surface import even_blend
from synthrender.geometry.vectors import Array, length

ON_SKIN, _TWIN_ON_SKIN, _FARTHEST = 0.004, 0.012, 0.05
"""Distances from the skin, as shares of the shape's size."""
_ENCLOSED = 0.85
"""The share of all directions in which a point that is inside meets skin. A model may have openings."""
_CENTRAL = 0.25
"""A point lies in the middle of a limb if it is this far across it. Any other lies just under the skin."""
_DEPTHS_AROUND = 2.5
_BONES_AROUND = 3
_OWN_SKIN = 0.25
_MIRROR = np.array([1, -1, 1])


@dataclass(frozen=True, eq=False)
class Tie:
    place: Array
    """On the rest shape."""
    anchor: sparse.csr_array
    """1×(V+J)."""
    cover: Array | None = None
    """V flags: the skin that it lies beneath, and is not hidden by."""
    bone: int | None = None
    """If it is a joint."""
    height: float = 0
    """Metres above the skin; negative beneath it. A joint has none."""


def tie(rest: RestShape, spot: Spot) -> Tie:
    found = rest.located(spot)
    return _row(rest, found) if isinstance(found, int) else _point(rest, found)


def mirror_image(rest: RestShape, twin: Tie) -> Tie:
    if twin.bone is not None:
        if (bone := rest.bone_sides.flip[twin.bone]) == twin.bone:
            raise SynthrenderError(f"the joint {rest.rig.bones[bone]} has no twin to mirror it onto")
        return _row(rest, len(rest.vertices) + bone)
    if abs(twin.place[1]) < ON_SKIN * rest.size / 4:
        raise SynthrenderError("its twin lies on the midline, and has no mirror image")
    if twin.height:
        return _point(rest, twin.place * _MIRROR)
    nearest = rest.surface.within(twin.place * _MIRROR)
    if (gap := nearest.distances[0]) > _TWIN_ON_SKIN * rest.size:
        raise SynthrenderError(f"its twin's mirror image in y = 0 misses the skin by {gap:.3g} m; give it a point")
    return _on_skin(rest, nearest)


def _row(rest: RestShape, row: int) -> Tie:
    anchor, bone = sparse.csr_array(([1.0], [row], [0, 1]), (1, len(rest.points))), row - len(rest.vertices)
    if bone < 0:
        return Tie(rest.points[row], anchor)
    cover = (_skin_of(rest, _limb(rest, bone)) | _over(rest, bone)) & _side_of(rest, bone)
    return Tie(rest.points[row], anchor, cover, bone)


def _over(rest: RestShape, bone: int) -> Array:
    """Flags for the skin round a joint. That of a shoulder or a hip is partly the trunk's."""
    distances, meeting = length(rest.vertices - rest.joints[bone]), _skin_of(rest, _neighbours(rest, bone, 1))
    if not meeting.any():
        return meeting
    near, faces = distances < _DEPTHS_AROUND * distances[meeting].min(), rest.rig.faces
    # A coarse model's faces reach far beyond their nearest corners.
    near[faces[near[faces].any(axis=1)]] = True
    return near & _skin_of(rest, _neighbours(rest, bone, _BONES_AROUND))


def _point(rest: RestShape, point: Array) -> Tie:
    nearest = rest.surface.within(point)
    if (gap := float(nearest.distances[0])) <= ON_SKIN * rest.size:
        return _on_skin(rest, nearest)
    chords = rest.surface.chords(point)
    if np.isfinite(chords.distances).mean() >= _ENCLOSED:
        return _inside(rest, point, chords, gap)
    if gap > (most := _FARTHEST * rest.size):
        raise SynthrenderError(f"it is {gap:.3g} m off the rest shape, and may be {most:.2g} m at most")
    return _outside(rest, point, _on_skin(rest, nearest), gap)


def _on_skin(rest: RestShape, nearest: Contacts) -> Tie:
    anchor = _anchor(rest, rest.faces[nearest.faces], nearest.corners)
    return Tie((anchor @ rest.points)[0], anchor)


def _inside(rest: RestShape, point: Array, chords: Contacts, depth: float) -> Tie:
    """A mean of the skin around it, so that it stays inside. Each chord's two ends give the point exactly."""
    whole = np.isfinite(chords.distances).all(axis=1)
    distances = chords.distances[whole]
    shares = (1 / distances).sum(axis=1, keepdims=True) / distances
    anchor = _anchor(rest, rest.faces[chords.faces[whole]], chords.corners[whole] * (shares / shares.sum())[..., None])
    # The nearest surface may be an inner one, such as the mouth's.
    reach = max(_DEPTHS_AROUND * depth, np.quantile(distances, 0.25))
    around = rest.faces[rest.surface.within(point, reach).faces]
    cover = _anchor(rest, around, np.ones(around.shape)).toarray()[0, : len(rest.vertices)] > 0
    shortest = distances[distances.min(axis=1).argmin()]
    if shortest.min() >= _CENTRAL * shortest.sum():
        bone = int(bone_shares(rest, anchor).argmax())
        cover = (cover | _skin_of(rest, _limb(rest, bone))) & _side_of(rest, bone)
    return Tie(point, anchor, cover, height=-depth)


def _outside(rest: RestShape, point: Array, foot: Tie, height: float) -> Tie:
    """It stands on the nearest skin, and turns and stretches with as small a patch round that as holds it steady."""
    shares = bone_shares(rest, foot.anchor)
    own = np.append(_skin_of(rest, shares >= _OWN_SKIN * shares.max()), np.zeros(len(rest.joints), bool))
    distances = length(rest.points - foot.place)
    patches = (own & (distances < radius) for radius in np.geomspace(2 * height, rest.size, 12))
    for patch in (*patches, np.ones_like(own)):
        if len(ids := np.flatnonzero(patch)) > 3:
            step = even_blend(rest.points[ids] - point) - even_blend(rest.points[ids] - foot.place)
            anchor = foot.anchor + sparse.csr_array((step, ids, [0, len(ids)]), foot.anchor.shape)
            exact = abs(step.sum()) < 1e-9 and length((anchor @ rest.points)[0] - point) < 1e-6 * rest.size
            if exact and abs(step).sum() < 2:
                return Tie(point, anchor, height=height)
    raise SynthrenderError("it lies off a shape that is too flat to hold it; put it on the surface")


def _anchor(rest: RestShape, corners: Array, shares: Array) -> sparse.csr_array:
    row = sparse.csr_array((shares.ravel(), corners.ravel(), [0, corners.size]), (1, rest.blend.shape[0])) @ rest.blend
    return sparse.csr_array((row.data, row.indices, row.indptr), (1, len(rest.points)))


def bone_shares(rest: RestShape, anchor: sparse.csr_array) -> Array:
    """J: how much each bone moves the skin that it is tied to."""
    return (anchor[:, : len(rest.vertices)] @ rest.rig.weights).toarray()[0]


def _skin_of(rest: RestShape, bones: Array) -> Array:
    return rest.rig.weights @ bones.astype(np.float32) > _OWN_SKIN


def _neighbours(rest: RestShape, bone: int, steps: int, among: Array | bool = True) -> Array:
    """Flags for the bones that so many steps reach."""
    usable = np.isin(rest.rig.bones, rest.joint_names)
    found = np.arange(len(usable)) == bone
    for _ in range(steps):
        before = found.copy()
        for links in (rest.rig.parents, rest.carriers):
            found |= before[links] & (links >= 0)
        found[rest.carriers[before & (rest.carriers >= 0)]] = True
        found &= usable & among
        if (found == before).all():
            break
    return found


def _limb(rest: RestShape, bone: int) -> Array:
    """The whole leg, arm or ear of a joint that is on one side; for any other, the bones that meet there."""
    sides = np.array(rest.bone_sides.side)
    meeting, limb = _neighbours(rest, bone, 1), _neighbours(rest, bone, len(sides), sides == sides[bone])
    if not sides[bone]:
        return meeting
    return limb | meeting & (np.arange(len(sides)) != rest.carriers[bone])


def _side_of(rest: RestShape, bone: int) -> Array:
    """Flags for the vertices that are no nearer to the joint's twin, so that a far hip is not seen through the rump."""
    own, twin = rest.joints[[bone, rest.bone_sides.flip[bone]]]
    return (rest.vertices - (own + twin) / 2) @ (own - twin) >= 0
