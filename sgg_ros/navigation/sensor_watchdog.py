"""What a real robot last saw, where it is, and whether both are fresh enough to drive on."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from sgg_ros.errors import InputError
from sgg_ros.graph.view import View
from sgg_ros.navigation.settings import Nav2Settings
from sgg_ros.sensing.mounting import askew_rad
from sgg_ros.sensing.odometer import Odometer
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_tf import RobotTf
from sgg_ros.sensing.transforms import NoTransform

_MAX_BLIND_M = 1.0  # the limit on how far the robot drives beyond the newest view that its search can use
_KEPT_SURVEYS = 16  # that wait for the search; two for each camera of a node
_STOPPING_S = 0.4  # an allowance from the decision to stop until the robot stands, as if at full speed


@dataclass(frozen=True)
class BasePose:
    """The base's pose at a time on the robot's own clock."""

    stamp_ns: int
    pose: Pose2D


class SensorWatchdog:
    """Keeps the robot's pose and each camera's newest view, and says which of them is stale.

    Ages are measured against tf, not against this computer's clock, which may differ from the robot's.
    """

    def __init__(self, base_frame: str, settings: Nav2Settings) -> None:
        self._base_frame, self._settings = base_frame, settings
        self._views: dict[str, tuple[int, View]] = {}
        self._looks: dict[str, tuple[int, View]] = {}  # the newest views that are not provisional
        self._surveys = deque[tuple[int, View]](maxlen=_KEPT_SURVEYS)
        self._tf_ns, self._tf_heard_s = 0, -settings.stale_tf_s
        self._odometer, self._outrun_ns = Odometer(), 0
        self.map_frame = ""
        self.tf = RobotTf(base_frame)

    def base_pose(self) -> BasePose | None:
        is_fresh = monotonic() - self._tf_heard_s < self._settings.stale_tf_s
        return self._pose_at(self._tf_ns) if is_fresh else None

    def fresh_views(self) -> dict[str, tuple[View, BasePose]]:
        """Each camera's view and where it was taken. The camera that looks most nearly ahead comes first."""
        fresh = [
            (view, base)
            for stamp_ns, view in list(self._views.values())
            if self._is_fresh(stamp_ns) and (base := self._pose_at(stamp_ns))
        ]
        fresh.sort(key=lambda each: askew_rad(each[0].map_from_camera, each[1].pose))
        return {view.graph.frame_id: (view, base) for view, base in fresh}

    def look(self, camera: str) -> tuple[View, BasePose] | None:
        """The camera's newest view that a search can use, and where it was taken."""
        stamp_ns, view = self._looks.get(camera, (0, None))
        base = self._pose_at(stamp_ns) if view and camera in self.fresh_views() else None
        return (view, base) if view and base else None

    def take_surveys(self, camera: str, until_ns: int) -> list[View]:
        """The camera's surveyed views up to this time, each once. Quick views overtake most of them."""
        due = []
        while self._surveys and self._surveys[0][0] <= until_ns:
            due.append(self._surveys.popleft()[1])
        return [view for view in due if view.graph.frame_id == camera]

    def missing(self, camera: str | None) -> str | None:
        """What is missing, if anything. With no camera named, any will do."""
        if self._views and not self.base_pose():
            return f"tf from {self.map_frame!r} to {self._base_frame!r}"
        stamps_ns = [stamp_ns for name, (stamp_ns, _) in list(self._views.items()) if camera in (name, None)]
        if not any(map(self._is_fresh, stamps_ns)) or (camera and self._has_outrun(self._looked_ns(camera))):
            return "fresh frames with poses on sgg/views"
        return None

    def _looked_ns(self, camera: str) -> int:
        return self._looks.get(camera, self._views[camera])[0]

    def _has_outrun(self, stamp_ns: int) -> bool:
        """Whether the robot must stop for a view newer than this one. Without tf, it may have driven on."""
        unheard_s = monotonic() - self._tf_heard_s
        if self._odometer.driven_m(stamp_ns / 1e9, unheard_s + _STOPPING_S) >= _MAX_BLIND_M:
            self._outrun_ns = stamp_ns
        return stamp_ns == self._outrun_ns

    def _is_fresh(self, stamp_ns: int) -> bool:
        return abs(self._tf_ns - stamp_ns) < self._settings.stale_frames_s * 1e9

    def _pose_at(self, stamp_ns: int) -> BasePose | None:
        with suppress(NoTransform):
            return BasePose(stamp_ns, self.tf.base_pose(self.map_frame, stamp_ns))
        return None

    def update_pose(self) -> None:
        """Call it after adding to `tf`. An earlier stamp is a late message, unless tf has started again."""
        with suppress(NoTransform):
            stamp_ns = self.tf.located_ns(self.map_frame)
            if stamp_ns > self._tf_ns or (stamp_ns < self._tf_ns and not self._pose_at(self._tf_ns)):
                self._tf_ns, self._tf_heard_s = stamp_ns, monotonic()
                self._odometer.add(stamp_ns / 1e9, self.tf.base_pose(self.map_frame, stamp_ns).xy_m)

    def add_view(self, view: View, stamp_ns: int, map_frame: str) -> None:
        if view.graph.is_surveyed:
            self._surveys.append((stamp_ns, view))
        if last := self._views.get(camera := view.graph.frame_id):
            if stamp_ns < last[0] and self._is_fresh(last[0]):
                # A look from the future is from before the clock was set back.
                if view.graph.is_surveyed and not stamp_ns <= self._looks.get(camera, (0,))[0] <= last[0]:
                    self._looks[camera] = stamp_ns, view
                return
            if view.graph.depth_m is None and last[1].graph.depth_m is not None:
                raise InputError(f"the frames of {camera!r} have lost their depth")
        self._views[camera], self.map_frame = (stamp_ns, view), map_frame
        if not view.graph.is_provisional:
            self._looks[camera] = stamp_ns, view
