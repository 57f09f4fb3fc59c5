"""What the `fit`, `predict` and `export` commands do and print."""

import io
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table as Grid

from approxlab.data.tables import ReadOptions, Table, read_table
from approxlab.library import fit_table, load, replacing
from approxlab.results.exports import BY_EXTENSION, FORMATS
from approxlab.results.tabular import write_predictions
from approxlab.schema import Json, Refused
from approxlab.training import study

SHOWN_ROWS = 8

# Users' names are printed as they are, never read as markup.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def _read(file: Path, corrections: list[str]) -> Table:
    options: Json = {}
    for correction in corrections:
        name, equals, value = correction.partition("=")
        if not equals:
            raise Refused(f"--read {correction}: write it as NAME=VALUE")
        if name == "missing":
            options.setdefault(name, []).append(value)
        elif name.startswith("kinds."):
            options.setdefault("kinds", {})[name.removeprefix("kinds.")] = value
        else:
            options[name] = value
    table = read_table(file, options=ReadOptions.model_validate(options, strict=False))
    for note in table.notes:
        err.print(f"Note: {note}")
    for question in table.questions:
        err.print(f"Check: {question.why} Assumed: {question.assumed}")
    return table


def _refuse_to_replace(output: Path | None, *sources: Path) -> None:
    if output and output.exists() and any(output.samefile(each) for each in sources):
        raise Refused(f"{output} is being read. Choose another --output.")


def _opened(output: Path | None) -> AbstractContextManager[BinaryIO]:
    return replacing(output) if output else nullcontext(sys.stdout.buffer)


def fit(
    file: Path,
    corrections: list[str],
    inputs: list[str] | None,
    targets: list[str] | None,
    split: Json,
    settings: Json,
    output: Path,
    scheduler: str | None,
) -> None:
    _refuse_to_replace(output, file)
    table = _read(file, corrections)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    # The file is opened first, so that a bad path does not cost the whole search.
    with replacing(output) as saved, Progress(*columns, console=err, transient=True) as progress:
        task = progress.add_task("")

        def watch(done: int, total: int, shown: study.Progress) -> None:
            best = "".join(f"; best RMSE {_errors(row)}" for row in shown["leaderboard"][:1])
            progress.update(task, completed=done, total=total, description=shown["stage"] + best)

        settings |= {"name": file.stem[:200]}
        model, outcome = fit_table(table, inputs, targets, split, settings, watch, scheduler)
        saved.write(model.model.dump())
    _print_report(model.report, outcome)
    out.print(f"Saved {output}. Its inputs are {', '.join(model.inputs)}.")


def _errors(row: study.Standing) -> str:
    return ", ".join("unknown" if error is None else f"{error:.4g}" for error in row["rmse"])


def _print_report(report: Json, outcome: study.Progress) -> None:
    out.print(report["summary"], style="bold")
    out.print(report["split"]["description"])
    for target in (each for each in report["targets"] if "rmse" in each):
        r2 = "" if target["r2"] is None else f", R² {target['r2']:.4f}"
        out.print(
            f"{target['name']}: RMSE {target['rmse']:.4g} ± {target['rmse_se']:.2g}, MAE "
            f"{target['mae']:.4g}{r2}. A linear fit has RMSE {target['linear']['rmse']:.4g}."
        )
    if other := report["other_split"]:
        out.print(f"Held out another way, the RMSE is {_errors(other)}. {other['description']}")
    for kind, sentences in (("Warning", report["warnings"]), ("Note", report["notes"])):
        for sentence in sentences:
            out.print(f"{kind}: {sentence}")
    grid = Grid("Model", "Weights", "Held-out RMSE", box=None)
    for row in outcome["leaderboard"][:SHOWN_ROWS]:
        grid.add_row(row["name"], f"{row['weights']:,}", _errors(row))
    out.print(grid)


def predict(
    model: Path, file: Path, corrections: list[str], level: float, output: Path | None
) -> None:
    _refuse_to_replace(output, model, file)
    fitted, table = load(model).model, _read(file, corrections)
    with _opened(output) as target:
        # Excel needs the byte-order mark to read a file as UTF-8, but a pipe is better without.
        text = io.TextIOWrapper(target, "utf-8-sig" if output else "utf-8", newline="")
        faults = write_predictions(fitted, table, level, text)
        text.detach()
    if faults:
        err.print(f"{faults:,} of the rows could not be predicted. The column `problem` says why.")


def export(model: Path, format: str | None, output: Path | None) -> None:
    _refuse_to_replace(output, model)
    format = format or BY_EXTENSION.get(output.suffix[1:].lower() if output else "")
    if format is None:
        raise Refused(f"Add --format, with one of {', '.join(FORMATS)}.")
    if format == "xlsx" and output is None and sys.stdout.isatty():
        raise Refused("A workbook needs a file: add -o model.xlsx.")
    content = load(model).export(format)
    with _opened(output) as target:
        target.write(content)
