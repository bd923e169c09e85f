"""Reads dm_control's Pharaoh Hound and makes a light, even, earless skin of it."""

import io
import struct
import zipfile

import bpy  # isort: skip
import bmesh
import numpy as np
from mathutils.bvhtree import BVHTree
from meshwork import filled, neighbour_mean, smoothed
from scipy.spatial import KDTree

from synthrender.geometry.vectors import length, ramp, vertex_normals


def read_skin(wheel):
    """Welded vertices, faces, and each bone's position and weights, from MuJoCo's .skn format."""
    file = io.BytesIO(zipfile.ZipFile(wheel).read("dm_control/suite/dog_assets/dog_skin.skn"))

    def take(kind, *shape):
        return np.frombuffer(file.read(4 * int(np.prod(shape))), kind).reshape(shape)

    vertex_count, uv_count, face_count, bone_count = struct.unpack("4i", file.read(16))
    vertices, _, faces = take("f4", vertex_count, 3), take("f4", uv_count, 2), take("i4", face_count, 3)
    _, kept, welded = np.unique(vertices.round(5), axis=0, return_index=True, return_inverse=True)
    positions, weights = {}, {}
    for _ in range(bone_count):
        name = file.read(40).split(b"\0")[0].decode()
        positions[name] = take("f4", 7)[:3].astype(float)
        ids = take("i4", take("i4", 1)[0])
        weights[name] = np.bincount(ids, take("f4", len(ids)), vertex_count)[kept]
    return vertices[kept].astype(float), welded.ravel()[faces], positions, weights


def ray_lengths(vertices, faces, origins, directions):
    tree = BVHTree.FromPolygons(vertices.tolist(), faces.tolist())
    hits = (tree.ray_cast(origin + direction * 2e-4, direction)[3] for origin, direction in zip(origins, directions))
    return np.array([np.inf if hit is None else hit for hit in hits])


def without_ears_and_tongue(vertices, faces):
    """Both are made anew, in shapes that bones and keys can change freely."""
    x, y, z = vertices.T
    mean = neighbour_mean(faces, len(vertices))
    ear = length(np.stack([x, abs(y), z], axis=1) - [0.287, 0.052, 0.716]) < 0.037
    ear |= (z > 0.747) | ((z > 0.68) & (abs(y) > 0.057) & (x < 0.32))
    thin = ray_lengths(vertices, faces, vertices, -vertex_normals(vertices, faces)) < 0.006
    on_tongue = (
        (abs(y) < 0.018) & (x > 0.36) & (z < 0.632) & (z > 0.6065 - 0.4 * (x - 0.42).clip(0) + 0.1 * (0.4 - x).clip(0))
    )
    tongue = (smoothed((thin & on_tongue).astype(float), mean, 6) > 0.02) & on_tongue | (x > 0.421) & (z < 0.625)
    return filled(vertices, mean, ear | tongue)


def remeshed(vertices, faces):
    """Thin out the crowded mouth and toes, and split the coarse flanks, where coat patterns need vertices."""
    mesh = bpy.data.meshes.new("dog")
    mesh.from_pydata(vertices.tolist(), [], faces.tolist())
    item = bpy.data.objects.new("dog", mesh)
    bpy.context.scene.collection.objects.link(item)
    decimate = item.modifiers.new("decimate", "DECIMATE")
    decimate.ratio, decimate.use_symmetry, decimate.symmetry_axis = 0.22, True, "Y"
    work = bmesh.new()
    work.from_object(item, bpy.context.evaluated_depsgraph_get())
    for _ in range(4):
        long = [
            e
            for e in work.edges
            if e.calc_length() > (0.0105 if e.verts[0].co.z > 0.6 and e.verts[0].co.x > 0.31 else 0.024)
        ]
        bmesh.ops.subdivide_edges(work, edges=long, cuts=1)
        bmesh.ops.triangulate(work, faces=work.faces[:])
        flat = [edge for edge in work.edges if edge.calc_face_angle(1) < 0.3]
        bmesh.ops.beautify_fill(work, faces=work.faces[:], edges=flat)
    work.verts.index_update()
    points = np.array([vertex.co for vertex in work.verts])
    triangles = np.array([[vertex.index for vertex in face.verts] for face in work.faces], np.int32)
    mean = neighbour_mean(triangles, len(points))
    body = (ramp(points[:, 2], 0.05, 0.12) * ramp(points[:, 0], 0.34, 0.31) * ramp(points[:, 0], -0.68, -0.6))[:, None]
    for _ in range(12):
        # Taubin's pair of steps smooths without shrinking.
        points += 0.5 * body * (mean @ points - points)
        points -= 0.52 * body * (mean @ points - points)
    return points, triangles


def transfer(values, old_vertices, new_vertices):
    distances, ids = KDTree(old_vertices).query(new_vertices, 3)
    closeness = 1 / (distances + 1e-5) ** 2
    return np.einsum("vn,vn...->v...", closeness / closeness.sum(axis=1, keepdims=True), values[ids])


def openness(vertices, faces, normals, reach):
    """The share of rays from each vertex that fly `reach` metres."""
    scatter = np.random.default_rng(0).normal(size=(24, 3))
    directions = [normals + 0.95 * offset / np.linalg.norm(offset) for offset in scatter]
    return np.mean([ray_lengths(vertices, faces, vertices, direction) > reach for direction in directions], axis=0)
