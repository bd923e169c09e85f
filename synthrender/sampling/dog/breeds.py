"""Named regions of the trait space, with the colourings that each breed comes in."""

from typing import NamedTuple

import numpy as np

from synthrender.bodies.quadruped.body import Coat, Shape
from synthrender.geometry.vectors import mix
from synthrender.scene.data import traits_of

FUR = {name: trait for name, trait in traits_of(Coat).items() if name != "spot_size"}
TRAITS = traits_of(Shape) | FUR
_SPREADS = {
    "size": 0.04, "weight": 0.22, "leg_length": 0.04, "leg_thickness": 0.08, "body_length": 0.05,
    "chest_width": 0.06, "chest_depth": 0.2, "belly": 0.2, "neck_length": 0.06, "neck_thickness": 0.1,
    "head_size": 0.05, "skull_width": 0.04, "forehead": 0.15, "muzzle_length": 0.06, "muzzle_width": 0.07,
    "muzzle_depth": 0.05, "jowls": 0.12, "nose_size": 0.05, "eye_size": 0.05, "ear_length": 0.08,
    "ear_width": 0.08, "ear_roundness": 0.12, "ear_flatness": 0.05, "tail_length": 0.07, "tail_thickness": 0.15,
    "ear_drop": 0.03, "ear_fold": 0.06, "ear_spread": 7, "tail_lift": 22, "tail_curl": 25, "fur_lift": 0.03,
    "fur_droop": 0.03, "fur_curl": 0.01, "fur_clump": 0.05, "fur_mess": 0.02, "sheen": 0.15,
}  # fmt: skip
"""Standard deviations within a breed. Fur's lengths vary in proportion instead."""

