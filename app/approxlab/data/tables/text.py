"""Delimited and aligned text."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from approxlab.arrays import Indices
from approxlab.data.tables import layout, separators
from approxlab.data.tables.body import Body
from approxlab.data.tables.cells import Account, Cells, Strings, floats, mask, matching, rows_named
from approxlab.data.tables.dates import IS_DATE, IS_TIME
from approxlab.data.tables.layout import Layout, Row
from approxlab.data.tables.options import FIXED, NONE, SPACES
from approxlab.data.tables.table import Table
from approxlab.schema import Refused

# A table has too few letters to tell code pages apart: given them all, detectors take the
# "°C" of a Western file for Chinese. So the others are offered, and never guessed.
GUESSED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
OFFERED = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "cp950")
BLOCK = 2**21  # characters split at a time
LONGEST_LINE = 2**20


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str
    separator: str = NONE
    starts: Sequence[int] = ()  # of the columns, if the separator is FIXED

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, errors="replace")

    def lines(self, count: int) -> list[str]:
        with self.open() as file:
            lines = list(islice(iter(lambda: file.readline(LONGEST_LINE), ""), count))
        if any(len(line) == LONGEST_LINE for line in lines):
            raise Refused(f"This is not a table: a line has over {LONGEST_LINE:,} characters.")
        return [_clean(line) for line in lines]

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[Any, list[str]]]:
        """Rows as Arrow lists of cells, with the lines that they came from."""
        done = 0
        with self.open() as file:
            while lines := file.readlines(size):
                whole = "".join(lines)
                if _clean(whole) != whole:
                    lines = [_clean(line) or "\n" for line in lines]
                if self.separator == FIXED:
                    rows = _listed([separators.cut(line, self.starts) for line in lines])
                elif '"' in whole:
                    rows = _listed(self._quoted(lines, file, done))
                elif self.separator == SPACES:
                    rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines)))
                else:
                    mark = "\0" if self.separator == NONE else self.separator
                    rows = pc.split_pattern(pa.array(lines), mark)
                done += len(rows)
                yield rows, lines

    def _quoted(self, lines: list[str], more: TextIO, done: int) -> list[list[str]]:
        rows: list[list[str]] = []
        try:
            rows.extend(separators.records(lines, map(_clean, more), self.separator))
        except (separators.OpenQuote, csv.Error):  # the second is a cell of over 131,072 characters
            raise Refused(
                f'Row {done + len(rows) + 1:,} opens a quotation mark (") that is not closed. '
                "The file may have been cut short."
            ) from None
        return rows

    def head(self, account: Account) -> list[Row]:
        head: list[Row] = []
        with closing(self.blocks(2**14)) as blocks:  # type: ignore[type-var]
            for rows, lines in blocks:
                for at, cells in enumerate(rows.to_pylist()):
                    line = lines[at] if len(rows) == len(lines) else ""
                    head.append(Row([cell.strip() for cell in cells], line))
                account.check_size(0, min(row.filled for row in head[-len(rows) :]))
                if len(head) >= (wanted := layout.head_size(len(head[-1].cells), account)):
                    return head[:wanted]
        return head


def _clean(text: str) -> str:
    """Without padding NULs, DOS's end mark, and the byte-order marks of joined files."""
    return text.replace("\0", "").replace("\x1a", "").replace("\ufeff", "")


def _listed(rows: list[list[str]]) -> Any:
    return pa.array(rows, pa.list_(pa.string()))


def opened(path: Path, account: Account) -> Text:
    """The file with its encoding, but not yet its separator."""
    if not (encoding := account.options.encoding):
        data = path.read_bytes()
        encoding = chardet.detect(data, max_bytes=len(data), include_encodings=GUESSED)["encoding"]
    if not encoding:
        raise Refused("This is neither text nor a workbook or a MATLAB file.")
    encoding = {"ascii": "utf-8", "Windows-1252": "cp1252"}.get(encoding, encoding.lower())
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            file.read(1)
    except UnicodeError:
        raise Refused(
            f"It lacks the mark that {encoding} starts with. Give the byte order, as in "
            "utf-16-le, or another encoding."
        ) from None
    return Text(path, encoding)


