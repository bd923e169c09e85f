"""Grows curve fur on the posed dog, so that it follows the skin and hangs with gravity."""

from collections.abc import Mapping

import numpy as np

from synthrender.scene.colors import LUMA
from synthrender.scene.parts import Material, Strands
from synthrender.scene.rig import Body
from synthrender.scene.vectors import Array, bell, dot, length, mix, ramp, unit
from synthrender.subjects.dog.sites import Sites

STRANDS = 15_000
_SHADOW_SHARE = 0.3
"""Real fur is translucent. Letting only some strands cast shadows mimics that, and keeps white coats white."""
_DOWN = np.array([0, 0, -1], np.float32)


def fur_lengths(sites: Sites, traits: Mapping[str, float]) -> Array:
    """At every site, in metres at size 0."""
    zones, (x, _, z), normals = sites.zones, sites.folded.T, sites.normals
    lengths = traits["fur_length"] * (1 + 0.3 * zones["neck"])
    lengths = mix(lengths, traits["leg_fur"] * mix(0.55, 1, ramp(z, 0.02, 0.1)), zones["legs"])
    fringes = [
        bell(sites.folded, (0.25, 0, 0.47), (0.09, 0.09, 0.13)),
        ramp(normals[:, 2], -0.3, -0.9) * (1 - zones["legs"]) * 0.8,
        ramp(normals[:, 0], -0.4, -0.9) * ramp(z, 0.06, 0.25) * 0.8,
    ]
    lengths += traits["feathering"] * np.max(fringes, axis=0)
    lengths = mix(lengths, traits["tail_fur"] * mix(0.6, 1, ramp(x, -0.38, -0.5)), zones["tail"])
    cheeks = mix(
        traits["head_fur"],
        max(traits["head_fur"], 0.6 * traits["fur_length"]),
        ramp(x, 0.335, 0.28) * ramp(z, 0.73, 0.68),
    )
    whiskery = np.maximum(ramp(x, 0.375, 0.405), 0.6 * bell(sites.folded, (0.366, 0.022, 0.727), (0.012, 0.016, 0.008)))
    bridge = 1 - 0.55 * bell(sites.folded, (0.42, 0, 0.695), (0.06, 0.016, 0.018))
    lengths = mix(lengths, mix(cheeks, traits["beard"], whiskery) * bridge, zones["head"])
    lengths = mix(lengths, traits["ear_fur"] * (1 - 0.65 * zones["ear_inside"]), zones["ear"])
    # The eyes and nose stay clear.
    clear = np.maximum(
        bell(sites.folded, (0.374, 0.027, 0.705), (0.024,) * 3), bell(sites.folded, (0.463, 0, 0.669), (0.022,) * 3)
    )
    return (lengths * (1 - clear) ** 1.5 * zones["furred"]).astype(np.float32)


def grow(
    rng: np.random.Generator, sites: Sites, body: Body, traits: Mapping[str, float], lengths: Array, coat: Array
) -> Strands:
    scale, locks = 1 + traits["size"], sites.locks
    zones = {name: sites.zones[name][sites.roots] for name in ("head", "legs", "tail", "ear")}
    count = len(locks)
    chance = rng.standard_normal((count, 8), np.float32)
    lengths, coat = lengths[sites.roots], coat[sites.roots]
    longest = float(np.percentile(lengths, 85))
    segments = 4 if traits["fur_curl"] > 0.55 else 1 + (longest > 0.02) + (longest > 0.055)
    reach = (lengths * scale * np.exp(0.15 * chance[:, 0] + 0.18 * chance[locks, 1]))[:, None]
    girth = scale * mix(mix(0.11, 0.06, zones["head"]), 0.04, np.maximum(zones["legs"], zones["tail"]))[:, None]

    normal = unit(sites.to_roots @ body.normals)
    comb = sites.to_roots @ np.einsum("vab,vb->va", body.vertex_turns, sites.comb)
    tousle = traits["fur_mess"] * (chance[locks, 2:5] + 0.45 * chance[:, 5:])
    lift = traits["fur_lift"] * (1 - 0.5 * zones["ear"][:, None])
    direction = unit(comb + lift * normal + tousle)
    sag = traits["fur_droop"] * np.minimum(reach / (0.06 * scale), 2) * 2 / segments
    points = [sites.to_roots @ body.vertices]
    facing = normal
    for segment in range(segments):
        direction = direction + sag * _DOWN * (1 if segment else 0.5)
        # A strand slides over the body, whose normal turns as it travels.
        direction = unit(direction + normal * np.maximum(0.12 - dot(direction, normal), 0)[:, None])
        points.append(points[-1] + direction * reach / segments)
        normal = unit(normal + direction * reach / segments / girth * 0.7)
        facing = normal if segment == 0 and segments > 1 else facing
    strands = np.stack(points, axis=1)

    along = np.linspace(0, 1, segments + 1, dtype=np.float32)[:, None]
    phase = 4 * chance[locks, 0, None, None] + along * mix(5, 8, traits["fur_curl"])
    coil = np.sin(phase) * np.cross(direction, facing)[:, None] + np.cos(phase) * 0.6 * facing[:, None]
    strands += coil * (traits["fur_curl"] * np.minimum(0.3 * reach, 0.022 * scale))[:, None] * np.sqrt(along)
    apart = length(strands[locks, -1] - strands[:, -1])[:, None]
    gather = traits["fur_clump"] * np.minimum(1, 0.6 * reach / (apart + 1e-6))
    strands += (strands[locks] - strands) * gather[:, None] * along
    strands[..., 2] = np.maximum(strands[..., 2], 0.001)

    width = scale * np.sqrt(STRANDS / count) * np.interp(lengths, [0, 0.005, 0.03, 0.12], [1e-4, 6e-4, 0.001, 0.0013])
    radii = (width * (1 - 0.3 * zones["head"]))[:, None] * (1 - 0.8 * along[:, 0] ** 2)
    darkness = 1 - 0.8 * (coat @ LUMA)
    streaks = np.exp(darkness * (0.09 * chance[:, 6] + 0.12 * chance[locks, 7] * ramp(lengths, 0.005, 0.04)))
    depth = (0.45 * darkness * ramp(lengths, 0.004, 0.05))[:, None, None]
    colors = (coat * streaks[:, None])[:, None] * (1 + depth * (1.3 * along - 0.9))
    facing = unit(facing + 0.8 * tousle + 0.07 * chance[:, 5:])
    material = Material("glossy", roughness=0.45, gloss=0.1 + 0.6 * traits["sheen"])
    return Strands(strands.astype(np.float32), radii, colors.clip(0, 0.92), facing, material)


def in_layers(fur: Strands) -> tuple[Strands, Strands]:
    casting = int(len(fur.points) * _SHADOW_SHARE)
    return fur.subset(slice(casting), shadows=True), fur.subset(slice(casting, None), shadows=False)
