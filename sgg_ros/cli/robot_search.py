"""`sgg-ros search --robot`."""

import re
from base64 import b64decode
from pathlib import Path
from typing import Any, NoReturn

import typer

from sgg_ros.cli.ros_link import replies
from sgg_ros.cli.terminal import EXIT_STATUS, report
from sgg_ros.files import check_output, replacing_together, write_json
from sgg_ros.progress import console

_FIGURES = re.compile(r"[\d.]+")


def goal_result(client: str, request: dict[str, object]) -> dict[str, Any]:
    """Send a goal through one of `nodes.clients`, show the robot's progress, and return the result."""
    result: dict[str, Any] = {}
    told = ""
    for reply in replies(client, request):
        result = reply.get("result", result)
        status = reply.get("status", told)
        if "elapsed_s" in reply and status != told:
            console().print(f"{reply['elapsed_s']:5.1f} s  {status}")
        elif _FIGURES.sub("", status) != _FIGURES.sub("", told):  # the stamps in a complaint move on
            console().print(status)
        told = status
    return result


def search_with_robot(request: dict[str, object], like: list[Path], out: Path, as_json: bool) -> NoReturn:
    result_file, photo_file = out / "result.json", out / "found.jpg"
    for path in result_file, photo_file:
        check_output(path, like)
    result = goal_result("search", request | {"like": list(map(str, like))})

    photo = b64decode(result["photo"])
    # No truth scores a real search, and the graph stays with fusion_node.
    unknown = {"correct": None, "cost_s": result["elapsed_s"], "graph": None}
    document = {"target": request["target"], **result, **unknown, "photo": str(photo_file) if photo else None}
    with replacing_together(out, dropping=[photo_file.name]) as drafts:
        write_json(document, drafts / result_file.name)
        if photo:
            (drafts / photo_file.name).write_bytes(photo)
    report(as_json, document, [result["message"], *[f"photo: {photo_file}"] * bool(photo), f"report: {out}"])
    raise typer.Exit(EXIT_STATUS.get(result["outcome"], 1))
