"""Sweet Home 3D's furniture libraries: zip files of OBJ models with a catalogue of their real sizes."""

import hashlib
import io
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from sgg_ros.cache import cached
from sgg_ros.errors import InputError, nearest
from sgg_ros.files import cache_folder, reading
from sgg_ros.simulation.geometry.mesh import Mesh, Part, paint

INSTALLED = "/usr/share/sweethome3d/furniture"  # where Debian's package puts the libraries
_CONVERSION = 1  # Raise it when converted models change, to leave old caches behind.
_TEXTURE_PIXELS = 256  # The renderer has no mipmaps, so finer textures would only sparkle.
_Z_UP_FROM_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class CatalogueEntry:
    """A model in a catalogue. `size_m` is width, depth and height, after the 3x3 `rotation`."""

    library: Path
    obj: str
    size_m: tuple[float, ...]
    rotation: tuple[float, ...]


def catalogue() -> Mapping[str, CatalogueEntry]:
    """Every installed model, by catalogue id."""
    return _catalogue(Path(os.environ.get("SGG_ROS_FURNITURE") or INSTALLED))


def load_model(model: str, parts: tuple[str, ...] = ()) -> Mesh:
    """A model at its real size with its front towards -y, or only the named materials of it."""
    entries = catalogue()
    if model not in entries:
        raise InputError(f"unknown model {model!r}; the nearest are {', '.join(_nearest_ids(model))}")
    materials = _materials(entries[model])
    for name in parts:
        if name not in materials:
            raise InputError(f"{model} has no part {name!r}; it has {', '.join(sorted(materials))}")
    return Mesh(tuple(materials[name] for name in parts or materials))


def _nearest_ids(model: str) -> list[str]:
    # Compared without the library's name, which is most of an id and says least.
    names = {known: known.rpartition("#")[2].lower() for known in catalogue()}
    likeliest = nearest(model.rpartition("#")[2].lower(), set(names.values()))
    return [known for name in likeliest for known in names if names[known] == name][:3]


@cache
def _catalogue(folder: Path) -> dict[str, CatalogueEntry]:
    entries = dict(entry for library in sorted(folder.glob("*.sh3f")) for entry in _entries(library))
    if not entries:
        raise InputError(
            f"no furniture in {folder}: run `sudo apt install sweethome3d-furniture`, "
            "or set SGG_ROS_FURNITURE to a folder of .sh3f libraries"
        )
    return entries


def _entries(library: Path) -> Iterator[tuple[str, CatalogueEntry]]:
    with _opened(library) as archive:
        text = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
        items: dict[str, dict[str, str]] = defaultdict(dict)
        for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*)", text, re.MULTILINE):
            items[number][key] = value.strip()
        for item in items.values():
            size_m = tuple(float(item[side]) / 100 for side in ("width", "depth", "height"))
            rotation = tuple(map(float, item.get("modelRotation", "1 0 0 0 1 0 0 0 1").split()))
            yield item["id"], CatalogueEntry(library, item["model"].lstrip("/"), size_m, rotation)


@contextmanager
def _opened(library: Path) -> Iterator[ZipFile]:
    with reading(library):
        try:
            with ZipFile(library) as archive:
                yield archive
        except (BadZipFile, KeyError, zlib.error) as error:
            raise ValueError(f"not a furniture library: {error}") from error


@lru_cache(maxsize=256)
def _materials(entry: CatalogueEntry) -> dict[str, Part]:
    version = repr((_CONVERSION, entry, entry.library.stat().st_mtime_ns))
    path = cache_folder("furniture") / f"{hashlib.sha256(version.encode()).hexdigest()[:24]}.npz"
    keys = [field.name for field in fields(Part)]

    def converted() -> bytes:
        parts = _convert(entry)
        arrays = {f"{key}{n}": getattr(part, key) for n, part in enumerate(parts.values()) for key in keys}
        np.savez(file := io.BytesIO(), names=list(parts), **arrays)
        return file.getvalue()

    with np.load(io.BytesIO(cached(path, converted))) as stored:
        return {
            str(name): Part(*(stored[f"{key}{n}"][()] for key in keys))
            for n, name in enumerate(stored["names"])
        }


def _convert(entry: CatalogueEntry) -> dict[str, Part]:
    # Imported here because only a cold cache needs it, and it takes half a second.
    from trimesh.exchange.obj import load_obj
    from trimesh.resolvers import ZipResolver

    obj = PurePosixPath(entry.obj)
    with _opened(entry.library) as archive:
        beside = [name for name in archive.namelist() if obj.parent in PurePosixPath(name).parents]
        files = {str(PurePosixPath(name).relative_to(obj.parent)): archive.read(name) for name in beside}
    # Some models are Latin-1, which trimesh would try to guess.
    text = io.StringIO(files[obj.name].decode("latin-1"))
    pieces = load_obj(text, ZipResolver(files))["geometry"]
    mesh = Mesh(tuple(map(_part, pieces.values())))
    mesh = mesh.turned(_Z_UP_FROM_Y_UP @ np.reshape(entry.rotation, (3, 3))).standing(entry.size_m)
    return dict(zip(pieces, mesh.parts, strict=True))


def _part(piece: dict[str, Any]) -> Part:
    from trimesh.geometry import triangulate_quads

    vertices = piece["vertices"].astype(np.float32)
    uv, texture, gloss = np.zeros((len(vertices), 2)), paint("silver"), 0.0
    if (visual := piece["visual"]) is not None:
        material = visual.material
        texture, gloss = material.diffuse[None, None, :3], material.specular[:3].mean() / 255
        if material.image is not None and visual.uv is not None:
            image = material.image.convert("RGB")
            image.thumbnail((_TEXTURE_PIXELS, _TEXTURE_PIXELS))
            uv, texture = visual.uv[:, :2], np.asarray(image)
    normals = piece.get("vertex_normals", np.zeros_like(vertices)).astype(np.float32)
    faces = triangulate_quads(piece["faces"]).astype(np.int32)
    return Part(vertices, normals, uv.astype(np.float32), faces, texture, gloss)
