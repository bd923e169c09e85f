"""How a model's parts hold together, which is often not how its bones are parented.

A hoof that is an IK target hangs from the root, yet must go wherever the leg goes.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthrender.bodies.imported.animation import inverses, pose_of
from synthrender.geometry.rig import Form, Pose, Posed, Rig
from synthrender.geometry.vectors import Array, length

_TRUST = 10
"""A parent far from a bone's joint still carries it, unless another bone shares this many times as much skin."""
_POINTS = 4000
_NEAR = 0.05
"""As a share of the model's size."""


@dataclass(frozen=True, eq=False)
class Joinery:
    carriers: Array
    """For each bone, the one that it is attached to. The first bone has none."""
    order: Array
    """The other bones, each after its carrier."""
    pivots: Array
    """Where each is attached, before posing."""
    skinned: Array

    @classmethod
    def of(cls, rig: Rig, trials: list[Posed]) -> "Joinery":
        """`trials` are a few of the rig's poses, the first at rest."""
        drawn = np.unique(rig.faces)
        skins = _skins(rig, drawn)
        skinned = np.array([len(skin) > 0 for skin in skins])
        elders = np.zeros(len(skins), int)
        for bone, parent in enumerate(rig.parents[1:], 1):
            elders[bone] = parent if skinned[parent] else elders[parent]
        on_faces = sum(rig.weights[corner] for corner in rig.faces.T)
        tree = csgraph.minimum_spanning_tree(_costs(on_faces, skins, elders, trials))
        order, carriers = csgraph.breadth_first_order(tree, trunk := _trunk(rig, skinned, elders), directed=False)
        carriers, pivots = carriers.clip(0), rig.joints.copy()
        on_faces = sparse.csc_array(on_faces)
        for bone in order[1:]:
            if (carrier := carriers[bone]) != elders[bone] or not skinned[carrier]:
                pivots[bone] = _pivot(rig, on_faces, bone, carrier, skins, trials[0])
        bare = np.flatnonzero(~skinned[1:]) + 1
        carriers[bare] = _holders(bare, elders, skins, trials[0])
        while (trunk := rig.parents[trunk]) > 0:
            carriers[trunk] *= skinned[trunk]
        carriers[0] = -1
        return cls(carriers, np.concatenate([order[order > 0], bare]), pivots, skinned)

    def strayed(self, form: Form, pose: Pose, strays: Array) -> Pose:
        """Each bone turned where it is attached, by a rotation vector in degrees, taking along all that it carries."""
        turns, joints = form.solve(pose)
        pivots = joints + np.einsum("jab,jb->ja", turns, self.pivots - form.joints)
        # About the bone's own axes, so that a stray stays the same throughout a clip.
        axes = np.einsum("jab,jb->ja", turns, strays) / np.maximum(length(turns).max(axis=1), 1e-9)[:, None]
        swings = Rotation.from_rotvec(axes * self.skinned[:, None], degrees=True).as_matrix()
        swings[0] = np.eye(3)
        shifts = pivots - np.einsum("jab,jb->ja", swings, pivots)
        for bone, carrier in zip(self.order, self.carriers[self.order]):
            shifts[bone] = swings[carrier] @ shifts[bone] + shifts[carrier]
            swings[bone] = swings[carrier] @ swings[bone]
        joints = np.einsum("jab,jb->ja", swings, joints) + shifts
        return pose_of(swings @ turns, joints, form.rig.parents, form.joints)


