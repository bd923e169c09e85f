"""A sitting beagle, a red ball and a lamp."""

from synthrender import kit


@kit.recipe(
    kit.DOG_OPTIONS, [kit.Range("distance", (1.2, 2), "from the dog to the camera, in metres")], size=(320, 240)
)
def hello(draw):
    dog = kit.dog(draw, breed="beagle", pose="sit")
    ball = kit.ball((0.4, draw.uniform(-0.3, 0.3), 0.05), 0.05, "red")
    lamp = kit.Light("lamp", (1, 1, 2), power=80)
    camera = kit.Camera.looking_at((draw["distance"], 0.6, 0.7), dog.landmark("withers"), fov=40, size=draw.size)
    sky = kit.hdri("park", rotation=draw.uniform(0, 360))
    return kit.Scene([dog], camera, sky, props=[kit.ground(draw), ball], lights=[lamp])


if __name__ == "__main__":
    hello.main()