_BUILD = (
    "weight leg_length leg_thickness body_length chest_width chest_depth belly neck_length neck_thickness head_size"
)
_BUILDS = {
    "racy": (-0.25, 0.12, 0.03, -0.05, -0.02, 0.6, -0.3, 0.08, 0.03, 0.0),
    "lean": (0.0, 0.0, 0.27, -0.15, 0.16, 0.3, 0.25, -0.17, 0.25, 0.15),
    "medium": (0.25, -0.1, 0.45, -0.14, 0.26, 0.15, 0.65, -0.33, 0.42, 0.27),
    "heavy": (0.6, -0.15, 0.6, -0.05, 0.36, 0.3, 0.9, -0.36, 0.65, 0.38),
    "bully": (0.55, -0.3, 0.55, -0.22, 0.55, 0.2, 0.6, -0.45, 0.75, 0.5),
    "square": (0.15, -0.1, 0.42, -0.24, 0.2, 0.15, 0.45, -0.2, 0.3, 0.28),
    "small": (0.3, -0.32, 0.55, -0.24, 0.3, 0.0, 0.8, -0.42, 0.42, 0.45),
    "low": (0.3, -0.58, 0.5, 0.06, 0.22, 0.35, 0.7, -0.25, 0.35, 0.33),
    "toy": (0.15, -0.2, 0.15, -0.26, 0.18, -0.1, 0.5, -0.35, 0.25, 0.5),
}
_HEAD = "skull_width forehead muzzle_length muzzle_width muzzle_depth jowls nose_size eye_size"
_HEADS = {
    "long": (0.0, -0.05, 0.15, 0.0, -0.05, 0.25, 0.05, 0.03),
    "wedge": (0.22, 0.4, -0.15, 0.1, -0.02, 0.3, 0.12, 0.02),
    "medium": (0.25, 0.6, -0.24, 0.27, 0.06, 0.6, 0.2, 0.07),
    "hound": (0.15, 0.55, -0.09, 0.24, 0.12, 1.05, 0.25, 0.05),
    "brick": (0.13, 0.2, -0.07, 0.22, 0.08, 0.45, 0.22, 0.0),
    "broad": (0.33, 0.8, -0.38, 0.52, 0.17, 1.05, 0.3, 0.03),
    "short": (0.28, 0.85, -0.5, 0.15, -0.08, 0.4, -0.05, 0.1),
    "flat": (0.4, 1.0, -0.82, 0.58, 0.08, 1.05, -0.08, 0.24),
    "apple": (0.3, 1.1, -0.55, -0.08, -0.18, 0.25, -0.2, 0.24),
}
_EAR = "ear_length ear_width ear_roundness ear_flatness ear_drop ear_fold ear_spread"
_EARS = {
    "tall": (0.03, 0.15, 0.15, 0, 0, 0, 0),
    "prick": (-0.33, 0.08, 0.15, 0, 0, 0, -2),
    "bat": (-0.12, 0.25, 0.7, 0, 0, 0, 12),
    "flared": (-0.1, 0.3, 0.3, 0, 0, 0, 26),
    "tipped": (-0.12, 0.15, 0.2, 0.3, 0.05, 0.55, 8),
    "button": (-0.08, 0.2, 0.15, 0.7, 0.3, 1, 12),
    "rose": (-0.22, 0.05, 0.25, 0.4, 0.3, 0.55, 38),
    "drop": (0.18, 0.42, 0.45, 0.95, 0.97, 0, 0),
    "long": (0.6, 0.5, 0.9, 1, 1, 0, 0),
    "trailing": (1.15, 0.65, 0.85, 1, 1, 0, 0),
}
_TAIL = "tail_length tail_lift tail_curl"
_TAILS = {
    "low": (0.0, -58, 45),
    "level": (-0.12, -22, 45),
    "sabre": (-0.22, 45, 55),
    "carrot": (-0.55, 65, 25),
    "docked": (-0.78, 35, 10),
    "plume": (-0.25, 75, 170),
    "curled": (-0.3, 80, 310),
}
_COATS = {
    "smooth": (0.008, 0.005, 0.005, 0.004, 0.004, 0.009, 0, 0.18, 0.1, 0, 0.03, 0.05, 0.75),
    "short": (0.016, 0.007, 0.007, 0.004, 0.006, 0.024, 0.004, 0.25, 0.1, 0, 0.12, 0.09, 0.55),
    "double": (0.034, 0.009, 0.012, 0.005, 0.009, 0.07, 0.025, 0.5, 0.15, 0, 0.25, 0.14, 0.3),
    "fluffy": (0.085, 0.024, 0.028, 0.006, 0.016, 0.13, 0.05, 0.9, 0.3, 0.04, 0.3, 0.18, 0.15),
    "long": (0.06, 0.017, 0.014, 0.005, 0.035, 0.115, 0.06, 0.48, 0.5, 0.18, 0.45, 0.15, 0.45),
    "silky": (0.035, 0.014, 0.008, 0.004, 0.07, 0.085, 0.07, 0.22, 0.9, 0.25, 0.45, 0.1, 0.7),
    "flowing": (0.14, 0.06, 0.06, 0.06, 0.09, 0.16, 0.03, 0.7, 1.3, 0.16, 0.45, 0.22, 0.4),
    "shaggy": (0.085, 0.05, 0.052, 0.05, 0.065, 0.1, 0.02, 0.65, 0.9, 0.28, 0.6, 0.33, 0.15),
    "rough": (0.05, 0.033, 0.036, 0.036, 0.015, 0.045, 0.025, 0.65, 0.35, 0.15, 0.5, 0.4, 0.1),
    "wiry": (0.022, 0.033, 0.011, 0.04, 0.008, 0.02, 0.012, 0.6, 0.35, 0.35, 0.4, 0.35, 0.1),
    "curly": (0.04, 0.034, 0.036, 0.014, 0.05, 0.05, 0, 1.3, 0.15, 0.9, 0.7, 0.4, 0.08),
}
COATS = {name: dict(zip(FUR, values)) for name, values in _COATS.items()}

