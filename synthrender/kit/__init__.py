"""The parts that recipes are made of."""

from synthrender.bodies.building import build
from synthrender.bodies.files import body_from_json, read_bodies
from synthrender.dataset.meshes.saving import save_mesh
from synthrender.geometry.chance import pick
from synthrender.kit.models import load_model
from synthrender.kit.scripts import recipe
from synthrender.sampling.dog.dog import DOG_OPTIONS, dog
from synthrender.sampling.dog.pack import PACK_OPTIONS, dog_pack
from synthrender.sampling.draw import Draw
from synthrender.sampling.human.human import HUMAN_OPTIONS, human
from synthrender.sampling.options import Choice, Fixed, Range, Share
from synthrender.sampling.own_landmarks import read_landmarks
from synthrender.sampling.recipe import Split
from synthrender.sampling.surroundings.grounds import GROUND_OPTIONS, ground
from synthrender.sampling.surroundings.photography import CAMERA_OPTIONS, FILM_OPTIONS, film, photographer
from synthrender.sampling.surroundings.places import PLACE_OPTIONS, place
from synthrender.sampling.surroundings.sittings import ROOM_OPTIONS, VIEW_OPTIONS, room, torso_camera
from synthrender.sampling.surroundings.skies import SKY_OPTIONS, hdri, sky
from synthrender.scene.camera import Camera
from synthrender.scene.colors import rgb
from synthrender.scene.landmarks import Landmarks
from synthrender.scene.parts import Material, Mesh, Strands
from synthrender.scene.scene import Backdrop, Film, Light, Scene, Sky
from synthrender.scene.shapes import ball, box, sheet, tube
from synthrender.scene.subject import Subject

__all__ = [
    "CAMERA_OPTIONS",
    "DOG_OPTIONS",
    "FILM_OPTIONS",
    "GROUND_OPTIONS",
    "HUMAN_OPTIONS",
    "PACK_OPTIONS",
    "PLACE_OPTIONS",
    "ROOM_OPTIONS",
    "SKY_OPTIONS",
    "VIEW_OPTIONS",
    "Backdrop",
    "Camera",
    "Choice",
    "Draw",
    "Film",
    "Fixed",
    "Landmarks",
    "Light",
    "Material",
    "Mesh",
    "Range",
    "Scene",
    "Share",
    "Sky",
    "Split",
    "Strands",
    "Subject",
    "ball",
    "body_from_json",
    "box",
    "build",
    "dog",
    "dog_pack",
    "film",
    "ground",
    "hdri",
    "human",
    "load_model",
    "photographer",
    "pick",
    "place",
    "read_bodies",
    "read_landmarks",
    "recipe",
    "rgb",
    "room",
    "save_mesh",
    "sheet",
    "sky",
    "torso_camera",
    "tube",
]
