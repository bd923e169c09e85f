"""The random generator that a recipe receives."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import MAX_SUBJECTS, SPLITS
from synthrender.revisions import ALWAYS_USED
from synthrender.sampling.options import Choice, Option, Share
from synthrender.scene.body import Detail, Seed
from synthrender.scene.camera import Size

NEGATIVES = Share("negatives", 0, "pictures without a subject")
_PLANS: dict[Hashable, Any] = {}
_MOST_PLANS = 4 * MAX_SUBJECTS
_IDS_PER_SPLIT = 10**12
T = TypeVar("T")


def split_of(subject_id: int) -> str:
    return SPLITS[min(subject_id // _IDS_PER_SPLIT, len(SPLITS) - 1)]


def _are_strangers(wanted: Option, listed: Option) -> bool:
    """As a dog's `pose` and a woman's are."""
    if wanted is listed or not (isinstance(wanted, Choice) and isinstance(listed, Choice)):
        return False
    return set(wanted.names or wanted.default).isdisjoint(listed.names or listed.default)


@dataclass(frozen=True)
class Address:
    """Where a sample stands in its dataset. With the settings, this alone decides the sample."""

    seed: int
    split: str
    index: int
    clip: int
    frame: int
    view: int
    individual: int
    size: Size
    detail: float
    slots: int
    """The most subjects that a picture holds."""


class Draw(np.random.Generator):
    """A NumPy generator that also draws options by name, and records them in the sample's `params`.

    All frames and views of one clip get the same numbers. Each option and each named stream has its own
    sequence, so fixing one option leaves everything else as it was.
    """

    def __init__(
        self, options: Mapping[str, Option], settings: Mapping[str, Any], address: Address, slot: int | None = None
    ) -> None:
        self.options, self.settings, self.address, self.slot = options, settings, address, slot
        self.split, self.index, self.size = address.split, address.index, address.size
        self.slots = address.slots
        self.clip, self.frame, self.view = address.clip, address.frame, address.view
        self.time: float = address.frame / settings["fps"]
        self.duration: float = (settings["frames"] - 1) / settings["fps"]
        self.subject_id = SPLITS.index(address.split) * _IDS_PER_SPLIT + (slot or 0) * 10**10 + address.individual
        self.detail = Detail(address.detail * min(max(max(address.size) / 256, 0.3), 3), pores=max(address.size) > 384)
        self._clip_seed = Seed(
            address.seed, (SPLITS.index(address.split), 0, address.clip, 0 if slot is None else slot + 1)
        )
        self._seed = Seed(address.seed, (SPLITS.index(address.split), 1, address.individual, slot or 0))
        self.params: dict[str, Any] = {}
        self.generators = set(ALWAYS_USED)
        self._subjects: dict[int, Draw] = {}
        super().__init__(self.stream("").bit_generator)

    def __getitem__(self, name: str) -> Any:
        """The option's value for this picture, or None if it is on `auto`."""
        if name not in self.options:
            raise unknown("option", name, self.options)
        if name not in self.params:
            option, setting = self.options[name], self.settings[name]
            if setting is None:
                return None
            self.params[name] = option.draw(setting, (self.traits if option.individual else self.stream)(f"={name}"))
        return self.params[name]

    def get(self, name: str, auto: Any) -> Any:
        """The option's value, or `auto` if it is left to the recipe. Either is recorded."""
        value = self[name] if name in self.options else self.params.get(name)
        return self.params.setdefault(name, auto if value is None else value)

    def fix(self, **values: Any) -> None:
        """Override options for this picture, with anything that `--set` would accept."""
        for name, value in values.items():
            if name not in self.options:
                raise unknown("option", name, self.options)
            self.settings = {**self.settings, name: self.options[name].parse(value)}
            self.params.pop(name, None)

    def require(self, options: Iterable[Option], **fixed: Any) -> None:
        """Add, at their defaults, the options that the recipe does not offer to `--set`; then fix some."""
        missing = {}
        for option in options:
            if option.name not in self.options:
                missing[option.name] = option
            elif self.slot is not None and _are_strangers(option, self.options[option.name]):
                raise SynthrenderError(
                    f"the recipe lists an option {option.name} that is not this subject's; "
                    "with two kinds of subject, list neither's options and give them as keywords"
                )
        self.options = {**self.options, **missing}
        self.settings = {**self.settings, **{name: option.parse(option.default) for name, option in missing.items()}}
        self.fix(**fixed)

    def note(self, **values: Any) -> None:
        """Record more in `params`."""
        self.params.update(values)

    def uses(self, *generators: str) -> None:
        """Declare that this sample depends on these of `REVISIONS`."""
        self.generators.update(generators)

    def once_per_clip(self, inputs: Hashable, plan: Callable[[], T]) -> T:
        """What `plan` gives, kept for the clip's other frames. `inputs` are all that it reads but streams."""
        if not self.duration:
            return plan()
        key = (plan.__code__, self.address.seed, self.subject_id, self.clip, self.duration, inputs)
        _PLANS[key] = kept = _PLANS.pop(key) if key in _PLANS else plan()
        if len(_PLANS) > _MOST_PLANS:
            del _PLANS[next(iter(_PLANS))]
        return kept

    def stream(self, name: str) -> np.random.Generator:
        """A generator for one aspect of this clip."""
        return self._clip_seed.stream(name)

    def traits(self, name: str) -> np.random.Generator:
        """A generator for one aspect of the individual: the same in every picture of it."""
        return self._seed.stream(name)

    def subject(self, slot: int = 0) -> "Draw":
        """The generator of one of the scene's subjects, numbered from 0."""
        if not 0 <= slot < MAX_SUBJECTS:
            raise SynthrenderError(f"subjects are numbered from 0 to {MAX_SUBJECTS - 1}, not {slot}")
        if slot not in self._subjects:
            self._subjects[slot] = Draw(self.options, self.settings, self.address, slot)
            self._subjects[slot].generators = self.generators
        return self._subjects[slot]

    def record(self, subject_ids: list[int]) -> dict[str, Any]:
        """All that was drawn, with each subject's own values in the scene's order."""
        by_id = {draw.subject_id: draw.params for draw in self._subjects.values()}
        return {**self.params, "subjects": [by_id.get(subject_id, {}) for subject_id in subject_ids]}

    def strands(self, count: float) -> int:
        """Scale a number of strands that suits 256 pixels to this picture's size and quality."""
        return self.detail.count(count)

    @property
    def is_negative(self) -> bool:
        """Whether the scene's subjects will be left out."""
        return (
            self.options[NEGATIVES.name] == NEGATIVES and bool(self.settings[NEGATIVES.name]) and self[NEGATIVES.name]
        )

    @property
    def origin(self) -> dict[str, Any]:
        """The fields that a body takes from where it is drawn."""
        return {"id": self.subject_id, "seed": self._seed, "clip_seed": self._clip_seed, "detail": self.detail}