def read(path: Path, account: Account) -> Table:
    text = opened(path, account)
    lines = text.lines((account.options.header_row or 0) + layout.HEAD_ROWS)
    if not (top := "".join(lines[:50]).lstrip()) and not any(map(str.strip, lines)):
        raise Refused("The file is empty.")
    if top.startswith(("{", "[{", "[[", "[\n", "<?xml", "<!", "<html", "<table")):
        raise Refused("This is JSON, XML or a web page. Save the table as CSV or xlsx.")
    separator = account.options.separator or separators.detect(lines, account)
    text = replace(text, separator=SPACES if separator == FIXED else separator)
    asked = len(account.notes), len(account.questions)
    found = layout.find(head := text.head(account), account)
    cells, counts, long = _columns(text, found, account)
    uneven = ((counts > 1) & (counts != found.width)).any() or 0 < len(found.names) != found.width
    if separator == FIXED or (separator == SPACES and uneven and not account.options.separator):
        aligned = _aligned(text, found, head, insist=separator == FIXED)
        if aligned:
            del cells, account.notes[asked[0] :], account.questions[asked[1] :]
            text = aligned
            found = layout.find(head := text.head(account), account)
            cells, counts, long = _columns(text, found, account)
    account.understood |= {"format": "text", "encoding": text.encoding, "separator": text.separator}
    layout.describe(found, head, account)
    _note_spelling(text, cells, found, account)
    body = Body(cells, found, account, counts)
    body.sift()
    _place_names(body, head, text, counts)
    _sift_uneven(body, text, counts, long)
    return body.table()


def _columns(text: Text, found: Layout, account: Account) -> tuple[list[Cells], Indices, Any]:
    """The cells from the first row of data on, each row's count, and which rows overflow."""
    parts: list[list[Strings]] = [[] for _ in range(found.width)]
    counts, long = [np.zeros(0, np.intp)], [np.zeros(0, bool)]
    skip, total = found.start, 0
    for rows, _ in text.blocks():
        rows, skip = rows[skip:], max(skip - len(rows), 0)
        if not len(rows):
            continue
        flat = pc.utf8_trim_whitespace(rows.flatten())
        count = rows.value_lengths().to_numpy().astype(np.intp)
        first = np.cumsum(count) - count
        filled = np.concatenate([[0], np.cumsum(mask(pc.not_equal(flat, "")))])
        long.append(filled[first + count] > filled[first + np.minimum(count, found.width)])
        counts.append(count)
        total += int((filled[first + count] > filled[first]).sum())
        account.check_so_far(total, sum(map(len, counts)), found.width)
        flat = pa.concat_arrays([flat, pa.array([""])])  # what a short row is padded with
        for at, part in enumerate(parts):
            part.append(flat.take(np.where(at < count, first + at, len(flat) - 1)))
    cells = [Cells(pa.chunked_array(part, pa.string())) for part in parts]
    return cells, np.concatenate(counts), np.concatenate(long)


def _aligned(text: Text, found: Layout, head: Sequence[Row], insist: bool) -> Text | None:
    """The text as columns by position, which alone can place a blank cell or a two-word label."""
    top = found.start if found.header is None else found.header
    with text.open() as file:
        starts = separators.gutters(islice(file, top, None))
    rows = [separators.cut(row.line, starts) for row in head[top:] if row.filled]
    named = found.header is None or sum(map(bool, rows[0])) >= len(starts) - 1
    whole = not any(map(separators.is_glued, chain.from_iterable(rows[1:])))
    if insist or (len(starts) > 1 and named and whole):
        return replace(text, separator=FIXED, starts=starts)
    return None


