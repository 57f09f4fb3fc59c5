"""Where a table lies among a file's first rows: its names, its units and its first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from approxlab.data.tables.cells import Account, rows_named
from approxlab.data.tables.names import are_units, fitted, under_groups
from approxlab.data.tables.spelling import RULE, Look, look
from approxlab.schema import Refused

HEAD_ROWS, HEAD_CELLS = 500, 30_000  # examined cell by cell
TALLEST_HEADER = 4
SPOILT = re.compile(r"(?:\W*|.* )[0-9].*")


@dataclass(frozen=True)
class Row:
    """`line` is the row before it was split, if the source is text."""

    cells: Sequence[str]
    line: str = ""

    @cached_property
    def looks(self) -> list[Look]:
        return [look(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def count(self, wanted: Look, columns: Sequence[int]) -> int:
        return sum(self.looks[at] is wanted for at in columns if at < len(self.cells))


@dataclass(frozen=True)
class Layout:
    """Rows count from 0. `numeric` lists the columns that hold numbers or dates."""

    start: int
    width: int
    numeric: list[int]
    header: int | None = None
    names: Sequence[str] = ()
    units_row: int | None = None
    units: Sequence[str] = ()


def head_size(width: int, account: Account) -> int:
    """How many rows `find` wants to see."""
    return (account.options.header_row or 0) + min(HEAD_ROWS, max(HEAD_CELLS // max(width, 1), 40))


def usual_width(rows: Sequence[Row]) -> int:
    """That of the rows with most values. Later rows weigh more, as a preamble comes first."""
    weights: Counter[int] = Counter()
    for place, row in enumerate(rows, 1):
        weights[len(row.cells)] += place * (100 * row.looks.count(Look.VALUE) + bool(row.filled))
    return weights.most_common(1)[0][0]


def find(head: Sequence[Row], account: Account) -> Layout:
    said = account.options.header_row
    if said and said > len(head):
        raise Refused(f"header_row is {said:,}, but the last row is {len(head):,}.")
    if not any(row.filled for row in head[said or 0 :]):
        raise no_data(said is not None and said > 0)
    body, anchor = _body(head, said or 0)
    header = said - 1 if said else None
    if said is None:
        header = _header(head, body, anchor, account)
    if header is None:
        start = next(at for at, row in enumerate(head) if _is_data(row, body) or at == anchor)
        return replace(body, start=start)
    return _with_header(head, header, body)


def no_data(has_header: bool) -> Refused:
    if has_header:
        return Refused("There is a header, but no rows of data below it.")
    return Refused("There is no data: every cell is empty.")


def _body(head: Sequence[Row], first: int) -> tuple[Layout, int]:
    """The shape of the data, and a row that is surely part of it."""
    width = usual_width(head[first:])
    alike = [at for at in range(first, len(head)) if len(head[at].cells) == width]
    alike = [at for at in alike if head[at].filled] or alike
    most = max(head[at].looks.count(Look.VALUE) for at in alike)
    if most:
        alike = [at for at in alike if 3 * head[at].looks.count(Look.VALUE) >= most]
    later = [head[at] for at in alike[len(alike) // 2 :]]
    columns = zip(*(row.looks for row in later), strict=True)
    numeric = [at for at, c in enumerate(columns) if c.count(Look.VALUE) > c.count(Look.WORD)]
    body = Layout(first, width, numeric)
    sure = [at for at in alike if _is_data(head[at], body)] or alike
    return body, sure[len(sure) // 2]


def _is_data(row: Row, body: Layout) -> bool:
    if len(row.cells) != body.width or not row.filled:
        return False
    return row.count(Look.VALUE, body.numeric) > _plain_words(row, body) or not body.numeric


def _plain_words(row: Row, body: Layout) -> int:
    """Words where numbers belong, other than spoilt numbers such as "<0.5" and "about 12"."""
    words = (at for at in body.numeric if at < len(row.cells) and row.looks[at] is Look.WORD)
    return sum(not SPOILT.fullmatch(row.cells[at]) for at in words)


def _may_name(row: Row, body: Layout) -> bool:
    """Whether it has words where the data has numbers."""
    if RULE.fullmatch("".join(row.cells)) or _is_data(row, body):
        return False
    names = Row(fitted(row.cells, row.line, body.width))
    words, values = (names.count(each, body.numeric) for each in (Look.WORD, Look.VALUE))
    if are_units(names.cells) or not (words or values):
        words = names.looks.count(Look.WORD) + sum(c == "MM" for c in names.cells)
        return not values and words >= min(body.width, 2) - (body.numeric == [0])
    return words >= values and (names.filled > 1 or len(body.numeric) == 1)


def _is_status(row: Row, body: Layout) -> bool:
    """Whether one word, such as "failed", stands for all of its numbers."""
    cells = [row.cells[at] for at in body.numeric if at < len(row.cells) and row.cells[at]]
    same = len(cells) > 1 and len(set(cells)) == 1
    return same and look(cells[0]) is Look.WORD and not are_units(cells)


def _header(head: Sequence[Row], body: Layout, anchor: int, account: Account) -> int | None:
    if not body.numeric:  # among words alone, the first row that is as full as the rest
        usual = Counter(row.filled for row in head if row.filled).most_common(1)[0][0]
        return next(at for at, row in enumerate(head) if row.filled >= usual)
    data = [at for at in range(anchor + 1) if _is_data(head[at], body)] or [anchor]
    wordy = [at for at in range(anchor) if _may_name(head[at], body)]
    wordy = [at for at in wordy if not _is_status(head[at], body)] or wordy
    while len(wordy) > 1 and _interrupts(head, wordy, data):
        wordy.pop()
    if len(wordy) == 1 and sum(at < wordy[0] for at in data) >= 3:
        wordy = []
    first = next((at for at in data if not wordy or at > wordy[-1]), anchor)
    if wordy and sum(bool(row.filled) for row in head[wordy[-1] : first]) > TALLEST_HEADER:
        wordy = [at for at in wordy[-1:] if head[at].filled >= body.width - 1]
    complete = wordy and len(fitted(head[wordy[-1]].cells, head[wordy[-1]].line, body.width))
    if _numbers_name(head[first:], body) and (not complete or first - wordy[-1] > 1):
        _ask(account, f"Row {first + 1} has numbers, but is unlike the rows below.", first + 1, 0)
        return first
    if not wordy:
        return None
    block = wordy[-1:]
    while block[0] - 1 in wordy and len(block) < TALLEST_HEADER:
        block.insert(0, block[0] - 1)
    for place, at in enumerate(block[1:], 1):  # nothing below the units names the columns
        if are_units(head[at].cells) and head[at - 1].filled >= max(head[at].filled, 2):
            block = block[: place + 1]
            break
    merit = {at: _merit(head[at], at, body.width) for at in block}
    best, *others = sorted(block, key=merit.__getitem__, reverse=True)
    if others and merit[others[0]][0] == merit[best][0] and not are_units(head[best].cells):
        why = f"Rows {others[0] + 1} and {best + 1} both have a word for every column."
        _ask(account, why, best + 1, others[0] + 1)
    return best


def _interrupts(head: Sequence[Row], wordy: list[int], data: list[int]) -> bool:
    """Whether the last wordy row is a repeated header or a remark, with data above it too."""
    top = len(wordy) - 1
    while top and wordy[top - 1] == wordy[top] - 1:
        top -= 1
    if not top:
        return False
    repeated = any(head[at].cells == head[wordy[-1]].cells for at in wordy[:top])
    above = [at for at in data if wordy[top - 1] < at < wordy[top]]
    if repeated or not above:
        return repeated
    before, last = head[wordy[top - 1]], head[wordy[-1]]
    spaced = not head[wordy[top] - 1].filled
    return last.filled < before.filled or (len(above) >= 3 and not spaced)


def _merit(row: Row, at: int, width: int) -> tuple[float, int]:
    """Names are many and distinct. Units stand below names, and a preamble above them."""
    cells = fitted(row.cells, row.line, width)
    count = len(set(cells) - {""}) + sum(map(bool, cells)) - 2 * max(len(cells) - width, 0)
    return (count / 2, -at) if are_units(cells) else (count, at)


def _numbers_name(rows: Sequence[Row], body: Layout) -> bool:
    """Whether the first row is a header all the same, as one of years or wavelengths is."""
    first, *rest = (row for row in rows if row.filled)
    rest = [row for row in rest if _is_data(row, body)]
    if not rest:
        return False
    if _plain_words(first, body):
        return not any(row.count(Look.WORD, body.numeric) for row in rest)
    whole = all(cell.isdigit() for cell in rest[0].cells)  # then 1, 2, 3 may well be data
    least = 8 if whole else 3
    return _is_series(first, body, least) and not any(_is_series(r, body, least) for r in rest[:5])


def _is_series(row: Row, body: Layout, least: int) -> bool:
    cells = [row.cells[at] for at in body.numeric if at < len(row.cells) and row.cells[at]]
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    numbers = list(map(int, cells))
    step = numbers[1] - numbers[0]
    even = step > 0 and numbers == list(range(numbers[0], numbers[-1] + 1, step)[: len(cells) + 1])
    years = 1900 <= numbers[0] < numbers[-1] <= 2100
    return even and (years or len(numbers) >= least or (numbers[0] == 0 and not row.cells[0]))


def _ask(account: Account, why: str, *rows: int) -> None:
    choices = [(f"row {row}" if row else "there is no header", {"header_row": row}) for row in rows]
    account.ask("Which row names the columns?", why, *choices)


def _with_header(head: Sequence[Row], header: int, body: Layout) -> Layout:
    row = head[header]
    names = fitted(row.cells, row.line, body.width)
    if header and len(head[header - 1].cells) == len(row.cells):
        names = under_groups(names, head[header - 1].cells)
    found = replace(body, start=header + 1, header=header, names=names)
    for at, row in enumerate(head[header + 1 : header + TALLEST_HEADER], header + 1):
        cells = fitted(row.cells, row.line, body.width)
        bare = Row([cell for cell in cells if cell != "1"] if are_units(cells) else cells)
        failed = found.units_row is None and _is_status(row, body)
        if Look.VALUE in bare.looks or failed or not body.numeric:
            break
        worded = Row(cells).count(Look.WORD, body.numeric)
        if found.units_row is None and worded and (are_units(cells) or worded > 1):
            found = replace(found, start=at + 1, units_row=at, units=cells)
        elif worded > 1 or RULE.fullmatch("".join(cells)):
            found = replace(found, start=at + 1)
    widths = [max((at + 1 for at, name in enumerate(names) if name), default=0), body.width]
    return replace(found, width=max(widths))


def describe(layout: Layout, head: Sequence[Row], account: Account) -> None:
    header, units = (None if at is None else at + 1 for at in (layout.header, layout.units_row))
    account.understood |= {"header_row": header or 0, "units_row": units}
    skipped = [
        number
        for number, row in enumerate(head[: layout.start], 1)
        if row.filled and number not in (header, units)
    ]
    if skipped:
        account.notes.append(f"Skipped above the data: {rows_named(skipped)}.")
    if units:
        account.notes.append(f"Row {units} gives the units.")
    if not header:
        account.notes.append("No row names the columns, so they are numbered.")
