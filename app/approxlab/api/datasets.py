"""Routes that upload, show, correct and remove datasets."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from approxlab.api.paging import Listing, Page, Paging
from approxlab.api.replies import reply
from approxlab.api.services import AllDatasets, Mine
from approxlab.data.tables import ReadOptions
from approxlab.runtime.datasets import Dataset, DatasetSummary
from approxlab.runtime.ledger import Listed
from approxlab.schema import parse

router = APIRouter(prefix="/datasets", tags=["datasets"])
uploads = APIRouter(prefix="/datasets", tags=["datasets"])  # with a larger limit on the body

FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Upload(BaseModel):
    """A file's name, and the options without which it may not be readable at all."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("pasted cells", min_length=1, max_length=255)
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None


class Count(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(50, ge=1, le=500)


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    target: list[str] = Field([], description="By default, the last column of numbers.")


class Suggestions(TypedDict):
    targets: list[str]
    inputs: list[str]
    left_out: dict[str, str]


class ListedDataset(DatasetSummary, Listed):
    pass


class Rows(TypedDict):
    columns: list[str]
    rows: list[list[float | str | None]]
    offset: int
    total: int


class Lines(TypedDict):
    lines: list[str]
    cells: list[list[str]]


@uploads.post(
    "",
    status_code=201,
    response_model=Dataset,
    openapi_extra={"requestBody": {"required": True, "content": FILE}},
)
async def upload(
    datasets: AllDatasets, mine: Mine, request: Request, query: Annotated[Upload, Query()]
) -> Response:
    """Read a file, or pasted cells, sent as the body. Its content tells its format."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as curl --data-binary does.")
    options = parse(ReadOptions, query.model_dump(exclude={"name"}))
    try:
        return reply(await datasets.create(mine, query.name, request.stream(), options), 201)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None


@router.get("", response_model=Page[ListedDataset])
async def browse(datasets: AllDatasets, listed: Listing) -> Response:
    """The datasets, newest first."""
    return listed("datasets", datasets.summary)


@router.get("/{id}", response_model=Dataset)
async def read(datasets: AllDatasets, id: str) -> Response:
    return reply(datasets.get(id))


@router.patch("/{id}", response_model=Dataset)
async def correct(datasets: AllDatasets, id: str, options: ReadOptions) -> Response:
    """Read the upload again with these options. If that fails, nothing changes."""
    return reply(await datasets.correct(id, options))


@router.delete("/{id}", status_code=204)
async def delete(datasets: AllDatasets, id: str) -> None:
    datasets.delete(id)


@router.get("/{id}/file", responses={200: {"content": FILE}})
async def file(datasets: AllDatasets, id: str) -> Response:
    """The file as it was uploaded."""
    name = datasets.get(id)["name"]
    return FileResponse(datasets.upload_path(id), 200, None, next(iter(FILE)), filename=name)


@router.get("/{id}/rows", response_model=Rows)
async def rows(datasets: AllDatasets, id: str, page: Annotated[Paging, Query()]) -> Response:
    """The table as read. A date is ISO 8601, and a missing value is null."""
    content = await datasets.rows(id, page.offset, page.limit)
    return Response(content, media_type="application/json")


@router.get("/{id}/suggestions", response_model=Suggestions)
async def suggestions(
    datasets: AllDatasets, id: str, query: Annotated[Wanted, Query()]
) -> Response:
    """The columns that a fit would use if none were named, and why it would leave out the rest."""
    return reply(await datasets.suggestions(id, query.target))


@router.get("/{id}/lines", response_model=Lines)
async def lines(datasets: AllDatasets, id: str, query: Annotated[Count, Query()]) -> Response:
    """The top of the file, with nothing skipped, to choose a header row from."""
    return reply(await datasets.lines(id, query.limit))
