"""How long a dog's fur is on each part, and how it lies."""

from collections.abc import Mapping

import numpy as np

from synthrender.scene.vectors import Array, bell, mix, ramp
from synthrender.subjects.dog.sites import Sites
from synthrender.subjects.fur import Style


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


def fur_style(sites: Sites, traits: Mapping[str, float]) -> Style:
    head, legs, tail, ear = (sites.zones[name][sites.at_roots] for name in ("head", "legs", "tail", "ear"))
    return Style(
        lift=traits["fur_lift"] * (1 - 0.5 * ear),
        droop=traits["fur_droop"],
        curl=traits["fur_curl"],
        clump=traits["fur_clump"],
        mess=traits["fur_mess"],
        sheen=traits["sheen"],
        girth=mix(mix(0.11, 0.06, head), 0.04, np.maximum(legs, tail)),
        fineness=1 - 0.3 * head,
    )
