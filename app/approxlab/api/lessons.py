"""Routes that list, upload and remove lessons."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.requests import ClientDisconnect

from approxlab.api.paging import Page, Paging
from approxlab.api.replies import attachment, reply
from approxlab.api.services import AllLessons
from approxlab.runtime.lessons import Lesson

router = APIRouter(prefix="/lessons", tags=["lessons"])

TOML = "application/toml"
FILE = {TOML: {"schema": {"type": "string"}}}


@router.post(
    "",
    status_code=201,
    response_model=Lesson,
    openapi_extra={"requestBody": {"required": True, "content": FILE}},
)
async def upload(lessons: AllLessons, request: Request) -> Response:
    """Keep the lesson file that is the body, if every experiment in it can be started."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as curl --data-binary does.")
    try:
        return reply(await lessons.add(await request.body()), 201)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None


@router.get("", response_model=Page[Lesson])
async def browse(lessons: AllLessons, page: Annotated[Paging, Query()]) -> Response:
    """Uploaded lessons, newest first, then the built-in ones, with an outline of their steps."""
    ids = page.of(lessons.ids())
    items = [
        each | {"steps": [{"id": step["id"], "title": step["title"]} for step in each["steps"]]}
        for each in map(lessons.get, ids["items"])
    ]
    return reply(ids | {"items": items})


@router.get("/{id}", response_model=Lesson)
async def read(lessons: AllLessons, id: str) -> Response:
    """The lesson, with each experiment's `setup` as a body for `POST /sessions`."""
    return reply(lessons.get(id))


@router.get("/{id}/source", response_class=Response, responses={200: {"content": FILE}})
async def source(lessons: AllLessons, id: str) -> Response:
    """The file as it was written, to start another lesson from."""
    content = lessons.source(id)
    saved_as = attachment(f"{id}.toml")
    return Response(content, headers=saved_as, media_type=TOML)


@router.delete("/{id}", status_code=204)
async def delete(lessons: AllLessons, id: str) -> None:
    lessons.delete(id)
