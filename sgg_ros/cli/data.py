"""`sgg-ros data`."""

from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report

app = typer.Typer(help="Get public data sets.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="virtualhome, office, procthor, vrd or 3dssg.")],
    mirror: Annotated[
        str | None, typer.Option("--from", metavar="URL", help="A web server with a copy of the data folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download a data set, checked by SHA-256, into $SGG_ROS_DATA or else the cache folder."""
    from sgg_ros.evaluation.data_sets import data_set

    data = data_set(name)
    downloaded = data.fetch(mirror)
    report(
        as_json,
        {"name": name, "folder": str(data.path), "downloaded": downloaded}
        | data.model_dump(include={"sha256", "credit"}),
        [f"{data.path}: {len(data.sha256)} files, {len(downloaded)} downloaded now", f"  from {data.credit}"],
    )
