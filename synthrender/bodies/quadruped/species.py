"""What the quadruped is given, to become one kind of animal."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.geometry.rig import Posed, Rig
from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Part


@dataclass(frozen=True, eq=False)
class Species:
    name: str
    rig: Callable[[], Rig]
    joint_ranges: Mapping[str, tuple[float, float]]
    """Degrees between neighbouring bones, for the shoulder, elbow, carpus, hip, stifle and hock."""
    pelvis_slope: float
    """Degrees by which the pelvis's long axis, the hip angle's other arm, rises towards the head."""
    leg_length: float
    """Metres from the ground to the unshaped rig's shoulder."""
    limb_radii: tuple[tuple[float, ...], tuple[float, ...]]
    """Metres at size 0, at the three lower joints of a foreleg and of a hind leg."""
    dress: Callable[[QuadrupedBody, Posed], tuple[list[Part], Array]]
    """The parts to draw, with the skin first, and the K×3 landmarks as its coat shifts them."""
