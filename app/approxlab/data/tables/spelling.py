"""How people spell numbers, dates, units and missing values.

Each pattern keeps to the syntax that Python's `re` and Arrow's RE2 share, so that one definition
serves both the look at a file's first rows and the conversion of whole columns.
"""

import re
from enum import Enum
from functools import lru_cache

# Among labels only these mean "no value": `None`, `MM` or `-` may well be a category.
NO_LABEL = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?"])
NO_VALUE = NO_LABEL | {
    *("na", "n.a.", "N.A.", "NAN", "-nan", "NaT", "Null", "None", "none", "nil", "\\N", "MM"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "*", "missing", "Missing", "ND", "n.d."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"),
}

GAPS = " '’\u00a0\u202f\u2009"  # thousands marks that cannot be taken for a decimal mark
NARROW = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")
CURRENCY = "[$€£¥₹]"
UNIT = (
    r"(?:(?:[pnuµμmcdhkMG]?(?:m|g|s|A|V|W|Wh|Ah|J|N|Nm|Pa|Hz|[lL]|K|F|H|S|Ω|[oO]hms?|bar|mol|eV)"
    r"|[numµμ]?T|[°º] ?[CFK]?|deg ?[A-Z]?|degrees?|C|rad"
    r"|sec|seconds?|min|h|hr|hours?|d|days?|yr|years?|mo|dy"
    r"|mn|ft|in|mi|nmi|kts?|mph|rpm|RPM|psi|atm|lbs?|lbf|t|hp|dBA?|pp[mb]|%|‰|USD|EUR|GBP|CHF|"
    + CURRENCY
    + r")(?:\^?-?[1-4]|[²³])?)"
)
UNITS = rf"(?:1/)?{UNIT}(?:[/·* ]{UNIT})*"


def number(decimal: str) -> str:
    """A number with this decimal mark, and perhaps thousands marks (Indian groups too)."""
    mark, other, lakhs = (r"\.", ",", "(?:,[0-9]{2})*") if decimal == "." else (",", ".", "")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}{lakhs}(?:[{other}{GAPS}][0-9]{{3}})+)"
    return rf"[-+−–]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eEdD][-+−]?[0-9]+)?"


MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?i:(?:{'|'.join(MONTHS)})[a-z]{{0,6}})"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
TIME = (
    r"(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.](?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    "[ \u202f]?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|GMT)?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?"
)
DATES = [
    rf"{_WEEKDAY}{date}(?:(?:T|,? +|_){TIME})?"
    for date in (
        r"(?P<year>[0-9]{4})[-/.年](?P<month>[0-9]{1,2})[-/.月](?P<day>[0-9]{1,2})日?",
        rf"(?P<first>[0-9]{{1,2}})[-/.] ?(?P<next>[0-9]{{1,2}})[-/.] ?{_YEAR}",
        rf"(?P<day>[0-9]{{1,2}})\.?[- /]?(?P<name>{_MONTH})\.?[- /]?{_YEAR}",
        rf"(?P<name>{_MONTH})\.? (?P<day>[0-9]{{1,2}}),? {_YEAR}",
        r"(?P<year>[0-9]{4})-(?P<month>0[1-9]|1[0-2])",
    )
]

PLAIN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"  # as a program writes a number
IS_PLAIN = re.compile(PLAIN).fullmatch
IS_NUMBER = {mark: re.compile(number(mark)).fullmatch for mark in ".,"}
RULE = re.compile(r"[:+ ]*[-=_─][-=_─:+ ]*")  # a line drawn under a header
IS_UNIT = re.compile(UNITS).fullmatch
# A sign may stand before a currency, and accountants put a negative amount in brackets.
AMOUNT = re.compile(
    rf"\(?[-−]?(?P<before>{CURRENCY})?\s?(?P<digits>[-+−–]?[0-9.,][0-9.,{GAPS}]*?"
    rf"(?:[eEdD][-+−]?[0-9]+)?)\s?(?P<after>{UNITS})?[-)]?"
)
_MOMENT = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", form) for form in (*DATES, TIME)))


class Look(Enum):
    EMPTY = 0
    MARK = 1  # of a missing value
    VALUE = 2  # a number, a date or a time
    WORD = 3


@lru_cache(maxsize=4096)
def look(cell: str) -> Look:
    if len(cell) <= 60 and IS_PLAIN(cell):
        return Look.VALUE
    cell = cell.strip().translate(NARROW)
    if cell in NO_VALUE:
        return Look.MARK if cell else Look.EMPTY
    if len(cell) > 60:
        return Look.WORD
    digits = amount["digits"] if (amount := AMOUNT.fullmatch(cell)) else ""
    if IS_NUMBER["."](digits) or IS_NUMBER[","](digits) or _MOMENT.fullmatch(cell):
        return Look.VALUE
    return Look.MARK if cell.lower().lstrip("+-") in ("inf", "infinity") else Look.WORD
