"""What a search reports, on the way and at its end."""

from dataclasses import dataclass
from typing import Literal

from sgg_ros.graph.language.grammar import metres
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.graph.view import View
from sgg_ros.search.belief.blind_spots import BlindSpot
from sgg_ros.search.belief.hypotheses import Candidate
from sgg_ros.sensing.poses import Pose2D

Outcome = Literal["found", "not_found", "timeout", "failed"]


@dataclass(frozen=True, eq=False)
class Step:
    """One view taken in. `absent` is the belief that the target is not in the building.

    `reason` says why the robot goes to the plan's first pose. After a failed drive, the last view is
    given again, with the `failure`. `failed_drives` counts those so far.
    """

    elapsed_s: float
    pose: Pose2D
    view: View
    plan: tuple[Pose2D, ...]
    absent: float
    reason: str = ""
    failed_drives: int = 0
    failure: str = ""


@dataclass(frozen=True)
class NearMiss:
    """Something like the thing wanted that was seen, and the `reason` that it is not a find."""

    position: Vector
    confidence: float
    reason: str

    def __str__(self) -> str:
        return f"one was seen at {metres(self.position)}, but {self.reason}"


@dataclass(frozen=True, eq=False)
class Answer:
    """For one of the things wanted.

    `confidence` is that of the find or, without one, that the thing would have been found if it lay in the
    open. It is 0 if the search failed.
    """

    text: str
    confidence: float
    find: Candidate | None
    near_misses: tuple[NearMiss, ...] = ()

    @property
    def position(self) -> Vector | None:
        return tuple(self.find.position_m.tolist()) if self.find else None


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome is `found` only if everything was. `decisions_s` has the planner's CPU time for each.

    With `failed`, `message` has the cause.
    """

    outcome: Outcome
    answers: tuple[Answer, ...]
    elapsed_s: float
    path_m: float
    unseen: tuple[BlindSpot, ...] = ()
    decisions_s: tuple[float, ...] = ()
    failed_drives: int = 0
    message: str = ""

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
