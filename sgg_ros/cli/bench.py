"""`sgg-ros bench`."""

import itertools
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, report
from sgg_ros.errors import InputError

_MAX_FRAMES = 200


def bench(
    parts: Annotated[
        list[str] | None,
        typer.Argument(
            help="perception, agreement, relations, cli, ros, startup, fusion, memory, search. All if none."
        ),
    ] = None,
    recording: Annotated[Path | None, typer.Option(help="Real frames, in place of rendered ones.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Time each part beside its peer, on this machine."""
    from tempfile import TemporaryDirectory

    from sgg_ros.config import load_config
    from sgg_ros.evaluation.bench.parts import PARTS, hardware, rendered_frames
    from sgg_ros.evaluation.bench.perception import Rig
    from sgg_ros.evaluation.bench.ros import install_prefix
    from sgg_ros.progress import console, tracked
    from sgg_ros.sensing.recordings import open_recording

    if unknown := set(parts or ()) - set(PARTS):
        raise InputError(f"unknown part {min(unknown)!r}; the parts are {', '.join(PARTS)}")
    if not parts:
        parts = [part for part in PARTS if part != "ros" or install_prefix()]
        if "ros" not in parts:
            console().print("Leaving out the ros part: install/setup.bash is not sourced.")
    settings = load_config(config).perception
    if recording:
        frames = [frame for frame, _ in itertools.islice(open_recording(recording), _MAX_FRAMES)]
    else:
        frames = rendered_frames()
    with TemporaryDirectory() as scratch:
        rig = Rig(frames, settings, Path(scratch))
        results = {
            part: [asdict(row) | {"speedup": row.speedup} for row in PARTS[part](rig)]
            for part in tracked(parts, "timing", len(parts))
        }
    machine = hardware()
    report(as_json, {"hardware": machine, "parts": results}, [_listed(machine), *_lines(results)])


def _lines(results: dict[str, list[dict[str, Any]]]) -> Iterator[str]:
    for part, rows in results.items():
        yield f"\n{part:36}{'ours: median, p95, peak':>32}{'peer':>32}"
        for row in rows:
            speedup = f"{row['speedup']}x " if row["speedup"] else ""
            timings = _timing(row["ours"]) + _timing(row["peer"])
            yield f"  {row['case']:34}{timings}  {speedup}{_listed(row['notes'])}"


def _timing(timing: dict[str, float] | None) -> str:
    if timing is None:
        return " " * 32
    memory = f"{timing['peak_mb']:5.0f} MB" if timing["peak_mb"] else ""
    return f"{timing['median_ms']:9.1f} ms{timing['p95_ms']:9.1f} ms{memory:8}"


def _listed(values: dict[str, object]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items())
