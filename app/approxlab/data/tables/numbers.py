"""Written numbers: which decimal mark they use, and their values."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from approxlab.arrays import Array
from approxlab.data.tables.cells import Strings, floats, mask, matching
from approxlab.data.tables.spelling import AMOUNT, GAPS, IS_NUMBER, IS_PLAIN, NARROW, PLAIN, number

OTHER = {".": ",", ",": "."}
BLOCK = 32_768  # cells: an odd one sends only its own block down the slow path


class Style:
    """What a sample of a column's cells says about the way its numbers are written."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.votes: Counter[str] = Counter()
        self.doubtful: str | None = None  # a cell that both decimal marks can read, differently
        units: Counter[str | None] = Counter()
        doubts, longest = 0, 0  # the second is of numbers without any mark
        for cell in cells:
            if len(cell) > 60:
                continue
            if IS_PLAIN(cell):  # as most are, and far quicker to tell
                digits, unit = cell.removeprefix("-"), None
            elif amount := AMOUNT.fullmatch(cell.translate(NARROW)):
                digits, unit = amount["digits"], amount["before"] or amount["after"]
            else:
                continue
            marks = [mark for mark in ".," if IS_NUMBER[mark](digits)]
            if len(marks) == 1:
                self.votes[marks[0]] += 1
            elif marks and ("." in digits or "," in digits):
                self.doubtful, doubts = self.doubtful or digits, doubts + 1
            elif marks:
                longest = max(longest, len(digits.lstrip("+-−–")))
            if marks:
                units[unit] += 1
        # Beside 999, 1,234 is more likely a thousand than a number with just three decimals.
        self.grouped = 0 < longest <= 3
        # One slip of the hand, such as 3,5, must not make a thousand of every 1.234.
        self.contested = "." in (self.doubtful or "") and 0 < 10 * self.votes[","] <= doubts
        if self.contested:
            del self.votes[","]
        self.count = units.total()
        bare = units.pop(None, 0)
        # 5 mm and 5 cm must not become the same number, and 3A among bare numbers is a label.
        self.unit = next(iter(units)) if len(units) == 1 and units.total() >= bare else None

    @property
    def decimal(self) -> str | None:
        return self.votes.most_common(1)[0][0] if self.votes else None


def to_numbers(text: Strings, decimal: str, unit: str | None = None) -> Array:
    """NaN where a cell is not a finite number with this decimal mark."""
    values = np.empty(len(text))
    for start in range(0, len(text), BLOCK):
        values[start : start + BLOCK] = _block(text[start : start + BLOCK], decimal, unit)
    values[np.isinf(values)] = np.nan
    return values


def _block(text: Strings, decimal: str, unit: str | None) -> Array:
    if unit:
        text = pc.utf8_trim_whitespace(
            pc.replace_substring_regex(text, rf"\s*{re.escape(unit)}\s*", "", max_replacements=1)
        )
    simple = text
    if decimal == ",":  # a point is then a thousands mark, which the cast must not accept
        simple = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    with suppress(pa.ArrowInvalid):
        floats(simple[:32])  # a failing cast is slow, so most failures are found on a few cells
        return floats(simple)
    values, plain = np.full(len(text), np.nan), matching(simple, PLAIN)
    values[plain] = floats(simple.filter(plain))
    values[~plain] = _dressed(text.filter(~plain), decimal)
    return values


def _dressed(text: Strings, decimal: str) -> Array:
    """Thousands marks, wide digits, Fortran's D, and a minus that is a dash, last, or brackets."""
    if mask(pc.match_substring_regex(text, "[＋-９]")).any():
        text = pa.array([cell.translate(NARROW) for cell in text.to_pylist()])
    text = pc.replace_substring_regex(text, r"^(?:\((.*)\)|(.+)-)$", r"-\1\2")
    values, valid = np.full(len(text), np.nan), matching(text, number(decimal))
    text = pc.replace_substring_regex(text.filter(valid), f"[{OTHER[decimal]}{GAPS}]", "")
    for written, meant in ((",", "."), ("−", "-"), ("–", "-"), ("d", "e"), ("D", "e")):
        if mask(pc.match_substring(text, written)).any():
            text = pc.replace_substring(text, written, meant)
    values[valid] = floats(text)
    return values


def sentinels(values: Array) -> list[float]:
    """Values such as -200 or 9999 that loggers write for "no reading", far from all the rest."""
    found = []
    present = values[~np.isnan(values)]
    for side in (np.min, np.max):
        if len(present) < 5:
            break
        end = float(side(present))
        nines = re.fullmatch(r"-?99+(\.9*|\.0)?", repr(end))
        if not (nines or end in (-100, -200, -1000, -32767, -32768, 32767, 65535)):
            continue
        rest = present[present != end]
        if len(rest) < 4:
            continue
        gap, spread = abs(end - side(rest)), np.ptp(rest)
        repeated = len(present) - len(rest) > 1
        # A lone 999 may be a reading. A negative code among positive readings hardly can be.
        if gap > spread / (2 if repeated else 0.5) > 0 or (end < 0 <= rest.min() and repeated):
            found.append(end)
    return found
