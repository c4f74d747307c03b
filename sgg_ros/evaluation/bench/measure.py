"""Times and peak memory. What is measured runs in a process of its own, so that its memory is its own."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")
SGG_ROS = (sys.executable, "-m", "sgg_ros.cli")  # the command, in this Python


@dataclass(frozen=True)
class Timing:
    """A summary of repeated measurements."""

    median_ms: float
    p95_ms: float
    peak_mb: float | None = None

    @classmethod
    def of(cls, times_s: Sequence[float], peak_mb: float | None = None) -> "Timing":
        median_ms, p95_ms = np.percentile(np.multiply(times_s, 1000), [50, 95]).round(2).tolist()
        return cls(median_ms, p95_ms, peak_mb and round(peak_mb))


class Usage(NamedTuple):
    """What one run of a command took."""

    wall_s: float
    cpu_s: float  # of the command and its workers together
    peak_mb: float  # of the largest of those processes


@dataclass(frozen=True)
class Row:
    """One line of the results: our timing of a case, beside its peer's."""

    case: str
    ours: Timing | None = None
    peer: Timing | None = None
    notes: dict[str, object] = field(default_factory=dict)

    @property
    def speedup(self) -> float | None:
        return round(self.peer.median_ms / self.ours.median_ms, 1) if self.ours and self.peer else None


def times_of(
    work: Callable[[Item], object], items: Iterable[Item], clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    times_s = []
    for item in items:
        start = clock()
        work(item)
        times_s.append(clock() - start)
    return times_s


def peak_mb(process: int | str = "self") -> float:
    """Return a process's peak memory. Unlike `ru_maxrss`, this leaves out the memory of its parent."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0.0)


@contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Keep a process running within the block. If it fails by itself, raise what it printed."""
    with TemporaryFile() as log:
        options = {"stdout": log, "stderr": log} | options
        process = subprocess.Popen(list(map(str, command)), **options)
        try:
            yield process
        finally:
            status = process.poll()
            process.terminate()
            process.wait()
            if status:
                log.seek(0)
                raise _failure(command, log.read())


def run_command(command: Sequence[object], **options: Any) -> Usage:
    """Measure a command from start to exit. Status 1, nothing found, is no failure."""
    stopwatch = sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py")
    done = subprocess.run(list(map(str, [*stopwatch, *command])), capture_output=True, check=True, **options)
    status, *usage = json.loads(done.stdout)
    if status not in (0, 1) or b"Traceback" in done.stderr:
        raise _failure(command, done.stderr)
    return Usage(*usage)


def time_command(command: Sequence[object], runs: int) -> Timing:
    usages = [run_command(command) for _ in range(runs)]
    return Timing.of([usage.wall_s for usage in usages], max(usage.peak_mb for usage in usages))


def json_from(module: str, *arguments: object, **options: Any) -> Any:
    """What `python -m module` prints."""
    with running([sys.executable, "-m", module, *arguments], stdout=subprocess.PIPE, **options) as process:
        output, _ = process.communicate()
    return json.loads(output)


def _failure(command: Sequence[object], printed: bytes) -> RuntimeError:
    return RuntimeError(f"{command} failed:\n{printed.decode(errors='replace')[-3000:]}")
