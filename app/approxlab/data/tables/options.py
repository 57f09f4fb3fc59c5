"""What a user may say about a file. Whatever is left out is worked out from its content."""

import codecs
import io
from typing import Annotated, Literal

from pydantic import Field, field_validator

from approxlab.schema import Strict, setting

Kind = Literal["number", "category", "date", "text"]
Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first"]
Short = Annotated[str, Field(max_length=200)]

SPACES, FIXED, NONE = "spaces", "fixed", "none"
# Python has these too. They fail on any stray byte, or give characters that cannot be stored.
NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7")


class ReadOptions(Strict):
    sheet: Short | None = setting(
        None, "Sheet", "A workbook's sheet, or a variable of a MATLAB file."
    )
    header_row: Annotated[int, Field(ge=0, le=100_000)] | None = setting(
        None, "Header row", "The row that names the columns, counted from 1; 0 if there is none."
    )
    separator: Short | None = setting(
        None, "Separator", "One character, or spaces, fixed (columns by position) or none."
    )
    decimal: Decimal | None = setting(None, "Decimal mark", "A point or a comma.")
    encoding: Short | None = setting(None, "Encoding", "Such as utf-8, cp1252 or shift_jis.")
    missing: Annotated[list[Short], Field(max_length=100)] | None = setting(
        None, "Missing-value marks", "Further marks that stand for no value, such as -200."
    )
    date_order: DateOrder | None = setting(
        None, "Date order", "Whether 01/02/2024 starts with the day or the month."
    )
    examples: Literal["rows", "columns"] | None = setting(
        None, "Examples", "Whether an example is a row or a column of a MATLAB matrix."
    )
    exact_labels: bool | None = setting(
        None, "Exact labels", "Keep labels apart that differ only in case, such as Steel and steel."
    )
    kinds: dict[str, Kind] | None = setting(None, "Column kinds", "Kinds by column name.")

    @field_validator("separator")
    @classmethod
    def _can_separate(cls, given: str | None) -> str | None:
        given = {"tab": "\t", "\\t": "\t", " ": SPACES}.get(given, given) if given else given
        if given in (None, SPACES, FIXED, NONE):
            return given
        if not given or len(given) > 1 or not given.isascii() or given in '"\r\n\0':
            raise ValueError(f"give one ASCII character, or tab, {SPACES}, {FIXED} or {NONE}")
        return given

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, given: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), "utf-8" if given is None else given)
            if given and codecs.lookup(given).name in NOT_FOR_FILES:
                raise LookupError
        except (LookupError, ValueError):
            raise ValueError("no such text encoding; try utf-8, utf-16 or cp1252") from None
        return given
