"""Reads what the shape keys of the open file do, and which of them drivers set."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np

from synthrender.blender.census import Occurrence
from synthrender.blender.clips import changed
from synthrender.bodies.imported.asset import ShapeKeys
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array


class Blocks:
    """Every relative shape key of the meshes that are shown."""

    def __init__(self, shown: list[Occurrence]) -> None:
        owners = dict.fromkeys(getattr(place.item.data, "shape_keys", None) for place in shown)
        self._owners = [owner for owner in owners if owner and owner.use_relative]
        self._blocks = [block for owner in self._owners for block in owner.key_blocks[1:]]
        self._numbers = {(b.id_data, b.path_from_id("value")): number for number, b in enumerate(self._blocks)}
        drivers = [(o, curve) for o in self._owners if o.animation_data for curve in o.animation_data.drivers]
        self._drivers = [(o, curve) for o, curve in drivers if not curve.mute and (o, curve.data_path) in self._numbers]
        self._driven = self.set_by(self._drivers)
        self._offsets: list[tuple[Array, Array]] = []
        self._follows = np.zeros((len(self._blocks), len(self._blocks)))

    def set_by(self, curves: Iterable[tuple[Any, Any]]) -> Array:
        numbers = [self._numbers.get((owner, curve.data_path), -1) for owner, curve in curves]
        return np.isin(np.arange(len(self._blocks)), numbers)

    def values(self) -> Array:
        return np.array([block.value for block in self._blocks])

    def at_zero(self) -> list[tuple[Any, str, Any]]:
        """The settings that turn them all off."""
        settings = (("slider_min", -10), ("slider_max", 10), ("value", 0))
        off = [(block, name, value) for block in self._blocks for name, value in settings]
        return [(curve, "mute", True) for _, curve in self._drivers] + off

    def measure(self, vertices: Callable[[], Array | None], unshaped: Array) -> None:
        """Find what each moves. They must be at zero."""
        for block in self._blocks:
            with changed([(block, "value", 1)]):
                if (shaped := vertices()) is None:
                    raise SynthrenderError(
                        f"the shape key {block.name!r} changes the number of vertices; apply the modifiers"
                    )
            moved = np.flatnonzero((shaped != unshaped).any(axis=1))
            self._offsets.append((moved, shaped[moved] - unshaped[moved]))

    def find_followers(self) -> None:
        """A driver may make one key follow another, as teeth follow a jaw."""
        targets = [target for _, curve in self._drivers for each in curve.driver.variables for target in each.targets]
        before = self.values()
        for number in np.flatnonzero(~self._driven) if any("key_blocks" in each.data_path for each in targets) else ():
            block = self._blocks[number]
            far = block.slider_min if block.value > block.slider_max / 2 else block.slider_max
            with changed([(block, "value", far)]):
                bpy.context.view_layer.update()
                change = self.values() - before
                self._follows[number] = change * self._driven / (change[number] or 1)

    def joined(self, history: Array, rows: int) -> tuple[ShapeKeys, Array, Array]:
        """Keys that have one name and always one value become one. `history` has a column for each.

        Returns them, their offsets, and the number of a block that stands for each.
        """
        groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for number, block in enumerate(self._blocks):
            traits = history[:, number], self._follows[:, number], self._driven[number]
            groups[block.name, *(each.tobytes() for each in traits)].append(number)
        first = np.array([group[0] for group in groups.values()], int)
        offsets = np.zeros((len(groups), rows, 3), np.float32)
        follows = np.zeros((len(groups), len(groups)))
        for key, group in enumerate(groups.values()):
            follows[key] = self._follows[group][:, first].sum(axis=0)
            for moved, offset in (self._offsets[number] for number in group):
                offsets[key, moved] += offset
        return ShapeKeys([self._blocks[number].name for number in first], self._driven[first], follows), offsets, first
