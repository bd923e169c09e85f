"""A quadruped as data. No length in its pose is in metres, so one pose suits any shape."""

from typing import Annotated

from synthrender.scene.body import Body
from synthrender.scene.data import Data, Degrees, within

_Share = Annotated[float, within(-0.001, 1.1)]
_LegLengths = Annotated[float, within(-20, 20)]


class Shape(Data, frozen=True):
    """The rig's shape keys, which leave it as it is at 0; then the carriage of ears and tail."""

    size: Annotated[float, within(-0.75, 0.7, "overall scale; 0 stands 0.55 m at the withers, -0.5 half that")]
    weight: Annotated[float, within(-0.5, 1.6, "skinny to fat")]
    leg_length: Annotated[float, within(-0.68, 0.35, "leg length")]
    leg_thickness: Annotated[float, within(-0.15, 1.1, "bone and paw thickness")]
    body_length: Annotated[float, within(-0.4, 0.3, "length of the back")]
    chest_width: Annotated[float, within(-0.15, 0.8, "chest and hip width")]
    chest_depth: Annotated[float, within(-0.6, 1.2, "chest depth")]
    belly: Annotated[float, within(-0.6, 1.4, "tucked up to level")]
    neck_length: Annotated[float, within(-0.65, 0.35, "neck length")]
    neck_thickness: Annotated[float, within(-0.15, 1, "neck thickness")]
    head_size: Annotated[float, within(-0.15, 0.8, "head size")]
    skull_width: Annotated[float, within(-0.15, 0.55, "skull width")]
    forehead: Annotated[float, within(-0.4, 1.4, "flat to domed, with a steep stop")]
    muzzle_length: Annotated[float, within(-0.9, 0.4, "muzzle length")]
    muzzle_width: Annotated[float, within(-0.2, 0.8, "muzzle width")]
    muzzle_depth: Annotated[float, within(-0.25, 0.4, "muzzle depth")]
    jowls: Annotated[float, within(0, 1.8, "how far the lips hang")]
    nose_size: Annotated[float, within(-0.25, 0.5, "nose size")]
    eye_size: Annotated[float, within(-0.2, 0.5, "eye size")]
    ear_length: Annotated[float, within(-0.6, 1.5, "ear length")]
    ear_width: Annotated[float, within(-0.3, 0.9, "ear width")]
    ear_roundness: Annotated[float, within(0, 1, "pointed to round")]
    ear_flatness: Annotated[float, within(0, 1, "cupped to flat")]
    tail_length: Annotated[float, within(-0.88, 0.3, "tail length; -0.8 is docked")]
    tail_thickness: Annotated[float, within(0, 1.5, "tail thickness")]
    ear_drop: Annotated[float, within(0, 1, "erect (0) to hanging from the base (1)")]
    ear_fold: Annotated[float, within(0, 1, "how far the ear's upper half tips forward")]
    ear_spread: Annotated[float, within(-20, 60, "degrees by which the ears lean outwards")]
    tail_lift: Annotated[float, within(-72, 100, "degrees of the tail's base above the line of the back")]
    tail_curl: Annotated[float, within(-30, 400, "degrees through which the tail curls upwards")]


class Coat(Data, frozen=True):
    color: str
    pattern: str
    """Names joined by +, each laid over the last."""
    spot_size: Annotated[float, within(0.2, 5, "scales spots, patches and stripes")]
    fur: bool
    """Whether it has strands, or only their colours on the skin."""
    fur_length: Annotated[float, within(0.004, 0.25, "on the body; this and the next six are metres at size 0")]
    leg_fur: Annotated[float, within(0.003, 0.12, "on the legs")]
    head_fur: Annotated[float, within(0.003, 0.14, "on the skull")]
    beard: Annotated[float, within(0.002, 0.14, "on the muzzle and brows")]
    ear_fur: Annotated[float, within(0.003, 0.16, "on the ears")]
    tail_fur: Annotated[float, within(0.004, 0.25, "on the tail")]
    feathering: Annotated[float, within(0, 0.15, "extra length on the chest, the belly and the backs of the legs")]
    fur_lift: Annotated[float, within(0.05, 1.5, "sleek to standing off")]
    fur_droop: Annotated[float, within(0, 2.5, "how much it hangs, which also parts it along the back")]
    fur_curl: Annotated[float, within(0, 1, "straight, wavy or curly")]
    fur_clump: Annotated[float, within(0, 0.9, "how far it gathers into locks")]
    fur_mess: Annotated[float, within(0, 0.8, "combed to tousled")]
    sheen: Annotated[float, within(0, 1, "matt to glossy")]


class TrunkPose(Data, frozen=True):
    front: _Share
    """The shoulders' height, from lying (0) to standing at full stretch (1)."""
    rear: _Share
    chest_roll: Degrees
    hip_roll: Degrees
    bend: Degrees
    """How far the hindquarters swing round to its right."""
    arch: Degrees
    seated: _Share
    rise: tuple[_LegLengths, _LegLengths]
    """Of the shoulders and the hips, above where they would stand."""


class LegPose(Data, frozen=True):
    """What a leg would like. It comes as near as its joints, the ground and the other legs allow."""

    angles: tuple[Degrees, Degrees, Degrees, Degrees, Degrees, Degrees]
    """Toe-out, spread, shoulder-blade swing, and its three joint angles."""
    paw: tuple[_LegLengths, _LegLengths, _LegLengths]
    """Forwards, outwards and upwards from the ground under its shoulder or hip."""
    planted: _Share
    """How firmly the paw is held there."""
    bearing: _Share
    """1 while the paw bears weight, which holds its pastern to `slope`."""
    slope: Degrees
    """How far the pastern points forward of straight down."""
    resting_slope: Degrees
    """The same, without the stride's swing."""
    limp: _Share
    """How much it lets itself lie on the ground."""


class HeadPose(Data, frozen=True):
    head_turn: Degrees
    """To its left."""
    head_pitch: Degrees
    head_tilt: Degrees
    neck: Degrees
    """Upwards from the rig's own. It sinks no further than lets the head rest on the ground."""
    mouth: _Share
    tongue: _Share
    ears_back: tuple[Degrees, Degrees]
    ears_out: Degrees


class TailPose(Data, frozen=True):
    tail_raised: Degrees
    """Above its usual carriage."""
    tail_relaxed: _Share
    tail_down: _Share
    """1 when it sits or lies."""
    tail_side: Annotated[float, within(-1, 1)]
    """Where the tail goes when it curls or meets the ground."""
    wag: Degrees


class QuadrupedPose(Data, frozen=True):
    trunk: TrunkPose
    left_fore: LegPose
    right_fore: LegPose
    left_hind: LegPose
    right_hind: LegPose
    head: HeadPose
    tail: TailPose
    settling: bool
    """Whether limp legs still sink to the ground and give way, or have their angles from having done so."""


class QuadrupedBody(Body, frozen=True, tag="quadruped"):
    species: str
    shape: Shape
    coat: Coat
    pose: QuadrupedPose
    collar: bool
