"""The option that takes subjects from a file of bodies, in place of drawing them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from synthrender.bodies.files import read_bodies
from synthrender.errors import SynthrenderError
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Input, Option
from synthrender.scene.body import Body
from synthrender.scene.data import plain

B = TypeVar("B", bound=Body)


class BodyList(Input):
    bodies: list[Body]


@dataclass(frozen=True)
class BodyFile(Option):
    def _parse(self, value: Any) -> BodyList:
        if isinstance(value, BodyList):
            return value
        listed = BodyList(Path(value).expanduser().resolve())
        listed.bodies, listed.noun = read_bodies(listed), "file"
        listed.digest = hashlib.sha256(json.dumps(plain(listed.bodies)).encode()).hexdigest()[:16]
        return listed

    def show(self, setting: BodyList) -> str:
        return setting

    @property
    def accepts(self) -> str:
        return "a JSON file, as `synthrender bodies` writes"


BODIES = BodyFile("bodies", None, "bodies to show in turn, in place of drawing them")


def stored_body(own: Draw, kind: type[B], options: Iterable[Option]) -> B | None:
    """This subject's body from the file, at the origin; or None without a file. `options` would have drawn it."""
    if not (listed := own.settings[BODIES.name]):
        return None
    for option in options:
        if option.name != BODIES.name and own.settings[option.name] != option.parse(option.default):
            raise SynthrenderError(f"{option.name} cannot be set, as the bodies come from {listed}; change them there")
    if own.duration:
        raise SynthrenderError(f"a body is one moment, so those of {listed} cannot make clips; set frames=1")
    number = (own.clip * own.slots + (own.slot or 0)) % len(listed.bodies)
    if not isinstance(body := listed.bodies[number], kind):
        raise SynthrenderError(f"{listed}, body {number}: this recipe takes a {kind.kind()}, not a {body.kind()}")
    own.note(body=number)
    return replace(body, position=(0, 0, 0), yaw=0, detail=own.detail)
