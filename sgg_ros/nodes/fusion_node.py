"""Fusion: local graphs and tf in, views and the global graph out."""

from collections import deque
from pathlib import Path
from typing import Any

from builtin_interfaces.msg import Time
from platformdirs import user_data_path
from pydantic import Field
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

import sgg_ros.msg as msg
import sgg_ros.srv as srv
from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import LATCHED, Display, serve, subscribe, surviving
from sgg_ros.nodes.geometry_messages import nanoseconds, transform_from_msg, transform_to_msg
from sgg_ros.nodes.graph_messages import local_graph_from_msg, node_to_msg, scene_graph_to_msg
from sgg_ros.nodes.markers import MarkerSet, graph_markers
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.sensing.transforms import NoTransform, TransformBuffer
from sgg_ros.settings import Settings

_GRAPHS_AWAITING_TF = 15


class Parameters(Settings):
    fusion: FusionSettings = FusionSettings()
    map_frame: str = Field("map", min_length=1, description="The frame of the global graph; z is up.")
    graph_folder: str = Field(
        str(user_data_path("sgg_ros") / "graphs"),
        min_length=1,
        description="The only folder that sgg/save and sgg/load can reach.",
    )


class FusionNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        parameters = read_parameters(node, Parameters)
        self._map_frame = parameters.map_frame
        self._folder = Path(parameters.graph_folder).expanduser().resolve()
        self._fusion = Fusion(parameters.fusion, frame_id=self._map_frame)
        self._transforms = TransformBuffer()
        self._waiting: deque[msg.LocalSceneGraph] = deque(maxlen=_GRAPHS_AWAITING_TF)
        self._stamp = Time()
        self._graphs = node.create_publisher(msg.SceneGraph, topics.GRAPH, LATCHED)
        self._views = node.create_publisher(msg.View, topics.VIEWS, LATCHED)
        self._markers, self._drawn = Display(node, MarkerArray, topics.MARKERS), MarkerSet()
        self._publish_graph()

        every_static = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        subscribe(node, TFMessage, topics.TF_STATIC, lambda tf: self._on_tf(tf, static=True), every_static)
        subscribe(node, TFMessage, topics.TF, self._on_tf, QoSProfile(depth=100))
        subscribe(node, msg.LocalSceneGraph, topics.LOCAL_GRAPH, self._on_local_graph, LATCHED)
        serve(node, srv.Query, "sgg/query", self._query)
        serve(node, srv.GraphFile, "sgg/save", self._save)
        serve(node, srv.GraphFile, "sgg/load", self._load)
        serve(node, Trigger, "sgg/reset", lambda _: self._restore(SceneGraph(self._map_frame)))

    def _on_tf(self, tf: TFMessage, static: bool = False) -> None:
        for link in tf.transforms:
            with surviving(self._node, f"the transform of {link.child_frame_id!r}"):
                parent, child = link.header.frame_id, link.child_frame_id
                pose = transform_from_msg(link.transform)
                if static:
                    self._transforms.add_static(parent, child, pose)
                else:
                    self._transforms.add(parent, child, pose, nanoseconds(link.header.stamp))
        self._fuse_waiting()

    def _on_local_graph(self, graph: msg.LocalSceneGraph) -> None:
        if len(self._waiting) == self._waiting.maxlen:
            reason = self._locate(self._waiting[0])
            self._node.get_logger().warning(f"dropped a local graph: {reason}", throttle_duration_sec=5.0)
        self._waiting.append(graph)
        self._fuse_waiting()

    def _fuse_waiting(self) -> None:
        for graph in list(self._waiting):
            if not isinstance(pose := self._locate(graph), NoTransform):
                # tf has passed the graphs before this one, so their poses will never come.
                while self._waiting.popleft() is not graph:
                    pass
                with surviving(self._node, "a local graph"):
                    self._fuse(graph, pose)

    def _locate(self, graph: msg.LocalSceneGraph) -> Floats | NoTransform:
        try:
            return self._transforms.lookup(
                self._map_frame, graph.header.frame_id, nanoseconds(graph.header.stamp)
            )
        except NoTransform as reason:
            return reason

    def _fuse(self, graph: msg.LocalSceneGraph, map_from_camera: Floats) -> None:
        self._fusion.update(View(local_graph_from_msg(graph), map_from_camera))
        self._stamp = graph.header.stamp
        self._publish_graph()
        header = Header(stamp=self._stamp, frame_id=self._map_frame)
        self._views.publish(
            msg.View(header=header, map_from_camera=transform_to_msg(map_from_camera), graph=graph)
        )

    def _publish_graph(self) -> None:
        graph = self._fusion.graph()
        self._graphs.publish(scene_graph_to_msg(graph, self._stamp))
        self._markers.show(lambda: self._drawn.replace(graph_markers(graph)))

    def _query(self, request: srv.Query.Request) -> dict[str, Any]:
        return {"nodes": [node_to_msg(node) for node in query(self._fusion.graph(), request.text)]}

    def _save(self, request: srv.GraphFile.Request) -> dict[str, Any]:
        path = self._file(request.name)
        save_graph(self._fusion.graph(), path)
        return {"message": f"saved {path}"}

    def _load(self, request: srv.GraphFile.Request) -> dict[str, Any]:
        graph = load_graph(self._file(request.name))
        if graph.frame_id != self._map_frame:
            raise InputError(f"{request.name}: its frame is {graph.frame_id!r}, not {self._map_frame!r}")
        return self._restore(graph)

    def _restore(self, graph: SceneGraph) -> dict[str, Any]:
        self._fusion.restore(graph)
        self._publish_graph()
        return {"message": f"the graph has {len(graph.nodes)} nodes"}

    def _file(self, name: str) -> Path:
        # Anyone on the network may call the services. Resolving first also catches links that lead out.
        path = (self._folder / name).resolve()
        if self._folder not in path.parents:
            raise InputError(f"{name!r} does not name a file inside {self._folder}")
        return path
