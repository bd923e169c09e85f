"""Adds something through bpy itself. It still hides landmarks, and shows in the depth layer."""

from synthrender import kit


@kit.recipe(kit.DOG_OPTIONS)
def hook(draw):
    dog = kit.dog(draw, pose="stand")
    camera = kit.Camera.framing(dog.outline, azimuth=80, elevation=10, size=draw.size)

    def add_hoop(scene):
        import bpy

        centre = (camera.position + 2 * dog.landmark("left_elbow")) / 3
        bpy.ops.mesh.primitive_torus_add(major_radius=0.12, minor_radius=0.03, location=centre + (0, 0, 0.12))
        bpy.context.object.rotation_euler.x = 1.57

    return kit.Scene([dog], camera, kit.hdri("forest"), props=[kit.ground(draw)], hook=add_hoop)


if __name__ == "__main__":
    hook.main()
