"""Colour and depth images of a scene: one ray a pixel, textured and lit, without shadows."""

import math

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Ints, Pixels, compiled
from sgg_ros.sensing.camera import Camera
from sgg_ros.simulation.geometry.scene import Scene

_SKY = (205, 222, 240)  # RGB, where a ray leaves the building
_LIGHT = (0.36, 0.48, 0.8)  # the direction to the lamp, a unit vector
_LENS_BLUR_PIXELS = 0.55  # Hides the stair-steps of single rays, which no photo has.


class Renderer:
    """Draws one scene as a camera at any pose sees it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        parts = scene.mesh.parts
        self._part_of_face = np.repeat(np.arange(len(parts)), [len(part.faces) for part in parts])
        self._corners = np.vstack([np.hstack([part.normals, part.uv])[part.faces] for part in parts])
        self._texels = np.vstack([part.texture.reshape(-1, 3) for part in parts])
        shapes = np.array([part.texture.shape[:2] for part in parts])
        counts = shapes.prod(axis=1)
        self._textures = np.column_stack([np.cumsum(counts) - counts, shapes])
        self._gloss = np.array([part.gloss for part in parts])

    def render(self, camera: Camera, map_from_camera: Floats) -> tuple[Pixels, Floats]:
        """(H, W, 3) RGB and (H, W) depth along z, NaN where a ray leaves the building."""
        hits = self._scene.cast(map_from_camera, camera.rays())
        rays = camera.rays() @ map_from_camera[:3, :3].T.astype(np.float32)
        surfaces = (self._corners, self._part_of_face, self._textures, self._texels, self._gloss)
        color = _shade(rays, hits.reach, hits.face, hits.weights, hits.normals, *surfaces)
        return np.asarray(cv2.GaussianBlur(color, (3, 3), _LENS_BLUR_PIXELS), np.uint8), hits.reach


@compiled
def _shade(
    rays: Floats,
    depth_m: Floats,
    faces: Ints,
    weights: Floats,
    face_normals: Floats,
    corners: Floats,
    part_of_face: Ints,
    textures: Ints,
    texels: Pixels,
    gloss: Floats,
) -> Pixels:
    """`corners` is (F, 3, 5) normal and uv; `textures` is (P, 3) first texel, rows and columns."""
    color = np.empty(rays.shape, np.uint8)
    at = np.empty(5, np.float32)
    for row in range(rays.shape[0]):
        for column in range(rays.shape[1]):
            face = faces[row, column]
            if face < 0:
                for channel in range(3):
                    color[row, column, channel] = _SKY[channel]
                continue
            b, c = weights[row, column, 0], weights[row, column, 1]
            for k in range(5):
                at[k] = (1 - b - c) * corners[face, 0, k] + b * corners[face, 1, k] + c * corners[face, 2, k]

            # The model's smooth normal, unless it has none or smooths over a sharp edge.
            x, y, z = face_normals[row, column, 0], face_normals[row, column, 1], face_normals[row, column, 2]
            dx, dy, dz = rays[row, column, 0], rays[row, column, 1], rays[row, column, 2]
            side = -1.0 if x * dx + y * dy + z * dz > 0 else 1.0
            length = math.sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2])
            agreement = x * at[0] + y * at[1] + z * at[2]
            if abs(agreement) > 0.7 * length:
                x, y, z = at[0], at[1], at[2]
                side *= math.copysign(1 / length, agreement)
            x, y, z = side * x, side * y, side * z

            # Ambient light, a high lamp that wraps round, and a fill light from the camera.
            back = -1 / math.sqrt(dx * dx + dy * dy + dz * dz)
            facing = (x * dx + y * dy + z * dz) * back
            lit = x * _LIGHT[0] + y * _LIGHT[1] + z * _LIGHT[2]
            light = 0.55 + 0.17 * lit + 0.52 * max(facing, 0.0) / (1 + 0.06 * depth_m[row, column])
            mirrored = 2 * lit * facing - (dx * _LIGHT[0] + dy * _LIGHT[1] + dz * _LIGHT[2]) * back
            part = part_of_face[face]
            highlight = gloss[part] * (110 * max(mirrored, 0.0) ** 16 + 30 * max(facing, 0.0) ** 32)

            texel, rows, columns = textures[part, 0], textures[part, 1], textures[part, 2]
            if rows * columns > 1:
                u, v = at[3] - np.floor(at[3]), np.ceil(at[4]) - at[4]
                texel += min(int(v * rows), rows - 1) * columns + min(int(u * columns), columns - 1)
            for channel in range(3):
                color[row, column, channel] = min(texels[texel, channel] * light + highlight, 255.0)
    return color
