"""Loop closure: the keyframes that the graph was built from, and how a pose correction moves them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from sgg_ros.arrays import Floats, Ints
from sgg_ros.fusion.objects.existence import is_late
from sgg_ros.graph.view import View
from sgg_ros.sensing.poses import transform

NO_KEYFRAME = -1  # the anchor of points that came from a saved graph, which no correction moves
_MIN_JUMP_M = 0.08  # a smaller shift of the localisation is taken for noise; chosen
_MIN_JUMP_RAD = math.radians(1.5)  # the same for a turn; chosen
_SAME_PLACE_M = 1.5  # a keyframe this close is an earlier visit to the place; chosen
_MIN_LOOP_M = 8.0  # the shortest drive that counts as a loop; chosen
_LOST_FOR_M = 10.0  # the drive before a relocalisation whose poses are doubted; estimate
_GUESS_ERROR = 0.5  # the error of a guessed correction, as a share of the jump; estimate
_MAX_SLACK_M = 0.5  # the limit of that error; chosen


@dataclass(eq=False)
class Keyframe:
    """The pose of one fused view. `travelled_m` is how far its camera had moved by then."""

    camera: str
    stamp_s: float
    travelled_m: float
    eye_m: Floats
    map_from_odom: Floats
    has_odom: bool


class Correction:
    """A (4, 4) move for each of some keyframes, with its slack: how far that move may be wrong."""

    def __init__(self, moves: Mapping[int, tuple[Floats, float]]) -> None:
        self._ids = np.array([*sorted(moves), np.iinfo(int).max])
        self._moves = np.array([*(moves[id][0] for id in sorted(moves)), np.eye(4)])
        self._slack_m = np.array([*(min(moves[id][1], _MAX_SLACK_M) + 1e-6 for id in sorted(moves)), 0])

    def __bool__(self) -> bool:
        return len(self._ids) > 1

    def apply(self, points_m: Floats, keyframes: Ints) -> tuple[Floats, Floats]:
        """The (N, 3) points moved, and the slack of each: 0 only if its keyframe is untouched."""
        at = np.searchsorted(self._ids, keyframes)
        at[self._ids[at] != keyframes] = -1
        moves = self._moves[at]
        return np.einsum("nij,nj->ni", moves[:, :3, :3], points_m) + moves[:, :3, 3], self._slack_m[at]


class Keyframes:
    """The keyframes of all cameras, by id. It turns a change of the localisation into a `Correction`."""

    def __init__(self) -> None:
        self._frames: dict[int, Keyframe] = {}
        self._last: dict[str, Keyframe] = {}
        self._settled_m: dict[str, float] = {}
        self._last_views: dict[str, View] = {}
        self.count = 0

    @property
    def newest_stamp_s(self) -> float:
        return max((view.graph.stamp_s for view in self._last_views.values()), default=0.0)

    def selects(self, view: View) -> bool:
        """Whether the view is a keyframe. A still camera gives three a second, which keeps up with people.

        A surveyed view always is, though it comes after the quick graph of the same frame.
        """
        last = self._last_views.get(view.graph.frame_id)
        if last and not view.graph.is_surveyed and abs(view.graph.stamp_s - last.graph.stamp_s) < 0.3:
            turned = last.map_from_camera[:3, 2] @ view.map_from_camera[:3, 2] < math.cos(math.radians(4))
            if not turned and math.dist(last.eye_m, view.eye_m) < 0.05:
                return False
        self._last_views[view.graph.frame_id] = view
        return True

    def add(self, view: View) -> int:
        camera, last = view.graph.frame_id, self._last.get(view.graph.frame_id)
        map_from_odom = np.eye(4) if view.map_from_odom is None else view.map_from_odom
        travelled_m = last.travelled_m + math.dist(last.eye_m, view.eye_m) if last else 0.0
        self.count += 1
        self._frames[self.count] = frame = Keyframe(
            camera, view.graph.stamp_s, travelled_m, view.eye_m, map_from_odom, view.map_from_odom is not None
        )
        if not _is_out_of_order(view, last):
            self._last[camera] = frame
        return self.count

    def keep(self, used: Collection[int]) -> None:
        self._frames = {
            id: frame for id, frame in self._frames.items() if id in used or frame is self._last[frame.camera]
        }

    def correct_jump(self, view: View, is_slam: bool) -> Correction | None:
        """The correction of earlier keyframes, if the localisation has jumped at this view."""
        last = self._last.get(view.graph.frame_id)
        if last is None or not last.has_odom or view.map_from_odom is None or _is_out_of_order(view, last):
            return None
        jump = view.map_from_odom @ np.linalg.inv(last.map_from_odom)
        shift_m, yaw_rad = transform(jump, last.eye_m) - last.eye_m, math.atan2(jump[1, 0], jump[0, 0])
        if np.linalg.norm(shift_m) < _MIN_JUMP_M and abs(yaw_rad) < _MIN_JUMP_RAD:
            return None
        own = {id: frame for id, frame in self._frames.items() if frame.camera == last.camera}
        since_m = self._settled_m.get(last.camera, 0.0)
        self._settled_m[last.camera] = last.travelled_m
        if not is_slam:
            # A fixed map is right. The robot was lost, but it is not known for how long.
            since_m = max(since_m, last.travelled_m - _LOST_FOR_M)
            slack_m = _guess_error_m(shift_m, yaw_rad)
            return Correction({id: (np.eye(4), slack_m) for id, f in own.items() if f.travelled_m >= since_m})
        # A loop closes on an earlier visit to this place. Keyframes before that visit do not move.
        visits_m = [
            frame.travelled_m
            for frame in own.values()
            if frame.travelled_m < last.travelled_m - _MIN_LOOP_M
            and math.dist(frame.eye_m, view.eye_m) < _SAME_PLACE_M
        ]
        since_m = max(since_m, min(visits_m, default=0.0))
        stretch = {id: frame for id, frame in own.items() if frame.travelled_m > since_m}
        return self._move(_spread_drift(stretch, since_m, last, shift_m, yaw_rad)) if stretch else None

    def follow(self, stamps_s: Floats, map_from_odom: Floats, cameras: Collection[str]) -> Correction:
        """The correction to SLAM's trajectory, given as (N, 4, 4) `map_from_odom` at N rising stamps."""
        own = {id: frame for id, frame in self._frames.items() if frame.camera in cameras}
        if not own:
            return Correction({})
        at_s = np.clip([frame.stamp_s for frame in own.values()], stamps_s[0], stamps_s[-1])
        poses = np.tile(np.eye(4), (len(own), 1, 1))
        poses[:, :3, :3] = Slerp(stamps_s, Rotation.from_matrix(map_from_odom[:, :3, :3]))(at_s).as_matrix()
        for axis in range(3):
            poses[:, axis, 3] = np.interp(at_s, stamps_s, map_from_odom[:, axis, 3])
        moves = poses @ np.linalg.inv([frame.map_from_odom for frame in own.values()])
        for camera in set(cameras) & self._last.keys():
            self._settled_m[camera] = self._last[camera].travelled_m
        is_moved = np.abs(moves - np.eye(4)).max(axis=(1, 2)) > 0.002
        return self._move({id: (moves[index], 0.0) for index, id in enumerate(own) if is_moved[index]})

    def _move(self, moves: Mapping[int, tuple[Floats, float]]) -> Correction:
        for id, (move, _) in moves.items():
            frame = self._frames[id]
            frame.eye_m, frame.map_from_odom = transform(move, frame.eye_m), move @ frame.map_from_odom
        return Correction(moves)


