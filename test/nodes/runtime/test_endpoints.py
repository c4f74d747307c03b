from std_msgs.msg import Empty, String

from sgg_ros.nodes.runtime.endpoints import Display, surviving
from sgg_ros.nodes.rviz.marker_display import MarkerDisplay


def test_a_display_is_built_only_for_a_listener(system):
    built = []
    Display(system.node, String, "shown").show(lambda: built.append(1) or String(data="hello"))
    MarkerDisplay(system.node, ()).show(lambda: built.append(2) or {}, "map")
    system.idle(0.5)
    assert not built
    heard = system.listen(String, "shown")
    system.until(lambda: heard)
    system.idle(0.3)
    assert (built, heard) == ([1], [String(data="hello")])


def test_a_destroyed_handle_in_a_running_node_is_logged(system, monkeypatch):
    errors, publisher = [], system.node.create_publisher(Empty, "late", 1)
    monkeypatch.setattr(system.node.get_logger(), "error", lambda text, **_: errors.append(text))
    system.node.destroy_publisher(publisher)
    with surviving(system.node, "a frame"):
        publisher.publish(Empty())
    [error] = errors
    assert error.startswith("dropped a frame: Traceback")
    assert "InvalidHandle" in error
