"""A run's folder: `run.json`, and a file a trial, each replaced whole so that a kill damages nothing."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.records import RunRecord, TrialRecord
from sgg_ros.files import check_output, reading, write_json
from sgg_ros.settings import read_json_as

SUMMARY = "summary.json"
TABLE = "episodes.csv"
PAGE = "report.html"
REPORT_FILES = SUMMARY, TABLE, PAGE
FAILURE = "failure.txt"
_RUN = "run.json"
_TRIALS = "trials"


@dataclass(frozen=True, eq=False)
class RunFolder:
    """A stored run, with its trials by seed."""

    path: Path
    run: RunRecord
    trials: dict[int, TrialRecord]

    @classmethod
    def read(cls, path: Path) -> "RunFolder":
        run = read_json_as(RunRecord, path / _RUN)
        trials = [read_json_as(TrialRecord, file) for file in (path / _TRIALS).glob("[0-9]*.json")]
        return cls(path, run, {trial.seed: trial for trial in trials})

    def has(self, seed: int, planner: str) -> bool:
        return seed in self.trials and planner in self.trials[seed].episodes

    def add(self, trial: TrialRecord) -> None:
        if earlier := self.trials.get(trial.seed):
            # Equal versions do not promise an equal draw: the code or the suite's data may have been edited.
            if _drawn(earlier) != _drawn(trial):
                raise InputError(f"{self.path}: seed {trial.seed} now draws another trial; use another --out")
            trial = trial.model_copy(update={"episodes": earlier.episodes | trial.episodes})
        write_json(trial.model_dump(), self.path / _TRIALS / f"{trial.seed}.json")
        self.trials[trial.seed] = trial


@contextmanager
def opened(path: Path, run: RunRecord) -> Iterator[RunFolder]:
    """The folder, begun or resumed, for this process alone."""
    for name in (_RUN, FAILURE, *REPORT_FILES):
        check_output(path / name, [])
    with ExitStack() as stack:
        with reading(path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(path / ".lock", timeout=0))
            except Timeout:
                raise InputError(f"{path}: another run is at work in this folder") from None
        trials = _resumed(path, run)
        write_json(run.model_dump(), path / _RUN)
        (path / FAILURE).unlink(missing_ok=True)
        yield RunFolder(path, run, trials)


def _resumed(path: Path, run: RunRecord) -> dict[int, TrialRecord]:
    if not (path / _RUN).exists():
        if taken := [name for name in (_TRIALS, FAILURE, *REPORT_FILES) if (path / name).exists()]:
            raise InputError(f"{path}: it holds {taken[0]} but no {_RUN}; use another --out")
        return {}
    folder = RunFolder.read(path)
    difference = next(differences(_completed(folder.run), _completed(run)), None)
    # A run that stopped before its first episode has nothing to lose, and its cause may now be mended.
    if difference and (folder.trials or (path / TABLE).exists()):
        raise InputError(f"{path}: it holds another run: {difference}; use another --out")
    return folder.trials


def differences(there: object, here: object, key: str = "") -> Iterator[str]:
    """Where two JSON values differ, in words."""
    if isinstance(there, list) and isinstance(here, list):
        there, here = dict(enumerate(there)), dict(enumerate(here))
    if isinstance(there, dict) and isinstance(here, dict):
        for name in there | here:
            yield from differences(there.get(name), here.get(name), f"{key}.{name}".lstrip("."))
    elif there != here:
        yield f"{key} is {json.dumps(there)} there and {json.dumps(here)} here"


def _completed(run: RunRecord) -> object:
    """Add the default of each setting that a run lacks, so that a run from before a setting can resume."""
    record = run.model_dump()
    for section, defaults in Config().model_dump(mode="json").items():
        record["settings"][section] = defaults | record["settings"].get(section, {})
    return record


def _drawn(trial: TrialRecord) -> object:
    starts = {episode.route[0] for episode in trial.episodes.values()}
    return trial.world, trial.target, trial.instances, trial.things, starts
