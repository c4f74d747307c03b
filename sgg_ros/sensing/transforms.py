"""A tf tree with a short history, without ROS. Stamps are whole nanoseconds, so they compare exactly."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError

LOST: Floats = np.full((4, 4), np.nan)  # a sample that says that the pose is not known
_MOST_LATE_IN_A_ROW = 4
_USUAL_GAPS, _UNMOVED = 5, 0.05  # the latter in metres or radians


class NoTransform(Exception):
    """The buffer cannot relate two frames at that time. The message says why."""


def frame_named(name: str) -> str:
    """Drivers that came from ROS 1 may put a slash before it."""
    return name.lstrip("/")


def rigid(translation_m: Sequence[float], quaternion_xyzw: Sequence[float]) -> Floats:
    """The (4, 4) pose of a translation and a rotation as ROS writes them."""
    if not (np.isfinite(translation_m).all() and 0.9 < np.linalg.norm(quaternion_xyzw) < 1.1):
        raise InputError(f"not a pose: translation {translation_m}, quaternion {quaternion_xyzw}")
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(quaternion_xyzw).as_matrix()
    pose[:3, 3] = translation_m
    return pose


@dataclass
class _Link:
    """The poses of one frame in its parent, oldest first. A static link has one pose and no stamp."""

    parent: str
    stamps_ns: list[int] = field(default_factory=list)
    poses: list[Floats] = field(default_factory=list)
    # Samples from long before the newest: either they were held up, or the clock has been set back.
    earlier: "_Link | None" = None

    def goes_on_from_earlier(self, stamp_ns: int) -> bool:
        """One far nearer to the newest does not: it is a repeat, as localisers send, or just out of order."""
        if not self.earlier:
            return False
        return stamp_ns - self.earlier.stamps_ns[-1] < 3 * (self.stamps_ns[-1] - stamp_ns)


class TransformBuffer:
    """Like tf2, it interpolates between samples, never extrapolates, and takes "/map" for "map".

    A sample more than `max_lateness_s` before its link's newest is kept apart. If a newer one follows, it was
    only late; if more like it do, the clock was set back. Nothing is made up for a frame that moved while its
    link was silent for over `max_gap_s`, unless that is the link's usual rate.
    """

    def __init__(
        self, history_s: float = 30.0, max_lateness_s: float = 1.0, max_gap_s: float = math.inf
    ) -> None:
        self._max_gap_ns = max_gap_s * 1e9
        self._history_ns, self._max_lateness_ns = round(history_s * 1e9), round(max_lateness_s * 1e9)
        self._links: dict[str, _Link] = {}

    def add_static(self, parent: str, child: str, parent_from_child: Floats) -> None:
        parent, child = frame_named(parent), frame_named(child)
        self._refuse_loop(parent, child)
        self._links[child] = _Link(parent, poses=[parent_from_child])

    def add(self, parent: str, child: str, parent_from_child: Floats, stamp_ns: int) -> None:
        parent, child = frame_named(parent), frame_named(child)
        link = self._links.get(child)
        if not (link and link.stamps_ns and link.parent == parent):
            self._refuse_loop(parent, child)
            link = self._links[child] = _Link(parent)
        elif stamp_ns > link.stamps_ns[-1]:
            link.earlier = None
        elif self._is_late(link, stamp_ns) or link.goes_on_from_earlier(stamp_ns):
            if not link.earlier or self._is_late(link.earlier, stamp_ns):
                link.earlier = _Link(parent)
            link = link.earlier
            if len(link.stamps_ns) == _MOST_LATE_IN_A_ROW:
                self._links[child] = link
        at = bisect_left(link.stamps_ns, stamp_ns)
        end = at + (link.stamps_ns[at : at + 1] == [stamp_ns])
        link.stamps_ns[at:end], link.poses[at:end] = [stamp_ns], [parent_from_child]
        expired = bisect_left(link.stamps_ns, link.stamps_ns[-1] - self._history_ns)
        del link.stamps_ns[:expired], link.poses[:expired]

    def lookup(self, target: str, source: str, stamp_ns: int | None) -> Floats:
        """The (4, 4) `target_from_source` at that time, or with None from each link's newest pose."""
        above_target, above_source = self._ancestry(target), self._ancestry(source)
        if above_target[-1] != above_source[-1]:
            raise NoTransform(f"tf does not connect {source!r} to {target!r}")
        common_from_target = self._chain([f for f in above_target if f not in above_source], stamp_ns)
        common_from_source = self._chain([f for f in above_source if f not in above_target], stamp_ns)
        return np.linalg.solve(common_from_target, common_from_source)

    def is_above(self, ancestor: str, frame: str) -> bool:
        return frame_named(ancestor) in self._ancestry(frame)

    def odom_above(self, frame: str) -> str | None:
        """The frame in which this one moves without jumps. REP 105 calls it odom."""
        return next((above for above in reversed(self._ancestry(frame)[1:]) if "odom" in above), None)

    def map_from_odom(self, map_frame: str, frame: str, stamp_ns: int) -> Floats | None:
        """The localisation's part of the frame's pose, if tf has one."""
        odom = self.odom_above(frame)
        try:
            return self.lookup(map_frame, odom, stamp_ns) if odom else None
        except NoTransform:
            return None

    def _is_late(self, link: _Link, stamp_ns: int) -> bool:
        return link.stamps_ns[-1] - stamp_ns > self._max_lateness_ns

    def _refuse_loop(self, parent: str, child: str) -> None:
        if not (parent and child):
            raise InputError(f"a transform from {parent!r} to {child!r} lacks a frame's name")
        if child in self._ancestry(parent):
            raise InputError(f"a transform from {parent!r} to {child!r} would close a loop in tf")

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame_named(frame)]
        while frames[-1] in self._links:
            frames.append(self._links[frames[-1]].parent)
        return frames

    def _chain(self, frames: list[str], stamp_ns: int | None) -> Floats:
        pose: Floats = np.eye(4)
        for frame in frames:
            pose = self._parent_from(frame, stamp_ns) @ pose
        return pose

    def _parent_from(self, frame: str, stamp_ns: int | None) -> Floats:
        link = self._links[frame]
        if link.earlier and stamp_ns is not None:
            is_earlier = stamp_ns <= link.earlier.stamps_ns[-1] or self._is_late(link, stamp_ns)
            link = link.earlier if is_earlier else link
        stamps_ns, poses = link.stamps_ns, link.poses
        if not stamps_ns or stamp_ns is None:
            return _known(poses[-1], frame)
        if not stamps_ns[0] <= stamp_ns <= stamps_ns[-1]:
            known = f"from {stamps_ns[0] / 1e9:.3f} to {stamps_ns[-1] / 1e9:.3f} s"
            raise NoTransform(f"tf has {frame!r} {known}, not at {stamp_ns / 1e9:.3f} s")
        at = bisect_left(stamps_ns, stamp_ns)
        if stamps_ns[at] == stamp_ns:
            return _known(poses[at], frame)
        before, after = _known(poses[at - 1], frame), _known(poses[at], frame)
        gap_ns = stamps_ns[at] - stamps_ns[at - 1]
        is_outage = gap_ns > self._max_gap_ns and gap_ns > _USUAL_GAPS * np.median(np.diff(stamps_ns))
        if is_outage and np.abs(after - before).max() > _UNMOVED:
            raise NoTransform(f"tf had no {frame!r} for {gap_ns / 1e9:.1f} s, in which it moved")
        return _between(before, after, (stamp_ns - stamps_ns[at - 1]) / gap_ns)


def _known(pose: Floats, frame: str) -> Floats:
    if pose is LOST:
        raise NoTransform(f"tf has NaN or no rotation for {frame!r}")
    return pose


def _between(before: Floats, after: Floats, share: float) -> Floats:
    turn = Rotation.from_matrix(before[:3, :3].T @ after[:3, :3]).as_rotvec()
    pose = before + share * (after - before)
    pose[:3, :3] = before[:3, :3] @ Rotation.from_rotvec(share * turn).as_matrix()
    return pose
