"""Dogs with 25 landmarks, as people photograph them. After SyDog (Shooter, Malleson and Hilton, 2021)."""

try:
    from synthrender import kit
except ImportError as error:
    # Blender would print a traceback and then exit with 0.
    raise SystemExit(f"Error: {error}; run `blender -b -P install_in_blender.py` once") from None

OPTIONS = [
    kit.Choice("box", ["outline"], "landmarks: their extent plus 10 px, as in SyDog", names=["outline", "landmarks"]),
]
PAPER = {
    "shapes": "eight",
    "pattern": "solid,countershade,sable,tan_points,saddle,mask,brindle,merle,spots,irish,piebald,tricolor",
    "color": "black,liver,mahogany,red,tan,gold,fawn,yellow,wheaten,cream,white,grey,slate,mouse",
    "pose": "stand,sit,sphinx,walk,trot,pace,transverse_gallop,rotary_gallop,jump",
    "ground": "grass,autumn_leaves,forest_leaves,cracked_mud,dry_mud,cobble,pebbles,sand,snow,tiles",
    "sky": "city,dawn,forest,night,park,sky,sunrise,sunset,venice",
    "box": "landmarks",
    "fov": (50, 100),
    "fill": (0.4, 0.9),
    "saturation": (-100, 100),
    "brightness": (-20, 35),
    "grain": (0, 1),
    "grain_size": (0.3, 3),
    "grain_color": (0, 1),
    "grain_luminance": (0, 1),
    "jpeg": 100,
    **dict.fromkeys(["mixed", "puppy", "looking", "collar", "indoors", "fence", "clutter", "toys", "flash"], 0),
    **dict.fromkeys(["grass_height", "close_up", "depth_of_field", "exposure", "vignette", "blur", "shake"], 0),
}
SPLITS = {"train": kit.Split(24_000, 6000), "val": kit.Split(4000, 1000), "test": kit.Split(4000, 1000)}


@kit.recipe(
    *(kit.PACK_OPTIONS, kit.CAMERA_OPTIONS, kit.PLACE_OPTIONS, kit.FILM_OPTIONS, OPTIONS),
    presets={"paper": PAPER},
    splits=SPLITS,
    subjects="dogs",
)
def sydog(draw: kit.Draw) -> kit.Scene:
    pack = kit.dog_pack(draw, viewer=(draw["azimuth"], draw["elevation"]))
    camera = kit.photographer(draw, pack.outline, interest=None if draw.duration else pack.dogs[0].landmark("nose"))
    place = kit.place(draw, camera, pack.track, pack.travel)
    return kit.Scene(
        pack.dogs,
        camera.moved(pack.travel),
        place.sky,
        props=place.props + pack.leads,
        lights=place.lights,
        film=kit.film(draw),
        backdrop=place.backdrop,
        box_margin=10 if draw["box"] == "landmarks" else None,
    )


if __name__ == "__main__":
    sydog.main()
