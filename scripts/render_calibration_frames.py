"""Render the frames on which int8 detectors are calibrated and checked, into sgg_ros/data/calibration."""

import numpy as np
from PIL import Image

from sgg_ros.files import DATA
from sgg_ros.sensing.poses import transform
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

simulator = Simulator(load_world(None), RobotProfile())
things_m = np.array([thing.position for thing in simulator.truth])
random = np.random.default_rng(0)
for name in [*(f"calibrate_{i}" for i in range(8)), *(f"check_{i}" for i in range(8))]:
    while True:
        simulator.pose = simulator.random_pose(random)
        frame = simulator.frame()
        local_m = transform(np.linalg.inv(simulator.map_from_camera), things_m)
        pixels = frame.camera.project(local_m)
        inside = ((pixels > 0) & (pixels < (frame.camera.width, frame.camera.height))).all(axis=1)
        columns, rows = pixels[inside].astype(int).T
        in_view = (frame.depth_m[rows, columns] > local_m[inside, 2] - 0.5) & (local_m[inside, 2] < 3)
        if in_view.sum() >= 4:
            break
    # Renderings are cleaner than any camera, and would leave the activations' ranges too narrow.
    exposed = (frame.color - 110.0) * random.uniform(0.9, 1.4) + 115 + random.normal(0, 2, frame.color.shape)
    Image.fromarray(exposed.clip(0, 255).astype(np.uint8)).save(
        DATA / "calibration" / f"{name}.jpg", quality=80
    )
