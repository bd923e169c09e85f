import numpy as np
import pytest
from PIL import Image

from synthrender import SynthrenderError
from synthrender.bodies.human.anatomy import LANDMARKS as HUMAN
from synthrender.bodies.quadruped.anatomy import LANDMARKS as DOG
from synthrender.dataset.overlay import draw_landmarks
from synthrender.geometry.skeleton import Skeleton
from synthrender.sides import Sides

SPELLINGS = [
    ("eyeL", "eyeR"), ("forelegL1", "forelegR1"), ("LF_paw", "RF_paw"), ("paw_fl", "paw_fr"), ("leftear", "rightear"),
    ("L_Eye", "R_Eye"), ("Left Eye", "Right Eye"), ("hand.L", "hand.R"), ("LShoulder", "RShoulder"), ("L1", "R1"),
    ("RL_foot", "RR_foot"), ("LR hoof", "RR hoof"), ("frontleftpaw", "frontrightpaw"), ("L_F_Knee", "R_F_Knee"),
    ("mixamorig:LeftArm", "mixamorig:RightArm"), ("left_brow_right_end", "right_brow_left_end"), ("FLP", "FRP"),
    ("Ohr links", "Ohr rechts"), ("左目", "右目"), ("left_rib_L2", "right_rib_L2"), ("HIP-LEFT", "hip_right"),
]  # fmt: skip
MIDLINE = ["tail", "ear", "rear", "collar", "lip", "rump", "chin_cleft", "tail_1", "tail_2", "spine1", "spine2"]


def test_every_usual_spelling_is_paired_and_nothing_else():
    names = [*MIDLINE, *(right for _, right in SPELLINGS), *(left for left, _ in SPELLINGS)]
    sides = Sides.of(names)
    assert sides.pairs == SPELLINGS and sides.mirrorable and not sides.doubtful
    assert sides.side == [""] * len(MIDLINE) + ["right"] * len(SPELLINGS) + ["left"] * len(SPELLINGS)
    assert [sides.flip[twin] for twin in sides.flip] == list(range(len(names)))


@pytest.mark.parametrize(
    "unsure",
    [["left_ear"], ["LF_paw"], ["wingR"], ["paw1", "paw2"], ["oreille_g", "oreille_d"], ["earL", "ear_l", "earR"]],
)
def test_one_name_in_doubt_stops_mirroring(unsure):
    sides = Sides.of(["nose", "eyeL", "eyeR", *unsure])
    assert sides.doubtful == unsure and not sides.mirrorable and sides.flip[3:] == list(range(3, 3 + len(unsure)))
    assert "eyeL/eyeR" in sides.describe() and unsure[0] in sides.describe()


def test_names_that_tell_no_sides_are_not_mirrored():
    assert not Sides.of(["1", "2", "3"]).mirrorable and not Sides.of(["nose", "tail"]).mirrorable
    assert Sides.of(["lsho", "rsho", "lelb", "nose"]).doubtful == ["lelb"]


def test_stated_pairs_settle_doubt_and_overrule_spelling():
    sides = Sides.of(["1", "2", "3", "4"], [("3", "1")])
    assert sides.mirrorable and sides.flip == [2, 1, 0, 3] and sides.side == ["right", "", "left", ""]
    sides = Sides.of(["eyeL", "eyeR", "L5", "L1", "R1"], [("L5", "L5"), ("l1", "l1"), ("R1", "R1")])
    assert sides.mirrorable and sides.pairs == [("eyeL", "eyeR")] and sides.side[2:] == [""] * 3
    assert Sides.of(["rig:near", "rig:off"], ["rig:near:Rig:Off"]).stated == [("rig:near", "rig:off")]
    assert Sides.of(["nose", "tail"], [("nose", "nose"), ("tail", "tail")]).mirrorable


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [([("a", "z")], "unknown landmark 'z'"), ([("a", "b"), ("a", "c")], "both b and c"), (["ab"], "two landmarks")],
)
def test_bad_pairs_are_refused(pairs, cause):
    with pytest.raises(SynthrenderError, match=cause):
        Skeleton.from_chains(["a", "b", "c"], [], pairs)


@pytest.mark.parametrize("landmarks", [DOG, HUMAN])
def test_the_built_in_subjects_are_in_no_doubt(landmarks):
    lefts = [name for name in landmarks.names if name.startswith("left_")]
    assert landmarks.sides.mirrorable and landmarks.sides.pairs == [(name, "right" + name[4:]) for name in lefts]


def test_overlays_colour_sides_by_the_same_rule():
    def colours(names, pairs=()):
        picture, points = Image.new("RGB", (600, 20)), np.array([[[100, 10], [300, 10], [500, 10]]])
        draw_landmarks(picture, names, [], points, np.full((1, 3), 2), pairs)
        return [picture.getpixel((x, 10)) for x in (100, 300, 500)]

    plain = colours(["left_eye", "nose", "right_eye"])
    assert len(set(plain)) == 3 and plain == colours(["eyeL", "tail", "eyeR"]) == colours(list("abc"), [["a", "c"]])
