"""Adult women's torsos with 64 landmarks. After ARSynth (Chandran, Dibra and Huber, 2019)."""

from dataclasses import replace

try:
    from synthrender import kit
except ImportError as error:
    # Blender would print a traceback and then exit with 0.
    raise SystemExit(f"Error: {error}; run `blender -b -P install_in_blender.py` once") from None

GENTLER_FILM = {"exposure": (-0.7, 0.25), "contrast": (0, 0.35), "saturation": (-22, 10), "shake": (0, 1.5)}
SPLITS = {"train": kit.Split(22_760, 600), "val": kit.Split(10_589, 100), "test": kit.Split(10_589, 100)}


@kit.recipe(
    kit.HUMAN_OPTIONS,
    kit.VIEW_OPTIONS,
    kit.ROOM_OPTIONS,
    kit.FILM_OPTIONS,
    defaults=GENTLER_FILM,
    splits=SPLITS,
    engine="cycles",
)
def synhuman(draw: kit.Draw) -> kit.Scene:
    woman = kit.human(draw)
    camera = kit.torso_camera(draw, woman)
    room = kit.room(draw, camera, woman.clothed)
    # Full metering would pull every skin tone towards the same grey.
    film = replace(kit.film(draw), metering=0.35)
    return kit.Scene([woman], camera, room.sky, room.props, room.lights, film, room.backdrop)


if __name__ == "__main__":
    synhuman.main()
