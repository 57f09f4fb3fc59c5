"""A model as a file that works without ApproxLab.

`program` describes the computation once, in the `rules` of its units; the rest print it.
"""

from dataclasses import dataclass
from pkgutil import resolve_name

from approxlab.results.model import Model
from approxlab.schema import choose

_TEXT = "; charset=utf-8"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# Extension, media type, and the writer, which is imported only when it is needed.
_FORMATS = {
    "json": ("json", "application/json", None),
    "python": ("py", "text/x-python" + _TEXT, "languages:Python.write"),
    "c": ("c", "text/x-c" + _TEXT, "languages:C.write"),
    "javascript": ("js", "text/javascript" + _TEXT, "languages:JavaScript.write"),
    "matlab": ("m", "text/x-matlab" + _TEXT, "languages:Matlab.write"),
    "xlsx": ("xlsx", _WORKBOOK, "workbook:write"),
    "latex": ("tex", "text/x-tex" + _TEXT, "latex:write"),
}
FORMATS = tuple(_FORMATS)
BY_EXTENSION = {extension: name for name, (extension, _, _) in _FORMATS.items()}


@dataclass(frozen=True)
class Export:
    content: bytes
    media_type: str
    extension: str  # without the dot

    @property
    def filename(self) -> str:
        """A name that Python can import, and that matches the function in the MATLAB file."""
        return f"approxlab_model.{self.extension}"


def export(model: Model, format: str) -> Export:
    """Raises `Refused` if the format is unknown, or cannot hold this model."""
    extension, media_type, writer = choose(_FORMATS, format, "format")
    if writer is None:
        return Export(model.dump(), media_type, extension)
    from approxlab.results.exports.program import Program

    return Export(resolve_name(f"{__name__}.{writer}")(Program(model)), media_type, extension)


def cell_formula(model: Model) -> list[str]:
    """For each target, a spreadsheet formula that reads the inputs from A2, B2 and so on.

    Raises `Refused` if the model is too large for one cell.
    """
    from approxlab.results.exports.formula import formulas
    from approxlab.results.exports.program import Program

    return formulas(Program(model))
