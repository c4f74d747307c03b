"""With no target, the robot searches for a thing that it never finds, and so looks everywhere."""

from sgg_ros.search.result import Result
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.target import Target

ANYTHING = Target.of("anything")
_EFFORT_S_PER_M2 = 2.0


def exploring(settings: SearchSettings) -> SearchSettings:
    """A clear view of nearly everything will do. The time limit stands, even in simulation."""
    effort_s_per_m2 = min(settings.effort_s_per_m2, _EFFORT_S_PER_M2)
    return settings.model_copy(
        update={"effort_s_per_m2": effort_s_per_m2, "time_limit_s": settings.time_limit_s}
    )


def ending(result: Result) -> tuple[str, str]:
    """The outcome, `explored`, `timeout` or `failed`, and a line that tells it."""
    if result.outcome == "failed":
        return "failed", result.message
    outcome, words = ("timeout", "out of time") if result.outcome == "timeout" else ("explored", "explored")
    return outcome, f"{words} after {result.elapsed_s:.0f} s and {result.path_m:.1f} m"
