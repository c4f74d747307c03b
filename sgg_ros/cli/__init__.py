"""The `sgg-ros` command. Each command imports the library when it runs, so that `--help` is quick."""

import io
import logging
import sys
import traceback

import typer

from sgg_ros.cli import (
    bench,
    data,
    describe,
    detect,
    doctor,
    eval,
    explore,
    export,
    map,
    query,
    retrieve,
    search,
    show,
    things,
    train,
    world,
)
from sgg_ros.errors import Fault, InputError
from sgg_ros.libraries import naming_missing_libraries
from sgg_ros.text import printable

app = typer.Typer(
    help="Scene graphs and target search. "
    "Exit status: 0 done, 1 nothing found, 2 bad input, 3 the robot or the program failed.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    search.search,
    explore.explore,
    detect.detect,
    map.map_recording,
    query.query,
    describe.describe,
    retrieve.retrieve,
    show.show,
    export.export,
    train.train,
    bench.bench,
    doctor.doctor,
):
    app.command(_command.__module__.rpartition(".")[2])(_command)
app.add_typer(things.app, name="things")
app.add_typer(world.app, name="world")
app.add_typer(data.app, name="data")
app.add_typer(eval.app, name="eval")


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"sgg-ros: {printable(super().format(record))}"


def main() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Printable())
    logging.basicConfig(handlers=[handler])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does, for ASCII locales
    try:
        with naming_missing_libraries():
            app()
    except (InputError, Fault) as error:
        print("sgg-ros:", *printable(str(error)).splitlines(), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 3)
    except Exception:  # Python's own status, 1, would pass for "nothing found"
        traceback.print_exc()
        sys.exit(3)