def _is_out_of_order(view: View, last: Keyframe | None) -> bool:
    return last is not None and is_late(view.graph.stamp_s, last.stamp_s)


def _guess_error_m(shift_m: Floats, yaw_rad: float) -> float:
    return _GUESS_ERROR * (float(np.linalg.norm(shift_m)) + 2 * abs(yaw_rad))


def _spread_drift(
    stretch: Mapping[int, Keyframe], since_m: float, last: Keyframe, shift_m: Floats, yaw_rad: float
) -> dict[int, tuple[Floats, float]]:
    """Undo a steady drift: retrace the stretch with its headings put right, then share out what is left."""
    eyes_m = np.array([*(frame.eye_m for frame in stretch.values()), last.eye_m])
    travelled_m = np.array([*(frame.travelled_m for frame in stretch.values()), last.travelled_m])
    shares = np.minimum((travelled_m - since_m) / max(last.travelled_m - since_m, 1e-9), 1)
    turns = Rotation.from_rotvec(shares[:, None] * (0, 0, yaw_rad))
    retraced_m = eyes_m[0] + np.cumsum(turns.apply(np.diff(eyes_m, axis=0, prepend=eyes_m[:1])), axis=0)
    retraced_m += shares[:, None] * (last.eye_m + shift_m - retraced_m[-1])
    moves = np.tile(np.eye(4), (len(shares), 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = turns.as_matrix(), retraced_m - turns.apply(eyes_m)
    # The guess is sure at both ends of the stretch, and least so in its middle.
    slack_m = _guess_error_m(shift_m, yaw_rad) * np.sqrt(shares * (1 - shares))
    return {id: (moves[index], float(slack_m[index])) for index, id in enumerate(stretch)}
