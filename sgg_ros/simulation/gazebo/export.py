"""A world as Gazebo's files, with the map that a lidar would have made of it."""

import os
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import trimesh
from PIL import Image
from trimesh.visual.material import SimpleMaterial

from sgg_ros.errors import InputError
from sgg_ros.files import replacing_together
from sgg_ros.sensing.map_file import write_map
from sgg_ros.simulation.gazebo.sdf import SIM, write_sdf
from sgg_ros.simulation.geometry.building import floors_and_ceilings, free_walls
from sgg_ros.simulation.geometry.mesh import Mesh, Part
from sgg_ros.simulation.maps import STEP_M
from sgg_ros.simulation.site import Site

WORLD = "world.sdf"
MAP = "map.yaml"


def export_world(site: Site, folder: Path) -> Path:
    """Write the files, and return the world's. Its meshes have relative names, so the folder can move."""
    for name in (WORLD, MAP, "map.pgm", "meshes"):
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name} exists, and may be your own; choose another folder")
    # Half an export would be taken for the user's own, and bar the next try.
    with replacing_together(folder) as drafts:
        _write(site, drafts)
    return folder / WORLD


def _write(site: Site, folder: Path) -> None:
    sdf, scene = ElementTree.parse(SIM / WORLD).getroot(), site.scene
    walls = Mesh(tuple(part for wall in (*scene.walls, free_walls(site.world)) for part in wall.parts))
    models = {"walls": (walls, True), "floors": (floors_and_ceilings(site.world), False)}
    for index, body in enumerate(scene.bodies):
        # A label is the user's text, and here becomes the name of a file and of a model.
        words = "".join(c if c.isascii() and c.isalnum() else "_" for c in body.thing.label or "thing")
        models[f"{words[:40]}_{index}"] = body.mesh, body.mesh.bounds_m[1, 2] > STEP_M
    for name, (mesh, is_solid) in models.items():
        _write_mesh(mesh, folder / "meshes" / name / "mesh.obj")
        sdf[0].append(_model(name, f"meshes/{name}/mesh.obj", is_solid))
    write_map(site.map, folder / MAP)
    write_sdf(sdf, folder / WORLD)


def _model(name: str, uri: str, is_solid: bool) -> Element:
    model = Element("model", name=name)
    SubElement(model, "static").text = "true"
    link = SubElement(model, "link", name="link")
    for role in ("visual", "collision")[: 1 + is_solid]:
        geometry = SubElement(SubElement(link, role, name=role), "geometry")
        SubElement(SubElement(geometry, "mesh"), "uri").text = uri
    return model


def _write_mesh(mesh: Mesh, path: Path) -> None:
    parts = trimesh.Scene([_trimesh(part, f"{path.parent.name}_{i}") for i, part in enumerate(mesh.parts)])
    text, others = trimesh.exchange.obj.export_obj(parts, True, return_texture=True, digits=5, header=None)
    path.parent.mkdir(parents=True)
    for name, contents in {path.name: text.encode(), **others}.items():
        path.with_name(name).write_bytes(contents)


def _trimesh(part: Part, name: str) -> trimesh.Trimesh:
    if part.texture.size == 3:
        # Gazebo takes a plain colour as linear light, and only a texture as sRGB.
        material = SimpleMaterial(diffuse=(part.texture[0, 0] / 255) ** 2.2, name=name)
    else:
        material = SimpleMaterial(Image.fromarray(part.texture), diffuse=(255, 255, 255), name=name)
    visual = trimesh.visual.TextureVisuals(uv=part.uv, material=material)
    normals = trimesh.util.unitize(part.normals) if part.normals.any() else None
    mesh = trimesh.Trimesh(part.vertices_m, part.faces, vertex_normals=normals, visual=visual, process=False)
    if normals is None:
        mesh.unmerge_vertices()
    return mesh
