from types import SimpleNamespace

from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.transform_queue import TransformQueue
from sgg_ros.sensing.transforms import TransformBuffer


def message(frame_id, second):
    stamp = SimpleNamespace(sec=second, nanosec=0)
    return SimpleNamespace(header=SimpleNamespace(frame_id=frame_id, stamp=stamp))


def test_a_message_waits_for_its_pose_unless_tf_has_passed_it():
    queue = TransformQueue(transforms := TransformBuffer(), "map")
    passed, unknown, known, ahead = message("eye", 1), message("ear", 3), message("eye", 3), message("eye", 5)
    for each in passed, unknown, known, ahead:
        queue.add(each)
    assert queue.take_located() == []
    for second in 2, 4:
        transforms.add("map", "eye", Pose2D(second, 0).matrix(), second * 10**9)
    assert [(each, pose[0, 3]) for each, pose in queue.take_located()] == [(known, 3)]
    assert list(queue.waiting) == [unknown, ahead]


def test_a_frame_that_tf_does_not_know_pushes_out_only_its_own_messages():
    queue = TransformQueue(TransformBuffer(), "map")
    queue.add(message("eye", 0))
    dropped = [queue.add(message("ear", second)) for second in range(17)]
    assert dropped == [None] * 15 + [message("ear", 0), message("ear", 1)]
    assert queue.waiting[0] == message("eye", 0)