# Size, build, head, ears, tail and coat; then colourings, each a colour with the patterns laid over it.
_TABLE = """
afghan_hound      0.22 racy   long   long     low    flowing cream+mask gold+mask black red+sable
airedale          0.05 square brick  button   carrot wiry    tan+saddle red+saddle
australian_shepherd -0.05 medium medium tipped docked long   grey+merle+tan_points+irish black+tan_points+irish liver+merle+irish
basenji          -0.25 lean   wedge  prick    curled smooth  red+irish black+tan_points+irish
basset_hound     -0.05 low    hound  trailing sabre  smooth  tan+saddle+piebald red+piebald
beagle           -0.28 medium hound  long     sabre  short   tan+saddle+irish tan+saddle+piebald gold+piebald
bernese           0.22 heavy  medium drop     low    long    black+tan_points+irish
bichon           -0.5  small  short  drop     plume  curly   white cream
bloodhound        0.2  medium hound  trailing sabre  smooth  red+saddle black+tan_points red
border_collie    -0.05 medium wedge  tipped   low    long    black+irish black+irish+ticking liver+irish
border_terrier   -0.36 square medium button   carrot wiry    tan+grizzle wheaten+sable
borzoi            0.35 racy   long   rose     low    silky   white red+piebald grey+piebald
boston_terrier   -0.32 square flat   bat      docked smooth  black+irish
boxer             0.08 lean   broad  button   docked smooth  fawn+mask+irish fawn+brindle+mask+bib red+mask+bib
bulldog          -0.2  bully  flat   rose     docked smooth  fawn+piebald red+brindle+irish white
cairn_terrier    -0.45 small  short  prick    carrot rough   wheaten+mask grey+grizzle red wheaten
cavalier         -0.42 small  short  long     level  silky   red+parti black+tan_points+parti red
chihuahua        -0.62 toy    apple  flared   sabre  smooth  fawn cream black+tan_points fawn+piebald
chow_chow        -0.05 heavy  broad  prick    plume  fluffy  red black cream
cocker_spaniel   -0.27 medium hound  trailing docked silky   gold black liver black+parti+ticking
collie            0.05 medium long   tipped   low    fluffy  gold+sable+irish black+tan_points+irish
corgi            -0.22 low    wedge  tall     docked double  red+irish black+tan_points+irish
dachshund        -0.4  low    long   long     level  smooth  red black+tan_points liver+tan_points liver+merle
dalmatian         0.05 lean   medium drop     level  smooth  black+spots liver+spots
doberman          0.24 lean   long   tall     docked smooth  black+tan_points liver+tan_points
french_bulldog   -0.42 bully  flat   bat      docked smooth  fawn+mask black+bib cream black+piebald
german_shepherd   0.13 medium wedge  tall     low    double  tan+saddle+mask red+saddle+mask tan+sable+mask black
golden_retriever  0.05 medium medium drop     level  long    gold gold cream red
great_dane        0.45 lean   hound  drop     low    smooth  fawn+mask black+harlequin black slate fawn+brindle+mask
greyhound         0.25 racy   long   rose     low    smooth  fawn+brindle black+bib fawn+piebald slate+irish fawn
groenendael       0.1  lean   wedge  prick    low    long    black black fawn+sable+mask
husky             0.03 medium wedge  prick    plume  double  grey+agouti black+agouti red+agouti
irish_terrier    -0.18 square brick  button   carrot wiry    red wheaten slate
jack_russell     -0.45 square wedge  button   carrot short   tan+parti black+tan_points+parti
labrador          0.04 medium medium drop     level  short   black yellow liver yellow
malinois          0.1  lean   wedge  tall     low    short   fawn+sable+mask red+mask black+tan_points
maltese          -0.58 small  short  drop     plume  flowing white
mastiff           0.35 heavy  broad  drop     low    smooth  fawn+mask red+mask fawn+brindle+mask
newfoundland      0.3  heavy  broad  drop     low    long    black liver black+piebald gold+sable+mask
old_english_sheepdog 0.05 heavy medium drop   docked shaggy  grey+irish slate+piebald
papillon         -0.56 toy    apple  flared   plume  silky   red+parti black+parti
pekingese        -0.55 low    flat   drop     plume  fluffy  gold+mask cream red+sable+mask black+parti
pinscher         -0.5  lean   wedge  tall     docked smooth  red black+tan_points
pointer           0.12 lean   hound  drop     level  smooth  liver+parti+ticking black+parti+ticking liver tan+saddle+piebald
pomeranian       -0.62 toy    apple  prick    plume  fluffy  gold red+sable cream black
poodle           -0.05 square long   long     carrot curly   white black gold liver grey
pug              -0.46 bully  flat   button   curled smooth  yellow+mask black
pyrenees          0.32 heavy  medium drop     low    long    white white cream
rottweiler        0.18 heavy  broad  drop     level  short   black+tan_points
saint_bernard     0.38 heavy  broad  drop     low    double  red+mask+irish red+mask+parti
saluki            0.17 racy   long   long     low    silky   cream fawn black+tan_points
samoyed           0.0  medium wedge  prick    plume  fluffy  white white grey+agouti
schnauzer        -0.2  square brick  button   docked wiry    grey+grizzle black black+grizzle
scottish_terrier -0.38 low    brick  prick    carrot rough   black black wheaten
setter            0.15 lean   hound  long     level  silky   mahogany black+tan_points tan+spots+ticking
shiba            -0.28 medium wedge  prick    curled double  red+countershade black+tan_points+countershade
shih_tzu         -0.52 small  flat   drop     plume  flowing gold+piebald black+parti grey+irish wheaten
springer_spaniel -0.1  medium hound  long     level  silky   liver+parti red+parti black+parti+ticking
staffordshire    -0.17 bully  medium rose     level  smooth  black+bib fawn+brindle+bib red+irish slate+bib fawn+piebald
tibetan_terrier  -0.28 medium medium drop     plume  shaggy  black+irish wheaten black white grey
vizsla            0.08 lean   hound  long     level  smooth  red mahogany
weimaraner        0.18 lean   hound  long     docked smooth  mouse
westie           -0.48 small  short  prick    carrot rough   white
wheaten_terrier  -0.2  square brick  button   carrot shaggy  wheaten cream slate
wolfhound         0.48 lean   brick  rose     low    rough   grey+grizzle wheaten slate+grizzle
yorkshire_terrier -0.62 toy   short  prick    carrot flowing tan+saddle gold+saddle
"""

