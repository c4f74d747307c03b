"""The goal and the result of the action `sgg/search`."""

from collections.abc import Iterable
from typing import TypeAlias

from geometry_msgs.msg import Point, Point32, PointStamped, Polygon
from std_msgs.msg import Header

import sgg_ros.action as action
import sgg_ros.msg as msg
from sgg_ros.errors import InputError
from sgg_ros.graph.enrolled import enrolled_things
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.nodes.conversions.examples import photos_from_msg, shown_from_msg
from sgg_ros.nodes.conversions.geometry import vector_from_msg, xyz
from sgg_ros.search import Result, SearchSettings, Target
from sgg_ros.search.registry import planner_named
from sgg_ros.search.result import Answer, BlindSpot, NearMiss
from sgg_ros.search.target.parsing import MAX_THINGS
from sgg_ros.search.target.region import Corners, check_polygon, confinement
from sgg_ros.sensing.occupancy import OccupancyMap

GoalMessage: TypeAlias = action.Search.Goal
ResultMessage: TypeAlias = action.Search.Result


def goal_to_msg(target: str, within: str) -> GoalMessage:
    room, corners_m = confinement(within)
    polygon = Polygon(points=[Point32(x=x_m, y=y_m) for x_m, y_m in corners_m])
    return GoalMessage(target=target, room=room, polygon=polygon)


def settings_from_msg(goal: GoalMessage, settings: SearchSettings) -> SearchSettings:
    """The node's settings, with the goal's planner."""
    name = goal.planner.strip() or settings.planner
    # Anyone on the network may send a goal, and importing a module runs it.
    for part in _parts(name) - _parts(settings.planner):
        if ":" in part:
            raise InputError(f"a goal may name {part!r} only if the parameter search.planner does too")
    planner_named(name)
    return settings.model_copy(update={"planner": name})


def polygon_from_msg(goal: GoalMessage) -> Corners:
    corners_m = tuple((point.x, point.y) for point in goal.polygon.points)
    check_polygon(corners_m)
    return corners_m


def labels_from_msg(labels: msg.Labels) -> msg.Labels:
    if not (all(labels.labels) and (labels.labels or labels.takes_prompts)):
        raise InputError("a detector needs labels, none of them empty")
    return labels


def target_from_msg(
    goal: GoalMessage, labels: msg.Labels, graph: SceneGraph, occupancy: OccupancyMap
) -> Target:
    if len(goal.enrolled) > MAX_THINGS:
        raise InputError(f"a goal takes at most {MAX_THINGS} enrolled things")
    target = Target.parse(
        goal.target,
        labels.labels,
        graph,
        goal.room,
        polygon_from_msg(goal),
        photos=photos_from_msg(goal.like),
        enrolled=[*map(shown_from_msg, goal.enrolled), *enrolled_things(goal.target)],
        any_words=labels.takes_prompts,
        takes_photos=labels.takes_photos,
    )
    target.check_on(occupancy, may_grow=True)
    return target


def result_to_msg(result: Result, header: Header) -> ResultMessage:
    def stamped(position_m: Iterable[float] | None) -> PointStamped:
        return PointStamped(header=header, point=Point(**xyz(position_m))) if position_m else PointStamped()

    things = [
        msg.Find(
            text=answer.text,
            found=bool(answer.find),
            position=stamped(answer.position),
            confidence=float(answer.confidence),
            near_misses=[
                msg.NearMiss(position=stamped(miss.position), confidence=miss.confidence, reason=miss.reason)
                for miss in answer.near_misses
            ],
        )
        for answer in result.answers
    ]
    unseen = [
        msg.BlindSpot(
            position=stamped((*spot.position, 0)),
            area_m2=float(spot.area_m2),
            cause=spot.cause,
            above_m=float(spot.above_m),
        )
        for spot in result.unseen
    ]
    return ResultMessage(
        outcome=result.outcome,
        message=_message(result),
        position=stamped(result.position),
        confidence=float(result.confidence),
        elapsed_s=float(result.elapsed_s),
        path_m=float(result.path_m),
        things=things,
        unseen=unseen,
        failed_drives=result.failed_drives,
    )


def result_from_msg(result: ResultMessage) -> Result:
    answers = tuple(
        Answer(
            thing.text,
            thing.confidence,
            vector_from_msg(thing.position.point) if thing.found else None,
            tuple(
                NearMiss(vector_from_msg(m.position.point), m.confidence, m.reason) for m in thing.near_misses
            ),
        )
        for thing in result.things
    )
    unseen = tuple(
        BlindSpot(vector_from_msg(spot.position.point)[:2], spot.area_m2, spot.cause, spot.above_m)
        for spot in result.unseen
    )
    costs = result.elapsed_s, result.path_m
    return Result(result.outcome, answers, *costs, unseen, (), result.failed_drives, result.message)


def _message(result: Result) -> str:
    if result.message:
        return result.message
    answers = (
        f"found {answer.text} at ({', '.join(f'{m:.2f}' for m in answer.position)})"
        if answer.position
        else f"{answer.text}: {result.outcome.replace('_', ' ')}"
        for answer in result.answers
    )
    notes = [f"; {miss}" for answer in result.answers for miss in answer.near_misses]
    notes += [f"; failed drives: {result.failed_drives}"] * bool(result.failed_drives)
    return f"{'; '.join(answers)} {result.effort}{''.join(notes)}"


def _parts(planner: str) -> set[str]:
    return {part.strip() for part in planner.split("+")}
