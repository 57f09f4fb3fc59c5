"""The `approxlab` command. Heavy imports wait until they are needed, so that --help is instant."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

ModelFile = Annotated[Path, typer.Argument(help="A model file, as `fit` writes it.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="[default: standard output]")]
Reading = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help="Correct how the table is read: sheet=Runs, header_row=3, separator=';', decimal=, "
        "encoding=cp1252, missing=-200 or kinds.COLUMN=category.",
    ),
]
DataDir = Annotated[
    Path | None, typer.Option(help="Where the server keeps its work [default: your data folder].")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="tcp://HOST:PORT",
        envvar="APPROXLAB_SCHEDULER",
        show_envvar=False,
        help="A Dask scheduler, whose workers then do the searching.",
    ),
]


@app.callback(invoke_without_command=True)
def main(context: typer.Context) -> None:
    """Approximate functions with small neural networks.

    With no command, serve on 127.0.0.1:8000 and open the dashboard.
    """
    if context.invoked_subcommand is None:
        _serve({}, open_browser=True)


@app.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Address to listen on [default: 127.0.0.1].")
    ] = None,
    port: Annotated[int | None, typer.Option(help="0 picks a free one [default: 8000].")] = None,
    data_dir: DataDir = None,
    token: Annotated[
        str | None, typer.Option(help="Required of every client. Generated if one is needed.")
    ] = None,
    scheduler: Scheduler = None,
    classroom: Annotated[
        bool | None, typer.Option("--classroom", help="Let students join, each with a workspace.")
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(help="The address that browsers use, as https://HOST/PATH.")
    ] = None,
    log_level: Annotated[
        str | None, typer.Option(help="debug, info, warning or error [default: info].")
    ] = None,
) -> None:
    """Serve the dashboard and the API. Each option is also an APPROXLAB_… variable."""
    options = {"host": host, "port": port, "data_dir": data_dir, "token": token}
    options |= {"classroom": classroom, "public_url": public_url}
    options |= {"scheduler": scheduler, "log_level": log_level}
    _serve({name: value for name, value in options.items() if value is not None}, False)


@app.command()
def fit(
    file: Annotated[Path, typer.Argument(help="A table: CSV, text, xlsx, xls, ods or .mat.")],
    target: Annotated[
        list[str] | None, typer.Option(help="A column to predict [default: the last of numbers].")
    ] = None,
    input: Annotated[
        list[str] | None, typer.Option(help="A column to predict from [default: all that suit].")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file.")] = Path(
        "model.json"
    ),
    seconds: Annotated[float | None, typer.Option(help="Stop searching in time for this.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    split: Annotated[
        str | None, typer.Option(help="Hold out by random, time or group [default: worked out].")
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(help="A column that tells groups apart.")
    ] = None,
    log_target: Annotated[
        bool | None, typer.Option(help="Keep predictions positive [default: tried].")
    ] = None,
    read: Reading = None,
    scheduler: Scheduler = None,
) -> None:
    """Find a good model for a table, and save it. Ctrl-C stops early with the best so far."""
    with _explained():
        from approxlab import commands

        settings = {"seed": seed, "seconds": seconds, "log_target": log_target}
        how = {"by": split, "group": group or None}
        columns = input or None, target or None
        commands.fit(file, read or [], *columns, how, settings, output, scheduler)


@app.command()
def predict(
    model: ModelFile,
    file: Annotated[Path, typer.Argument(help="A table with a column for each input, by name.")],
    output: Output = None,
    interval: Annotated[float, typer.Option(help="The share of rows that it covers.")] = 0.95,
    read: Reading = None,
) -> None:
    """Write a table as CSV, with predictions, intervals and extrapolation flags added."""
    with _explained():
        from approxlab import commands

        commands.predict(model, file, read or [], interval, output)


@app.command()
def export(
    model: ModelFile,
    format: Annotated[
        str | None,
        typer.Option(
            help="json, python, c, javascript, matlab, xlsx or latex [default: by the output's "
            "extension]."
        ),
    ] = None,
    output: Output = None,
) -> None:
    """Write a model as code, a workbook or equations that work without ApproxLab."""
    with _explained():
        from approxlab import commands

        commands.export(model, format, output)


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder, to serve later with --data-dir.")],
    data_dir: DataDir = None,
) -> None:
    """Copy the data folder, even while its server runs."""
    with _explained():
        from approxlab.api.config import Config
        from approxlab.runtime.backup import back_up

        back_up(data_dir or Config().data_dir, folder)
        typer.echo(f"Copied to {folder}. To restore it, serve it with --data-dir.")


def _serve(options: dict[str, Any], open_browser: bool) -> None:
    with _explained():
        gc.disable()  # what importing makes is kept for good, so no collection need look at it
        from approxlab.api import server
        from approxlab.api.config import Config

        gc.freeze()
        gc.enable()
        server.serve(Config(**options), open_browser)


@contextmanager
def _explained() -> Iterator[None]:
    """Turn what the user can mend into one line."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the linear algebra is the workers'
    from pydantic import ValidationError

    from approxlab.schema import Refused, explain

    try:
        yield
    except BrokenPipeError:
        raise
    except (Refused, ValidationError, OSError) as error:
        reason = explain(error.errors()) if isinstance(error, ValidationError) else error
        if isinstance(error, OSError) and error.filename:
            reason = f"{error.filename}: {error.strerror}"
        typer.echo(f"approxlab: {reason}", err=True)
        raise typer.Exit(1) from None
