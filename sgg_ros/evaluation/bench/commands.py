"""Every command as a user runs it, from start to exit, on a usual input and on one ten times as large."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench import samples
from sgg_ros.evaluation.bench.measure import SGG_ROS, Row, Timing, Usage, run_command
from sgg_ros.evaluation.bench.setup import BenchSetup

Arguments = Callable[[Path, int], Sequence[object]]


@dataclass(frozen=True)
class Command:
    """One command line to time. Without a `unit` it runs once, and with one also on a tenfold input."""

    line: str
    usual: int = 0  # the usual size of its input, in `unit`s
    unit: str = ""
    more: Arguments = lambda folder, size: ()  # makes an input, and gives the words after `line`
    detects: bool = False  # whether it runs the detector


def _input(write: Callable[[Path, int], Path], *after: str) -> Arguments:
    return lambda folder, size: (write(folder, size), *after)


_USED = "time", "cpu", "memory"  # the names of the fields of `Usage`, in the ratios
_OWN = "--dataset", "own"  # the options for `samples.annotations`
# On its first run it prepares the detector, converts the furniture and compiles the loops.
_FIRST_USE = Command("search banana", detects=True)
_SIMULATING = "search", "explore", "eval search", "eval fusion", "eval learning"  # need compiled loops
COMMANDS = (
    Command("--help"),
    Command("doctor"),
    _FIRST_USE,
    Command("search scissors --perception oracle --world", 3, "rooms", _input(samples.world)),
    Command("explore --perception oracle --world", 2, "rooms", _input(samples.world, "--out", "g.json")),
    Command("detect", 1, "photos", samples.photos, detects=True),
    Command("detect", 2, "megapixels", lambda folder, size: samples.photos(folder, 1, size), detects=True),
    Command("detect --labels keys,wallet", 1, "photos", samples.photos, detects=True),
    Command("map --all-frames", 12, "frames", _input(samples.recording, "--out", "g.json"), detects=True),
    Command("query", 1000, "objects", _input(samples.graph, "cup on table")),
    Command("describe", 1000, "objects", _input(samples.graph)),
    Command("retrieve chair", 5, "photos", lambda to, size: [samples.photos(to, size)[0].parent], True),
    Command("show", 1000, "objects", _input(samples.graph)),
    *(
        Command(f"export --out g.{extension}", 1000, "objects", _input(samples.graph))
        for extension in ("graphml", "dot", "ply", "json")
    ),
    Command("things add mine", 2, "megapixels", lambda folder, size: samples.photos(folder, 4, size)),
    Command("world generate", more=lambda folder, size: ("--out", "w.yaml")),
    Command(
        "world generate --like",
        60,
        "objects",
        _input(lambda folder, size: samples.graph(folder, size, size // 3), "--out", "w.yaml"),
    ),
    Command("world import", 4, "rooms of a map", _input(samples.ros_map, "--out", "w.yaml")),
    Command("world import", 4, "rooms of VirtualHome", _input(samples.virtualhome, "--out", "w.yaml")),
    Command("world export", 1, "rooms", _input(samples.world, "--out", "gazebo")),
    Command(
        "train --model default --epochs 1 --data",
        200,
        "images",
        _input(samples.annotations, *_OWN, "--out", "m.safetensors"),
    ),
    Command("train --model lagraph --data", 100, "objects", _input(samples.graph, "--out", "m.safetensors")),
    Command("eval detection --data", 1, "photos", _input(samples.labelled_photos), detects=True),
    Command("eval relations --data", 200, "images", _input(samples.annotations, *_OWN)),
    Command("eval models --models freq --data", 200, "images", _input(samples.annotations, *_OWN)),
    Command("eval graphs --data", 10, "scans", _input(samples.scans)),
    Command(
        "eval search --planners graph --episodes", 1, "episodes", lambda _, size: (size, "--workers", "1")
    ),
    Command("eval fusion --homes 1 --no-changes"),
    Command("eval learning --homes 1"),
)


def commands(setup: BenchSetup) -> Iterator[Row]:
    """Time each command once. The second row of a pair holds its ratios to the first."""
    for start in setup.only:
        if not any(command.line.startswith(start) for command in COMMANDS):
            raise InputError(f"--only {start}: no timed command starts like that")
    chosen = [command for command in COMMANDS if command.line.startswith(setup.only or "")]
    if any(command.detects or command.line.startswith(_SIMULATING) for command in chosen):
        _usage(_FIRST_USE, 0, setup)
    for command in chosen:
        try:
            yield from _rows(command, setup)
        except RuntimeError as error:  # it must not cost the minutes that the others took
            yield Row(command.line, notes={"failed": str(error).splitlines()[-1]})


def startup(setup: BenchSetup) -> Iterator[Row]:
    """Time the commands that must answer at once."""
    return commands(replace(setup, only=("--help", "query")))


def _rows(command: Command, setup: BenchSetup) -> Iterator[Row]:
    usual = _usage(command, command.usual, setup)
    yield _row(command, command.usual, usual)
    if command.unit:
        tenfold = _usage(command, 10 * command.usual, setup)
        ratios = {f"{name}_ratio": round(b / a, 1) for name, a, b in zip(_USED, usual, tenfold, strict=True)}
        yield _row(command, 10 * command.usual, tenfold, **ratios)


def _usage(command: Command, size: int, setup: BenchSetup) -> Usage:
    with TemporaryDirectory(dir=setup.scratch) as folder:
        words = [*SGG_ROS, *command.line.split(), *command.more(Path(folder), size)]
        words += setup.config_option if command.detects else ()
        # The user's enrolled things are neither read nor added to.
        return run_command(words, cwd=folder, env=os.environ | {"XDG_DATA_HOME": folder})


def _row(command: Command, size: int, usage: Usage, **ratios: float) -> Row:
    case = f"{command.line} ({command.unit}: {size:,})" if command.unit else command.line
    timing = Timing.of([usage.wall_s], usage.peak_mb)
    return Row(case, timing, notes={"cpu_s": round(usage.cpu_s, 2), **ratios})
