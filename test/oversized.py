"""Small files that would take gigabytes to read, and a process that has none to give."""

import os
import resource
import struct
import zlib
from importlib import import_module

import psutil
from typer.testing import CliRunner

from sgg_ros.cli import app

MAP_KEYS = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"


def png(width, height):
    """A whole black image of one bit a pixel."""
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((1 + (width + 7) // 8) * height), 1)
    chunks = b"IHDR" + header, b"IDAT" + pixels, b"IEND"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def laughs(entry):
    """Each line holds the one before it ten times."""
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {entry % ', '.join([f'*a{n}'] * 10)}\n" for n in range(12)
    )


def write_all(folder):
    files = {
        "bomb.png": png(9500, 9500),
        "huge.pgm": b"P5\n1000000 1000000\n255\n",
        "wide.png": png(32_001, 20),
        "floor.png": png(5001, 5000),
        "coarse.pgm": b"P5\n60 60\n255\n" + b"\xfe" * 3600,
        "aliases.yaml": laughs("[%s]").encode(),
        "merges.yaml": laughs("{<<: [%s]}").encode(),
        "deep.yaml": b"[" * 33 + b"]" * 33,
        "abyss.yaml": b"{a: " * 1_000_000,
        "long.yaml": b"[" + b"0," * 1_000_000 + b"]",
        "floor.yaml": f"image: floor.png\n{MAP_KEYS}".encode(),
        "huge.yaml": f"image: huge.pgm\n{MAP_KEYS}".encode(),
        "coarse.yaml": f"image: coarse.pgm\n{MAP_KEYS.replace('0.05', '10')}".encode(),
        "rooms.yaml": b"fusion: {room_names: aliases.yaml}",
        "ontology.yaml": b"perception: {ontology: aliases.yaml}",
        "frames/camera-intrinsics.txt": b"50 0 32 0 50 24 0 0 1",
        "frames/frame-0.pose.txt": b"1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1",
        "frames/frame-0.color.png": png(9500, 9500),
        "own/train.json": b'[{"image": "../bomb.png", "objects": [], "relations": []}]',
        "home.json": b'{"graph": {"format_version": 1, "frame_id": "map"}, "nodes": [], "edges": []}',
    }
    for name, contents in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(contents)
    for name in ("vast.yaml", "vast.json"):
        with (folder / name).open("wb") as sparse:
            sparse.truncate(4 * 10**9)


def cap_memory(folder):
    """Past the imports, a process may take 200 MB more."""
    for name in ("config", "simulation.episode", "simulation.imports", "sensing.recordings"):
        import_module(f"sgg_ros.{name}")
    os.chdir(folder)
    os.environ["XDG_DATA_HOME"] = str(folder)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 200 * 10**6,) * 2)


def run(command):
    raise CliRunner().invoke(app, command).exception
