"""Columns' names and units, from a header's cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from approxlab.data.tables.cells import Account
from approxlab.data.tables.spelling import IS_UNIT, NO_VALUE
from approxlab.data.tables.table import quoted

LONGEST = 200
COMMENT = re.compile(r"^(?:#+(?!\s*$|\s*of\b)|%(?=\s)|//)\s*")
WIDE, NARROW = r"\s{2,}|\t", r"\s+(?![\s(\[])"
BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")
UNIT_MARK = re.compile(r"[^(\[]*[/°^]|[(\[].*[/°^]")  # but "T (°C)" is a name with its unit
BRACKETS = str.maketrans("（）［］", "()[]")
INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")


def tidy(name: str) -> str:
    """Names that look the same are the same, whichever program wrote them."""
    name = unicodedata.normalize("NFC", INVISIBLE.sub("", name)).translate(BRACKETS)
    return " ".join(name.split())[:LONGEST].strip()


def distinct(header: Sequence[str], account: Account) -> list[str]:
    """A name for every column, and none twice."""
    given = [tidy(name) for name in header]
    taken, names, made = set(given), list[str](), []
    for position, name in enumerate(given, 1):
        if not name or name in names:
            stem, copy = name or f"column {position}", 1
            name = stem
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
            made.append(name)
        names.append(name)
    if made and any(given):
        account.notes.append(f"Columns with no name, or a repeated one, are called {quoted(made)}.")
    return names


def unit_in(cell: str) -> str | None:
    """The unit in a cell of a row of units."""
    cell = tidy(cell)
    if inner := BRACKETED.fullmatch(cell):
        cell = (inner[1] or inner[2] or "").strip()
    return None if cell in NO_VALUE else cell


def unit_after(name: str) -> str | None:
    """The N of "Force (N)". Round brackets hold other things too, so there it must be known."""
    found = re.search(r"\[([^\[\]0-9][^\[\]]*)\]$|\(([^()]+)\)$", name)
    if found and (found[1] or IS_UNIT(found[2])):
        return unit_in(found[1] or found[2])
    return None


def are_units(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if unit_in(cell)]
    likely = [c for c in filled if IS_UNIT(c) or BRACKETED.fullmatch(c) or UNIT_MARK.match(c)]
    return bool(filled) and 2 * len(likely) >= len(filled)


def fitted(cells: Sequence[str], line: str, width: int) -> list[str]:
    """A header's cells, split again if it is not written as the data is."""
    names = list(cells)
    if names and not names[0].startswith("%"):  # which is more often "per cent" than a comment
        names[0] = COMMENT.sub("", names[0])
    if len(names) == width and names[0] == cells[0]:
        return names
    line = COMMENT.sub("", line.strip().strip('"').strip())
    if len(names) > 1:  # split at spaces, though names may have some
        gaps = [WIDE, NARROW] if line.split() == _words(cells) else []
    else:  # not split at all, so in another dialect, or else a title
        gaps = [WIDE, ",", ";"] + [NARROW] * (names != list(cells) and ":" not in line)
    for text in (line, re.sub(r"^\w+: +", "", line)):  # NIST starts its header with "Data:"
        for gap in gaps:
            parts = [part.strip() for part in re.split(gap, text)]
            if len(parts) == width:
                return parts
    return names


def _words(cells: Sequence[str]) -> list[str]:
    return COMMENT.sub("", " ".join(cells)).split()


def under_groups(names: Sequence[str], above: Sequence[str]) -> list[str]:
    """Names that are blank or repeated, completed by the merged cells of the row above."""
    if sum(map(bool, above)) < 2 or len(above) != len(names):
        return list(names)
    groups: Iterator[str] = accumulate(above, lambda last, cell: cell or last)
    counts = Counter(names)
    return [
        f"{group} {name}".strip() if name and counts[name] > 1 else name or own
        for name, own, group in zip(names, above, groups, strict=True)
    ]
