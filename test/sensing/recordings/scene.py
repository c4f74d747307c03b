"""A floor and a wall whose depth is known in closed form, and recordings of them."""

import struct
from io import BytesIO

import cv2
import numpy as np
from PIL import Image
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.robot_profile import RobotProfile

CAMERA = Camera(64, 48, 50.0, 50.0, 31.5, 23.5)
BASE_FROM_CAMERA = RobotProfile().base_from_camera
COLOR = np.full((48, 64, 3), (200, 100, 30), np.uint8)
WALL_M = 5.0
CALIBRATION = """image_width: 64
image_height: 48
camera_matrix: {rows: 3, cols: 3, data: [60, 0, 31.5, 0, 60, 23.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-1e-1, 0, 0, 0, 0]}
"""
TYPES = get_typestore(Stores.ROS2_JAZZY)


def shifted(x=0.0, y=0.0, z=0.0):
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def pose_at(time_s):
    """The robot drives at the wall at 0.1 m/s."""
    return shifted(0.1 * time_s) @ BASE_FROM_CAMERA


def depth_m(pose, camera=CAMERA):
    rays = camera.rays() @ pose[:3, :3].T
    return np.minimum(pose[2, 3] / np.maximum(-rays[..., 2], 1e-6), (WALL_M - pose[0, 3]) / rays[..., 0])


def encoded(pixels, kind="png"):
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def write_folder(folder, count=3, world_from_map=None, with_depth=True):
    np.savetxt(folder / "camera-intrinsics.txt", [[50, 0, 31.5], [0, 50, 23.5], [0, 0, 1]])
    for number in range(count):
        pose, name = pose_at(number / 30), f"frame-{number:06}"
        np.savetxt(folder / f"{name}.pose.txt", pose if world_from_map is None else world_from_map @ pose)
        (folder / f"{name}.color.png").write_bytes(encoded(COLOR))
        if with_depth:
            (folder / f"{name}.depth.png").write_bytes(encoded((depth_m(pose) * 1000).astype(np.uint16)))
    return folder


def write_video(path):
    """One second. The red of each of its ten frames is 20 times its number."""
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for number in range(10):
        video.write(np.full((48, 64, 3), (30, 100, 20 * number), np.uint8))
    video.release()
    return path


def msg(kind, *values):
    return TYPES.types[kind.replace("/", "/msg/")](*values)


def header(time_s, frame):
    return msg("std_msgs/Header", msg("builtin_interfaces/Time", *divmod(round(time_s * 1e9), 10**9)), frame)


def raw(head, pixels, encoding):
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    return msg("sensor_msgs/Image", head, *pixels.shape[:2], encoding, 0, pixels[0].nbytes, data)


def compressed(head, form, data):
    return msg("sensor_msgs/CompressedImage", head, form, np.frombuffer(data, np.uint8))


def depth_msg(head, depth, form):
    if form == "32FC1":
        return raw(head, depth.astype(np.float32), form)
    if form.startswith("32FC1;"):
        a, b = 10100, -1009  # the publisher's defaults
        return compressed(head, form, struct.pack("<iff", 0, a, b) + encoded((a / depth + b).astype("u2")))
    millimetres = (depth * 1000).astype(np.uint16)
    if ";" not in form:
        return raw(head, millimetres, form)
    return compressed(head, form, bytes(12 * ("compressedDepth" in form)) + encoded(millimetres))


def info(frame, camera=CAMERA, distortion=(0.0,) * 5):
    p = np.array([[camera.fx, 0, camera.cx, 0], [0, camera.fy, camera.cy, 0], [0, 0, 1, 0]])
    whole = msg("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    matrices = np.array(distortion), p[:, :3].ravel(), np.eye(3).ravel(), p.ravel()
    size = camera.height, camera.width
    return msg("sensor_msgs/CameraInfo", header(0, frame), *size, "plumb_bob", *matrices, 0, 0, whole)


def tf(time_s, parent, child, pose):
    turn = msg("geometry_msgs/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
    link = msg("geometry_msgs/Transform", msg("geometry_msgs/Vector3", *pose[:3, 3]), turn)
    stamped = msg("geometry_msgs/TransformStamped", header(time_s, parent), child, link)
    return msg("tf2_msgs/TFMessage", [stamped])


def grid(cells):
    origin = msg(
        "geometry_msgs/Pose", msg("geometry_msgs/Point", 1, 2, 0), msg("geometry_msgs/Quaternion", 0, 0, 0, 1)
    )
    head = header(0, "map")
    size = msg("nav_msgs/MapMetaData", head.stamp, 0.05, len(cells), 1, origin)
    return msg("nav_msgs/OccupancyGrid", head, size, np.array(cells, np.int8))


def robot_messages(depth="16UC1", root="map", times_s=(1, 2, 3)):
    """tf comes last, as it may in a bag, and never at an image's stamp."""
    messages = [("/cam/color/camera_info", info("eye"))]
    for time_s in times_s:
        messages.append(("/cam/color/image_raw", raw(header(time_s, "eye"), COLOR, "rgb8")))
        if depth:
            image = depth_msg(header(time_s + 0.002, "eye"), depth_m(pose_at(time_s)), depth)
            messages.append(("/cam/depth/image_raw", image))
    messages += [("/tf", tf(time_s, root, "base_link", shifted(0.1 * time_s))) for time_s in (0.5, 2.5, 20)]
    return [*messages, ("/tf_static", tf(0, "base_link", "eye", BASE_FROM_CAMERA))]


def write_bag(path, messages, storage="MCAP", compression=None):
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        kinds = {topic: message.__msgtype__ for topic, message in messages}
        connections = {t: writer.add_connection(t, kind, typestore=TYPES) for t, kind in kinds.items()}
        for order, (topic, message) in enumerate(messages):
            writer.write(connections[topic], order, TYPES.serialize_cdr(message, kinds[topic]))
    return path
