"""What a run stores. Users keep these files: add optional fields freely, but never change what one means."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from sgg_ros.files import refuse_newer
from sgg_ros.graph.scene_graph import Vector

FORMAT_VERSION = 1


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
    """`route` holds time_s, x_m, y_m and yaw_rad at each frame; `reasons`, when each one began, and it.

    `failed_drives` and `collisions` are None in runs that did not count them.
    """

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
    route: list[tuple[float, float, float, float]] = Field(min_length=1)
    reasons: list[tuple[float, str]]
    code: str
    failed_drives: int | None = None
    collisions: int | None = None


class Box(_Record):
    label: str
    position: Vector
    size: Vector


class MapPicture(_Record):
    """A base64 PNG with a pixel a cell. Its first row is the lowest, and starts at `origin_m`."""

    png: str
    origin_m: tuple[float, float]
    size_m: tuple[float, float]


class TrialRecord(_File):
    """`instances` are the true targets and `things` all else. `episodes` are by planner.

    `moved` says whether the target was moved after it was placed, and is None in runs that did not note it.
    """

    seed: int
    world: str
    target: str
    shortest_m: float | None
    in_sight: bool
    moved: bool | None = None
    map: MapPicture
    instances: list[Box]
    things: list[Box]
    episodes: dict[str, EpisodeRecord] = {}
