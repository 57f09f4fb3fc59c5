"""Routes that upload, show, correct and remove datasets."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from approxlab.api.paging import Listing, Page, Paging
from approxlab.api.replies import Reply, WholeFile, reply
from approxlab.api.services import AllDatasets, Mine
from approxlab.data.tables import ReadOptions
from approxlab.runtime.datasets import Dataset, DatasetSummary, Suggestions
from approxlab.runtime.ledger import Listed
from approxlab.schema import parse

router = APIRouter(prefix="/datasets", tags=["datasets"])
uploads = APIRouter(prefix="/datasets", tags=["datasets"])  # with a larger limit on the body

FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
TEXT = {"text/plain": {"schema": {"type": "string"}}}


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


class ListedDataset(DatasetSummary, Listed):
    pass


class TableRows(TypedDict):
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
    openapi_extra={"requestBody": {"required": True, "content": TEXT | FILE}},
)
async def upload(
    datasets: AllDatasets, mine: Mine, request: Request, query: Annotated[Upload, Query()]
) -> Reply[Dataset]:
    """Read a file, or pasted cells, sent as the body. Its content tells its format."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as curl --data-binary does.")
    options = parse(ReadOptions, query.model_dump(exclude={"name"}))
    return reply(await datasets.create(mine, query.name, request.stream(), options), 201)


@router.get("")
async def browse(datasets: AllDatasets, listed: Listing) -> Reply[Page[ListedDataset]]:
    """The datasets, newest first."""
    return listed("datasets", datasets.summary)


@router.get("/{id}")
async def read(datasets: AllDatasets, id: str) -> Reply[Dataset]:
    return reply(datasets.get(id))


@router.patch("/{id}")
async def correct(datasets: AllDatasets, id: str, options: ReadOptions) -> Reply[Dataset]:
    """Read the upload again with these options. If that fails, nothing changes."""
    return reply(await datasets.correct(id, options))


@router.delete("/{id}", status_code=204)
async def delete(datasets: AllDatasets, id: str) -> None:
    datasets.delete(id)


@router.get("/{id}/file", response_class=Response, responses={200: {"content": FILE}})
async def file(datasets: AllDatasets, id: str) -> Response:
    """The file as it was uploaded."""
    name = datasets.get(id)["name"]
    return WholeFile(datasets.upload_path(id), 200, None, next(iter(FILE)), filename=name)


@router.get("/{id}/rows")
async def rows(
    datasets: AllDatasets, id: str, page: Annotated[Paging, Query()]
) -> Reply[TableRows]:
    """The table as read. A date is ISO 8601, and a missing value is null."""
    return Reply(await datasets.rows(id, page.offset, page.limit))


@router.get("/{id}/suggestions")
async def suggestions(
    datasets: AllDatasets, id: str, query: Annotated[Wanted, Query()]
) -> Reply[Suggestions]:
    """The columns that a fit would use if none were named, and why it would leave out the rest."""
    return reply(await datasets.suggestions(id, query.target))


@router.get("/{id}/lines")
async def lines(datasets: AllDatasets, id: str, query: Annotated[Count, Query()]) -> Reply[Lines]:
    """The top of the file, with nothing skipped, to choose a header row from."""
    found = await datasets.lines(id, query.limit)
    return reply({"lines": found["lines"], "cells": found["cells"]})
