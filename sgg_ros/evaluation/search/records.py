"""What a run stores. Users keep these files: add optional fields freely, but never change what one means."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from sgg_ros.files import refuse_newer
from sgg_ros.graph.scene_graph import Vector

FORMAT_VERSION = 1  # of the files that this writes, and the newest that it reads


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _File(_Record):
    format_version: int = Field(ge=1)

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_formats(cls, values: Any) -> Any:
        return refuse_newer(values, FORMAT_VERSION)


class RunRecord(_File):
    """All that decides an episode, but for its seed and planner."""

    suite: dict[str, JsonValue]
    worlds: list[dict[str, str]]
    perception: str
    settings: dict[str, JsonValue]
    versions: dict[str, str]


class EpisodeRecord(_Record):
    """One planner's search in one trial."""

    outcome: Literal["found", "not_found", "timeout", "failed"]
    correct: bool
    position: Vector | None
    confidence: float
    cost_s: float
    limit_s: float
    elapsed_s: float
    path_m: float
    cpu_s: float
    decisions_ms: list[float]
    route: list[tuple[float, float, float, float]] = Field(min_length=1)  # time_s, x_m, y_m, yaw_rad
    reasons: list[tuple[float, str]]  # when each reason for a move began, and its text
    code: str
    failed_drives: int | None = None  # None in runs that did not count them
    collisions: int | None = None  # likewise


class Box(_Record):
    """A labelled thing of the world, as the report draws it."""

    label: str
    position: Vector
    size: Vector


class MapPicture(_Record):
    """A base64 PNG with a pixel a cell. Its first row is the lowest, and starts at `origin_m`."""

    png: str
    origin_m: tuple[float, float]
    size_m: tuple[float, float]


class TrialRecord(_File):
    """One seed's world and target, with each planner's episode."""

    seed: int
    world: str
    target: str
    shortest_m: float | None
    in_sight: bool
    moved: bool | None = None  # whether the target was moved after it was placed; None in older runs
    map: MapPicture
    instances: list[Box]  # the true targets
    things: list[Box]  # all else
    episodes: dict[str, EpisodeRecord] = {}  # by planner
