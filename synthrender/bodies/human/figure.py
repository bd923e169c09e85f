"""Shapes the rig to one woman's build."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec.structs import asdict

from synthrender.bodies.human import adults
from synthrender.bodies.human.anatomy import SIDES, human_rig, patch, region
from synthrender.bodies.human.body import HumanBody, Shape
from synthrender.bodies.human.breasts import Breast, grade, raise_breast
from synthrender.bodies.human.envelope import Envelope
from synthrender.geometry.rig import Form


@dataclass(frozen=True, eq=False)
class Figure:
    wall: Form
    """The shaped body, with a bare chest wall in place of the breasts."""
    breasts: tuple[Breast, Breast]
    belly: Envelope
    axis_x: float
    """Metres forward to the middle of the ribcage."""

    def form(self, lifts: tuple[float, float] = (0, 0)) -> tuple[Form, list[float]]:
        """The whole body and its breast volumes. A bra or a raised arm lifts a breast."""
        vertices = self.wall.vertices.copy()
        volumes = [raise_breast(vertices, breast, self.belly, lift) for breast, lift in zip(self.breasts, lifts)]
        return replace(self.wall, vertices=vertices), volumes

    def facts(self) -> dict[str, Any]:
        """As she stands upright and unsupported."""
        form, volumes = self.form()
        return {
            **{f"{side}_breast_volume": round(volume) for side, volume in zip(SIDES, volumes)},
            **{f"{side}_ptosis_grade": grade(form.vertices, side) for side in SIDES},
        }


def figure(body: HumanBody) -> Figure:
    wall = shaped(body.shape, body.pose.smile)

    fold = min(wall.vertices[patch(side)[1], 2].min() for side in SIDES)
    trunk = wall.vertices[region("without_arms")]
    band = trunk[abs(trunk[:, 2] - fold) < 0.05, 0]
    axis_x = float(band.min() + band.max()) / 2
    left, right = (_breast(side, body.shape) for side in SIDES)
    return Figure(wall, (left, right), Envelope.around(trunk, fold - 0.16, fold + 0.02, axis_x).softened(), axis_x)


def shaped(shape: Shape, smile: float = 0) -> Form:
    """With a bare chest wall in place of the breasts."""
    rig, weight, muscle = human_rig(), shape.weight, shape.muscle
    keys = {name: value for name, value in asdict(shape).items() if name in rig.key_names} | asdict(shape.ancestry)
    keys |= {"heavy": max(weight, 0), "thin": max(-weight, 0), "muscular": max(muscle, 0), "soft": max(-muscle, 0)}
    keys |= {"arm_fat": 0.4 * max(weight, 0), "face_fullness": 0.3 * weight, "height": 0}
    keys |= {"age": (shape.age - adults.YOUNGEST) / (adults.OLDEST - adults.YOUNGEST), "smile": smile}
    for side, sign in zip(SIDES, (1, -1)):
        keys[f"{side}_breast_width"] = shape.breast_width + sign * shape.asymmetry
        keys[f"{side}_breast_spacing"] = shape.breast_spacing
        keys[f"{side}_breast_height"] = shape.breast_height - sign * shape.asymmetry
    form = rig.shaped(keys)
    # Height goes last, so that it comes out exactly whatever the other keys did to it.
    taller, crown = rig.keys[rig.key_names.index("height")], rig.vertices[:, 2].argmax()
    amount = (shape.height - form.vertices[crown, 2]) / taller[crown, 2]
    count = len(form.vertices)
    return Form(rig, form.vertices + np.float32(amount) * taller[:count], form.joints + amount * taller[count:])


def _breast(side: str, shape: Shape) -> Breast:
    surgery = shape.surgeries[side]
    lean = shape.asymmetry * (1 - 2 * SIDES.index(side))
    rebuilt = surgery == "reconstruction"
    return Breast(
        side,
        volume=max(shape.breast_volume * (1 + lean / 2), adults.LEAST_VOLUME),
        ptosis=0.05 if rebuilt else min(shape.ptosis * (1 + lean / 2), 3),
        firmness=shape.firmness,
        projection=shape.breast_projection - rebuilt,
        implant=rebuilt or surgery == "implants",
        areola=shape.areola / 100 * (1 + lean / 6),
        nipple=shape.nipple / 100,
        flat=surgery == "mastectomy",
    )