def _place_names(body: Body, head: Sequence[Row], text: Text, counts: Indices) -> None:
    """With fewer names than cells, it is not plain which name belongs to which column."""
    found, account = body.layout, body.account
    names = list(found.names)
    if not any(at >= len(names) and body.used[at] for at in found.numeric) or not names:
        return
    row = next((r.cells for r in head[found.start :] if len(r.cells) == found.width), [])
    pairs = [at for at, (a, b) in enumerate(pairwise(row), 1) if IS_DATE(a) and IS_TIME(b)]
    if text.separator == SPACES and len(names) + len(pairs) == found.width:
        for at in pairs:
            names.insert(at, f"{names[at - 1]} time")
    elif len(names) + 1 == found.width and _are_row_names(body, counts):
        names.insert(0, "")
        account.notes.append("The header is one name short, so the first column names the rows.")
    elif account.options.header_row is None:
        raise Refused(
            f"Row {(found.header or 0) + 1} has {len(names)} names, but the rows below have "
            f"{found.width} cells. If numbers contain the separator, save the file with another. "
            "If the last columns just have no names, give header_row."
        )
    body.layout = replace(found, names=names)


def _are_row_names(body: Body, counts: Indices) -> bool:
    """R leaves the first column unnamed. It has distinct labels, or rising row numbers."""
    first = body.cells[0].strings().filter(body.kept)
    if (counts[body.kept] != body.layout.width).any() or len(first.unique()) < len(first):
        return False
    if 0 not in body.layout.numeric:
        return True
    return bool(matching(first, "[0-9]+").all() and (np.diff(floats(first)) > 0).all())


def _note_spelling(text: Text, cells: Sequence[Cells], found: Layout, account: Account) -> None:
    """Point out cells that span lines, and characters that may have been decoded wrongly."""
    words = [cell for cell in (*found.names, *found.units) if not cell.isascii()]
    spanning = np.zeros(len(cells[0]), bool)
    for column in cells:
        whole = column.strings().combine_chunks()
        packed = bytes(whole.buffers()[2] or b"")
        if b"\n" in packed:
            spanning |= mask(pc.match_substring(whole, "\n"))
        if not packed.isascii():
            odd = whole.filter(pc.invert(pc.string_is_ascii(whole)))
            words += odd[:1].tolist() + odd.filter(pc.match_substring(odd, "\ufffd"))[:1].tolist()
    if spanning.any():
        rows = rows_named(np.flatnonzero(spanning) + found.start + 1)
        account.notes.append(f"A quoted cell runs over several lines in {rows}.")
    if broken := next((word for word in words if "\ufffd" in word), None):
        account.notes.append(
            f"Some bytes are not {text.encoding}, as in {broken[:40]!r}. Give another encoding."
        )
    if words and text.encoding == OFFERED[0] and not account.options.encoding:
        raw = max(words, key=lambda word: len(word[:40].encode()) - len(word[:40]))[:40]
        shown = {e: raw.encode(OFFERED[0], "replace").decode(e, "replace") for e in OFFERED}
        account.ask(
            "Which encoding is this?",
            "The file is not Unicode, and does not name its code page.",
            *((f"{word!r} ({each})", {"encoding": each}) for each, word in shown.items()),
        )


def _sift_uneven(body: Body, text: Text, counts: Indices, long: Any) -> None:
    width = body.layout.width
    usual = min(width, int(counts[body.kept].max(initial=0)))
    short = body.kept & (counts < usual)
    if short[-1] and short.sum() == 1 and not _ends_a_line(text):
        raise Refused(
            f"The file stops in the middle of row {body.numbers[-1]:,}, after {counts[-1]} of "
            f"{usual} cells. It may have been cut short. If not, end that line or remove it."
        )
    body.skip(long, f"more cells than the {width} columns, so they cannot be placed")
    if text.separator == SPACES:
        body.skip(short, f"fewer cells than the {width} columns, so they cannot be placed")
    elif short.any():
        rows = rows_named(body.numbers[short])
        body.account.notes.append(f"The last cells are absent, so read as missing, in {rows}.")


def _ends_a_line(text: Text) -> bool:
    with text.path.open("rb") as file:
        file.seek(max(text.path.stat().st_size - 4, 0))
        return file.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def top(path: Path, account: Account, count: int) -> list[Row]:
    text = opened(path, account)
    lines = text.lines(max(count, layout.HEAD_ROWS))
    separator = account.options.separator or separators.detect(lines or [""], account)
    return [
        separators.split(line, SPACES if separator == FIXED else separator)
        for line in lines[:count]
    ]