_PUPPY = {
    "head_size": 0.3, "forehead": 0.35, "skull_width": 0.08, "eye_size": 0.03, "leg_thickness": 0.35,
    "leg_length": -0.14, "body_length": -0.14, "belly": 0.4, "weight": 0.25, "chest_depth": -0.3,
    "neck_length": -0.15, "tail_length": -0.15, "fur_lift": 0.25, "sheen": -0.2, "ear_fold": 0.2,
}  # fmt: skip


class Breed(NamedTuple):
    traits: dict[str, float]
    colourings: list[str]


def _parse(row: str) -> tuple[str, Breed]:
    name, size, build, head, ears, tail, coat, *colourings = row.split()
    traits = dict.fromkeys(TRAITS, 0.0) | COATS[coat] | {"size": float(size), "tail_thickness": 0.5}
    for names, values in ((_BUILD, _BUILDS[build]), (_HEAD, _HEADS[head]), (_EAR, _EARS[ears]), (_TAIL, _TAILS[tail])):
        traits |= zip(names.split(), values)
    return name, Breed(traits, colourings)


BREEDS = dict(map(_parse, _TABLE.strip().splitlines()))


def individual(rng: np.random.Generator, breed: str, other: str, puppy: bool, coat: str | None) -> dict[str, float]:
    """The traits of one dog with these parents."""
    share, grooming, youth = rng.uniform(0.25, 0.5), rng.normal(0, 0.2), rng.uniform(0.6, 1) * puppy
    traits = {name: mix(value, BREEDS[other].traits[name], share) for name, value in BREEDS[breed].traits.items()}
    traits |= COATS[coat] if coat else {}
    traits["size"] = (1 + traits["size"]) * (1 - 0.45 * youth) - 1
    traits["muzzle_length"] = mix(traits["muzzle_length"], -0.9, 0.35 * youth)
    for name, about in TRAITS.items():
        value = traits[name] + youth * _PUPPY.get(name, 0)
        chance = rng.normal()
        value = (
            value + _SPREADS[name] * chance
            if name in _SPREADS
            else value * np.exp(grooming + 0.12 * chance - 0.3 * youth)
        )
        traits[name] = float(np.clip(value, about.low, about.high))
    return traits
