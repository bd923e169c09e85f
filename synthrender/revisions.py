"""The revision of each generator. It rises whenever the generator's samples change, which tests/golden pins."""

REVISIONS = {
    "pictures": 1,
    "labels": 1,
    "dogs": 1,
    "dogs' clips": 2,
    "women": 1,
    "imported models": 2,
    "places": 1,
    "places in clips": 3,
    "rooms": 2,
    "skies from HDRIs": 2,
    "grounds and backdrops from photos": 1,
}
ALWAYS_USED = ("pictures", "labels")
FIRST_REVISION = 1
"""That of a dataset which records none."""
