"""The frames of a benchmark, on disk, for the processes that it starts."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import cv2
import numpy as np

from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.images import write_color

SIZES = (640, 480), (1280, 720)  # the two usual sizes of a robot's camera


def write_clip(frames: Sequence[Frame], width: int, height: int, folder: Path) -> Path:
    """Store the frames, scaled to the width and cut to the height, and each colour image as a JPEG too."""
    fitted = [_fit(frame, width, height) for frame in frames]
    for index, frame in enumerate(fitted):
        write_color(frame.color, folder / f"{index:04}.jpg")
    colors, depths_m = np.array([f.color for f in fitted]), np.array([f.depth_m for f in fitted])
    np.savez(folder / "clip.npz", colors=colors, depths_m=depths_m, camera=astuple(fitted[0].camera)[2:])
    return folder


def read_clip(folder: Path) -> list[Frame]:
    with np.load(folder / "clip.npz") as clip:
        colors, depths_m, intrinsics = clip["colors"], clip["depths_m"], clip["camera"].tolist()
    camera = Camera(colors.shape[2], colors.shape[1], *intrinsics)
    return [Frame(0.0, "camera_optical", camera, *images) for images in zip(colors, depths_m, strict=True)]


def _fit(frame: Frame, width: int, height: int) -> Frame:
    camera = frame.camera.resized(width, max(height, round(frame.camera.height * width / frame.camera.width)))
    size, top = (camera.width, camera.height), (camera.height - height) // 2
    depth_m = np.full((1, 1), np.nan, np.float32) if frame.depth_m is None else frame.depth_m
    color = np.asarray(cv2.resize(frame.color, size), np.uint8)
    depth_m = np.asarray(cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST), np.float32)
    camera, rows = replace(camera, height=height, cy=camera.cy - top), slice(top, top + height)
    return Frame(frame.stamp_s, frame.frame_id, camera, color[rows], depth_m[rows])
