"""What may hide a landmark."""

from enum import IntEnum


class Occluder(IntEnum):
    NOTHING = 0
    BODY = 1
    CLOTHES = 2
    HAIR = 3
    OTHER = 4
