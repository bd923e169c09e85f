"""MMPose's metainfo file, which names the keypoints of a COCO export."""

from synthrender.dataset.exports.skeletons import Labelling
from synthrender.dataset.exports.text import python_literal as literal

_SIGMA = 0.05


def metainfo(name: str, skeleton: Labelling) -> str:
    names, sides = skeleton.names, skeleton.sides
    swaps = ["" if twin == place else names[twin] for place, twin in enumerate(sides.flip)]
    lines = [] if sides.mirrorable else ["# Not all sides are known, so train without RandomFlip and flip_test."]
    lines += ["dataset_info = dict(", f"    dataset_name={literal(name)},", "    keypoint_info={"]
    for place, (own, swap) in enumerate(zip(names, swaps)):
        lines.append(f"        {place}: dict(name={literal(own)}, id={place}, swap={literal(swap)}),")
    lines += ["    },", "    skeleton_info={"]
    for place, (a, b) in enumerate(skeleton.edges):
        lines.append(f"        {place}: dict(link={literal((names[a], names[b]))}, id={place}),")
    lines += [
        "    },",
        f"    joint_weights={[1.0] * len(names)},",
        "    # A placeholder: sigmas are the spread between people who label, which rendered labels do not have.",
        f"    sigmas={[_SIGMA] * len(names)},",
        ")",
    ]
    return "\n".join(lines) + "\n"
