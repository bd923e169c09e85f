"""Remembers which pictures synthrender made itself, as opposed to those that a user brought."""

from weakref import WeakValueDictionary

from synthrender.geometry.vectors import Array

_MADE: WeakValueDictionary[int, Array] = WeakValueDictionary()


def procedural(picture: Array) -> Array:
    picture.flags.writeable = False
    _MADE[id(picture)] = picture
    return picture


def is_procedural(picture: Array) -> bool:
    return _MADE.get(id(picture)) is picture
