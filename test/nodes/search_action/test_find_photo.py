from io import BytesIO

import numpy as np
import pytest
from PIL import Image as Picture
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sgg_ros.nodes.conversions.images import color_to_msg
from sgg_ros.nodes.runtime.endpoints import every
from sgg_ros.nodes.runtime.waiting import Waiter
from sgg_ros.nodes.search_action import find_photo

CAMERAS = {"front": ("sgg/image", (200, 0, 0)), "rear": ("sgg/image_2", (0, 0, 200))}


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_photo_of_a_find_is_from_the_camera_that_faces_it(system, monkeypatch, camera):
    monkeypatch.setattr(find_photo, "_WITHIN_S", 60)
    node = system.node
    publishers = {name: node.create_publisher(Image, topic, 1) for name, (topic, _) in CAMERAS.items()}

    def publish():
        for name, (_, color) in CAMERAS.items():
            publishers[name].publish(color_to_msg(np.full((8, 8, 3), color, np.uint8), Header(frame_id=name)))

    every(node, 0.2, publish)
    system.until(lambda: all(node.count_publishers(each.topic_name) for each in publishers.values()))
    photo = find_photo.FindPhoto(Waiter(node, system.spin, print)).take(0, camera)
    assert photo.header.frame_id == camera
    assert Picture.open(BytesIO(photo.data)).getpixel((4, 4)) == pytest.approx(CAMERAS[camera][1], abs=5)
