"""One woman before (view 0) and after (view 1) a breast reduction. Nothing else differs between the two."""

from synthrender import kit

BEFORE = {"surgery": "none", "breast_volume": (750, 1100), "ptosis": (1.6, 3)}
AFTER = {"surgery": "reduction", "breast_volume": (400, 500), "ptosis": 0.1}


@kit.recipe(kit.HUMAN_OPTIONS, kit.VIEW_OPTIONS, defaults={"clothed": 0, "pose": "arms_down"}, views=2, engine="cycles")
def before_and_after(draw):
    woman = kit.human(draw, **(BEFORE, AFTER)[draw.view])
    camera = kit.torso_camera(draw, woman)
    room = kit.room(draw, camera)
    return kit.Scene([woman], camera, room.sky, room.props, room.lights, kit.Film(metering=0.35))


if __name__ == "__main__":
    before_and_after.main()
