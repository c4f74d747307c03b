"""Running a command for its JSON."""

import json

from typer.testing import CliRunner

from sgg_ros.cli import app


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)
