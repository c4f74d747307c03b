"""Textured triangle meshes. Metres, z up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import ImageColor

from sgg_ros.arrays import Floats, Ints, Pixels
from sgg_ros.sensing.poses import transform


@dataclass(frozen=True, eq=False)
class Part:
    """The (F, 3) `faces` of one material, over (V, 3) `vertices_m` and `normals` and (V, 2) `uv`.

    Zero normals ask for flat shading. `texture` is (H, W, 3) and repeats; one pixel is a plain colour.
    """

    vertices_m: Floats
    normals: Floats
    uv: Floats
    faces: Ints
    texture: Pixels
    gloss: float = 0.0


@dataclass(frozen=True, eq=False)
class Mesh:
    """A shape made of parts, one for each material."""

    parts: tuple[Part, ...]

    @cached_property
    def bounds_m(self) -> Floats:
        """(2, 3) lowest and highest corner."""
        vertices_m = np.vstack([part.vertices_m for part in self.parts]).T.copy()
        return np.array([vertices_m.min(axis=1), vertices_m.max(axis=1)], float)

    @property
    def face_count(self) -> int:
        return sum(len(part.faces) for part in self.parts)

    @cached_property
    def triangles_m(self) -> Floats:
        """(F, 3, 3) corners of every face."""
        return np.vstack([part.vertices_m.take(part.faces, axis=0) for part in self.parts])

    def moved(self, new_from_old: Floats) -> "Mesh":
        """The mesh under a (4, 4) matrix, which may stretch. Normals do not keep their length."""
        matrix = new_from_old.astype(np.float32)
        for_normals = np.linalg.inv(matrix[:3, :3])
        parts = (
            replace(part, vertices_m=transform(matrix, part.vertices_m), normals=part.normals @ for_normals)
            for part in self.parts
        )
        return Mesh(tuple(parts))

    def turned(self, rotation: Floats) -> "Mesh":
        matrix = np.eye(4)
        matrix[:3, :3] = rotation
        return self.moved(matrix)

    def standing(self, size_m: tuple[float, ...] | None = None) -> "Mesh":
        """The mesh stretched to `size_m`, with the middle of its underside at the origin."""
        low_m, high_m = self.bounds_m
        scale = np.ones(3) if size_m is None else size_m / np.maximum(high_m - low_m, 1e-6)
        matrix = np.diag([*scale, 1])
        matrix[:3, 3] = -scale * np.append((low_m + high_m)[:2] / 2, low_m[2])
        return self.moved(matrix)

    def tinted(self, color: str) -> "Mesh":
        tint = paint(color) / 255
        return Mesh(tuple(replace(p, texture=(p.texture * tint).astype(np.uint8)) for p in self.parts))


def paint(color: str) -> Pixels:
    """The texture of a plain colour."""
    return np.array([[ImageColor.getrgb(color)[:3]]]).clip(0, 255).astype(np.uint8)


def quads(corners_m: Floats, texture: Pixels, repeat_m: float = 1.0) -> Part:
    """Flat (Q, 4, 3) quadrilaterals, with the texture laid on from above."""
    vertices_m = corners_m.reshape(-1, 3).astype(np.float32)
    faces = 4 * np.arange(len(corners_m))[:, None, None] + np.array([[0, 1, 2], [0, 2, 3]])
    uv = vertices_m[:, :2] / repeat_m
    return Part(vertices_m, np.zeros_like(vertices_m), uv, faces.reshape(-1, 3).astype(np.int32), texture)


def boxes(bounds_m: Floats, color: str) -> Mesh:
    """A mesh of boxes, from their (B, 6) lowest and highest corners."""
    corners_m = np.where(list(np.ndindex(2, 2, 2)), bounds_m[:, None, 3:], bounds_m[:, None, :3])
    sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return Mesh((quads(corners_m[:, sides].reshape(-1, 4, 3), paint(color)),))
