"""All that decides one woman at one moment. Its limits are what keeps her an adult in a neutral pose."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from synthrender.bodies.human import adults
from synthrender.bodies.human.rest import human_rest_shape
from synthrender.errors import SynthrenderError
from synthrender.scene.body import Body
from synthrender.scene.data import Data, LinearRGB, OutOfLimits, Unit, plain, with_changes, within
from synthrender.scene.marking import marking

Surgery = Literal["none", "implants", "reduction", "mastectomy", "reconstruction"]
HairstyleName = Literal[
    "pixie", "bob", "shoulder_length", "long", "over_shoulders", "wavy", "curly", "afro", "ponytail", "braid", "bun"
]
UpperGarment = Literal[
    "none", "bra", "sports_bra", "swimsuit", "tank_top", "t_shirt", "blouse", "sweater", "dress", "gown", "jacket"
]
LowerGarment = Literal["briefs", "leggings", "jeans", "trousers", "shorts", "skirt"]
ArmPose = Literal["arms_down", "on_hips", "behind_back", "raised", "overhead"]
WITH_BRIEFS = ("swimsuit", "dress", "gown")
"""These leave no room for another lower garment."""

_Feature = Annotated[float, within(-0.8, 0.8, "a feature of the face")]
_Number = Annotated[int, within(0, 10**9)]


class Ancestry(Data, frozen=True):
    """Shares that sum to 1."""

    african: Unit
    asian: Unit
    caucasian: Unit


class Shape(Data, frozen=True):
    age: Annotated[float, within(adults.YOUNGEST, adults.OLDEST, "in years")]
    height: Annotated[float, within(adults.SHORTEST, 1.95, "in metres")]
    weight: Annotated[float, within(-0.8, 2, "thin to heavy")]
    muscle: Annotated[float, within(-1, 1, "soft to muscular")]
    proportions: Annotated[float, within(-1, 1, "uncommon to classical")]
    shoulders: Annotated[float, within(-1, 1.5, "shoulder breadth")]
    ribcage: Annotated[float, within(-0.3, 1.1, "the ribcage's girth")]
    waist: Annotated[float, within(-1, 1.5, "waist girth")]
    hips: Annotated[float, within(-0.2, 1.2, "hip girth")]
    torso_length: Annotated[float, within(-0.7, 1, "short to long")]
    belly: Annotated[float, within(-0.3, 0.6, "flat to round")]
    neck_length: Annotated[float, within(-0.6, 0.6, "short to long")]
    face_width: _Feature
    nose_width: _Feature
    nose_length: _Feature
    mouth_width: _Feature
    lip_fullness: _Feature
    chin: _Feature
    cheekbones: _Feature
    breast_volume: Annotated[float, within(adults.LEAST_VOLUME, 1600, "each breast's, in millilitres")]
    ptosis: Annotated[float, within(0, 3, "sag, which rounds to Regnault's grade")]
    firmness: Annotated[float, within(0, 1, "soft to firm")]
    breast_projection: Annotated[float, within(-1, 1, "round to pointed")]
    breast_width: Annotated[float, within(-1.4, 1.4, "the footprint's size")]
    breast_spacing: Annotated[float, within(-0.8, 1, "close to wide set")]
    breast_height: Annotated[float, within(-1.8, 0.9, "low to high set")]
    areola: Annotated[float, within(2.4, 8, "diameter in centimetres")]
    nipple: Annotated[float, within(0.7, 1.7, "diameter in centimetres")]
    asymmetry: Annotated[float, within(-0.5, 0.5, "how much larger and lower the left breast is")]
    ancestry: Ancestry
    left_surgery: Surgery
    right_surgery: Surgery

    @property
    def surgeries(self) -> dict[str, Surgery]:
        return {"left": self.left_surgery, "right": self.right_surgery}


class Skin(Data, frozen=True):
    skin_tone: Annotated[float, within(0, 1, "palest to darkest")]
    moles: Annotated[int, within(0, 1000)]
    freckles: bool
    tan_lines: bool
    marker_lines: bool
    """A surgeon's markings."""
    lipstick: bool


class Hair(Data, frozen=True):
    hairstyle: HairstyleName
    hair_color: LinearRGB
    """Before any greying."""
    greying: bool
    """Whether it turns grey between 48 and 80."""


class Clothes(Data, frozen=True):
    """A design's number fixes its cut, fabric and print."""

    garment: UpperGarment
    garment_design: _Number
    lower_garment: LowerGarment
    lower_garment_design: _Number


class ArmStyle(NamedTuple):
    """One way to hold an arm pose. Each pose takes those of the numbers that apply to it."""

    spread: Unit
    bend: Unit
    folded: bool
    """Whether lifted arms are folded at the elbow."""
    variation: _Number
    """Numbers the small ways in which the two arms differ."""


class Posture(Data, frozen=True):
    twist: Annotated[float, within(-31, 31, "degrees that the shoulders turn left against the hips")]
    lean: Annotated[float, within(-12, 17, "degrees forwards")]
    sway: Annotated[float, within(-12, 12, "degrees sideways")]
    hip_drop: Annotated[float, within(-9, 9, "degrees that the right hip is lower")]
    feet_apart: Annotated[float, within(0, 1, "close to a little apart")]
    head_turn: Annotated[float, within(-60, 60, "degrees to her left")]
    head_pitch: Annotated[float, within(-28, 28, "degrees up")]
    head_tilt: Annotated[float, within(-22, 22, "degrees to her right")]
    gaze_turn: Annotated[float, within(-35, 35, "degrees to her left")]
    gaze_pitch: Annotated[float, within(-12, 12, "degrees up")]
    smile: Annotated[float, within(0, 0.55, "none to slight")]
    arms: ArmPose
    arm_style: ArmStyle
    next_arms: ArmPose
    next_arm_style: ArmStyle
    arm_change: Annotated[float, within(0, 1, "how far the arms have come towards the next pose")]


class HumanBody(Body, frozen=True, tag="human"):
    shape: Shape
    skin: Skin
    hair: Hair
    clothes: Clothes
    pose: Posture

    @classmethod
    def from_plain(cls, content: Any) -> Self:
        try:
            body = super().from_plain(content)
        except OutOfLimits as error:
            raise SynthrenderError(f"adults only: {error}") from None
        shape, clothes = plain(body.shape), body.clothes
        # Shares that sum to anything else would shrink or stretch the whole figure.
        if abs((total := sum(shape["ancestry"].values())) - 1) > 1e-6:
            raise SynthrenderError(f"adults only: the shares of shape.ancestry must sum to 1, not {total:.7g}")
        adults.require_grown(shape, "mastectomy" in body.shape.surgeries.values())
        if clothes.garment in WITH_BRIEFS and clothes.lower_garment != "briefs":
            raise SynthrenderError(f"a {clothes.garment} is worn with briefs, not with {clothes.lower_garment}")
        if body.landmarks:
            marking(human_rest_shape(), body.landmarks)
        return body

    def changed(self, **changes: Any) -> Self:
        """New `arms` end any change of pose, and a one-piece `garment` brings its briefs."""
        named = {path.rpartition(".")[2]: value for path, value in changes.items()}
        implied: dict[str, Any] = {"arm_change": 0} if "arms" in named else {}
        if named.get("garment") in WITH_BRIEFS:
            implied["lower_garment"] = "briefs"
        try:
            content = with_changes(plain(self), implied | changes)
        except SynthrenderError as error:
            raise SynthrenderError(f"adults only: {error}") from None
        return self.from_plain(content)