def _skins(rig: Rig, drawn: Array) -> list[Array]:
    """For each bone, some of the vertices that it moves the most."""
    columns, most = sparse.csc_array(rig.weights[drawn]), max(_POINTS // len(rig.bones), 24)
    skins = []
    for start, stop in zip(columns.indptr, columns.indptr[1:]):
        weights = columns.data[start:stop]
        own = drawn[columns.indices[start:stop][weights > 0.5 * weights.max(initial=0.02)]]
        skins.append(own[np.linspace(0, len(own) - 1, min(len(own), most)).astype(int)])
    return skins


def _costs(on_faces: sparse.csr_array, skins: list[Array], elders: Array, trials: list[Posed]) -> Array:
    """Of joining each two bones: under 1 if they share skin or a joint, and else more the farther they come apart."""
    skinned = np.flatnonzero([len(skin) for skin in skins])
    shared = (on_faces.T @ on_faces).toarray()[np.ix_(skinned, skinned)].astype(float)
    hinged, near = (each[skinned, None] & (elders[skinned, None] == skinned) for each in _hinges(skins, elders, trials))
    kin = hinged | hinged.T
    own = np.where(shared > 0, 0.5 + 0.5 / (1 + shared * np.where(kin, _TRUST, 1)), np.inf)
    own[near | near.T] = 0.1
    _, islands = csgraph.connected_components(own < np.inf)
    points = np.concatenate([skins[bone] for bone in skinned])
    starts = np.cumsum([0] + [len(skins[bone]) for bone in skinned[:-1]])
    size = np.ptp(trials[0].vertices[points], axis=0).max()
    for row in np.flatnonzero(islands != np.bincount(islands).argmax()):
        gaps = np.zeros(len(skinned))
        for posed in trials:
            distances, _ = KDTree(posed.vertices[skins[skinned[row]]]).query(posed.vertices[points])
            gaps = np.maximum(gaps, np.minimum.reduceat(distances, starts) / size)
        own[row] = own[:, row] = np.minimum(own[row], 1 + np.where(kin[row], gaps / 3, gaps + _NEAR / 3))
    costs = np.zeros((len(skins), len(skins)))
    costs[np.ix_(skinned, skinned)] = np.where(own < np.inf, own, 0)
    return costs


def _hinges(skins: list[Array], elders: Array, trials: list[Posed]) -> tuple[Array, Array]:
    """Which joints never slide on the nearest ancestor that has skin, and which of those lie at that skin."""
    rig = trials[0].rig
    size = np.ptp(rig.vertices, axis=0).max()
    places = [np.einsum("jab,jb->ja", inverses(b.turns)[elders], b.joints - b.joints[elders]) for b in trials]
    fixed = length(np.ptp(places, axis=0)) < _NEAR / 5 * size
    gaps = [length(rig.vertices[skins[elder]] - joint).min(initial=np.inf) for elder, joint in zip(elders, rig.joints)]
    return fixed, fixed & (np.array(gaps) < 2 * _NEAR * size)


def _trunk(rig: Rig, skinned: Array, elders: Array) -> int:
    """The bone with skin that has the most of it on and below itself."""
    loads = rig.weights.sum(axis=0) * skinned + skinned
    for bone in range(len(loads) - 1, 0, -1):
        loads[elders[bone]] += loads[bone]
    return int(np.argmax(loads * skinned))


def _pivot(rig: Rig, on_faces: sparse.csc_array, bone: int, carrier: int, skins: list[Array], rest: Posed) -> Array:
    """A joint of either bone if it lies where the two meet, and else that place."""
    shared = (on_faces[:, [bone]] * on_faces[:, [carrier]]).toarray().ravel()
    if shared.any():
        points, shared = rig.vertices[rig.faces[shared > 0]].mean(axis=1), shared[shared > 0]
    else:
        distances, _ = KDTree(rest.vertices[skins[carrier]]).query(rest.vertices[skins[bone]])
        points = rig.vertices[skins[bone][distances <= 1.2 * distances.min()]]
        shared = np.ones(len(points))
    meeting = np.average(points, axis=0, weights=shared)
    near = np.average(length(points - meeting), weights=shared) + _NEAR * np.ptp(rig.vertices, axis=0).max()
    return next((joint for joint in rig.joints[[bone, carrier]] if length(joint - meeting) < near), meeting)


def _holders(bare: Array, elders: Array, skins: list[Array], rest: Posed) -> Array:
    """A bone without skin goes with its parent, unless it lies far nearer to other skin, as an IK target does."""
    points, owners = rest.vertices[np.concatenate(skins)], np.repeat(np.arange(len(skins)), list(map(len, skins)))
    nearest, where = KDTree(points).query(rest.joints[bare])
    to_elder = [length(rest.vertices[skins[elders[bone]]] - rest.joints[bone]).min(initial=np.inf) for bone in bare]
    stays = np.array(to_elder) <= 2 * nearest + _NEAR * np.ptp(points, axis=0).max()
    return np.where(stays, elders[bare], owners[where])
