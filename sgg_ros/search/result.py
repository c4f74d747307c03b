"""What a search reports, on the way and at its end."""

from dataclasses import dataclass
from typing import Literal

from sgg_ros.graph.scene_graph import Vector
from sgg_ros.graph.view import View
from sgg_ros.search.blind_spots import BlindSpot
from sgg_ros.search.candidates import Candidate
from sgg_ros.sensing.poses import Pose2D

Outcome = Literal["found", "not_found", "timeout"]


@dataclass(frozen=True, eq=False)
class Step:
    """One view taken in. `absent` is the belief that the target is not in the building.

    `reason` says why the robot goes to the plan's first pose.
    """

    elapsed_s: float
    pose: Pose2D
    view: View
    plan: tuple[Pose2D, ...]
    absent: float
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Answer:
    """For one of the things wanted.

    `confidence` is that of the find or, without one, that the thing would have been seen if it were visible.
    """

    text: str
    confidence: float
    find: Candidate | None

    @property
    def position(self) -> Vector | None:
        return tuple(self.find.position_m.tolist()) if self.find else None


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome is `found` only if everything was. `decisions_s` has the planner's CPU time for each."""

    outcome: Outcome
    answers: tuple[Answer, ...]
    elapsed_s: float
    path_m: float
    unseen: tuple[BlindSpot, ...] = ()
    decisions_s: tuple[float, ...] = ()
    failed_drives: int = 0

    @property
    def find(self) -> Candidate | None:
        """Of the first thing, if all were found."""
        return self.answers[0].find if self.outcome == "found" else None

    @property
    def position(self) -> Vector | None:
        return self.answers[0].position if self.outcome == "found" else None

    @property
    def confidence(self) -> float:
        return min(answer.confidence for answer in self.answers)
