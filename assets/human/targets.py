"""The adult base shape, and the MakeHuman targets that become shape keys."""

OLD_SHARE = 0.35
"""Of MakeHuman's `old` target in the youngest shape. Anny's calibration puts 18 years at 0.31."""
_ANCESTRIES = ("african", "asian", "caucasian")
_AVERAGE = "averagemuscle-averageweight"

_PAIRS = {
    "shoulders": ["torso/measure-shoulder-dist"],
    "ribcage": ["torso/torso-scale-depth", "torso/measure-underbust-circ", "torso/measure-bust-circ"],
    "waist": ["torso/measure-waist-circ"],
    "hips": ["torso/measure-hips-circ"],
    "torso_length": ["torso/torso-scale-vert"],
    "belly": ["stomach/stomach-pregnant"],
    "neck_length": ["neck/measure-neck-height"],
    "arm_fat": [f"arms/{side}-{part}-fat" for side in "lr" for part in ("upperarm", "lowerarm")],
    "face_fullness": ["head/head-fat", "neck/neck-double"],
    "face_width": ["head/head-scale-horiz"],
    "nose_width": ["nose/nose-scale-horiz"],
    "nose_length": ["nose/nose-scale-depth", "nose/nose-hump"],
    "mouth_width": ["mouth/mouth-scale-horiz"],
    "lip_fullness": ["mouth/mouth-lowerlip-volume", "mouth/mouth-upperlip-volume"],
    "chin": ["chin/chin-prominent", "chin/chin-width"],
    "cheekbones": ["cheek/l-cheek-bones", "cheek/r-cheek-bones"],
}


def adult_shapes(source):
    """The base vertices, and each key's offsets."""

    def aged(pattern):
        young, old = (source.target(pattern.format(age)) for age in ("young", "old"))
        return young + OLD_SHARE * (old - young)

    def of_age(age):
        ancestry = sum(source.target(f"macrodetails/{name}-female-{age}") for name in _ANCESTRIES) / 3
        return ancestry + source.target(f"macrodetails/universal-female-{age}-{_AVERAGE}")

    years = of_age("old") - of_age("young")
    base = source.vertices + of_age("young") + OLD_SHARE * years
    # The breasts are modelled apart, on the chest wall that MakeHuman's smallest cup leaves.
    base = base + aged(f"breast/female-{{}}-{_AVERAGE}-mincup-averagefirmness")
    base = base + 0.3 * source.target("head/head-age-incr") + 0.65 * source.target("stomach/stomach-navel-in")
    average = aged(f"macrodetails/universal-female-{{}}-{_AVERAGE}")
    ancestries = {name: aged(f"macrodetails/{name}-female-{{}}") for name in _ANCESTRIES}
    keys = {"age": (1 - OLD_SHARE) * years}
    keys |= {name: offsets - sum(ancestries.values()) / 3 for name, offsets in ancestries.items()}
    builds = {
        "heavy": "averagemuscle-maxweight",
        "thin": "averagemuscle-minweight",
        "muscular": "maxmuscle-averageweight",
        "soft": "minmuscle-averageweight",
    }
    keys |= {name: aged(f"macrodetails/universal-female-{{}}-{build}") - average for name, build in builds.items()}
    keys["height"] = aged(f"macrodetails/height/female-{{}}-{_AVERAGE}-maxheight")
    ideal, uncommon = (
        aged(f"macrodetails/proportions/female-{{}}-{_AVERAGE}-{kind}proportions") for kind in ("ideal", "uncommon")
    )
    keys["proportions"] = (ideal - uncommon) / 2
    for name, stems in _PAIRS.items():
        keys[name] = sum(source.target(f"{stem}-incr") - source.target(f"{stem}-decr") for stem in stems) / 2
    keys["smile"] = source.target("expression/units/caucasian/mouth-corner-puller")
    floor = source.centre("joint-ground")
    return base - [0, 0, floor @ base[:, 2]], {name: key - [0, 0, floor @ key[:, 2]] for name, key in keys.items()}
