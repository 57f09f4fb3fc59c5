"""Routes that list, upload and remove lessons."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from approxlab.api.paging import Page, Paging, each_of
from approxlab.api.replies import Reply, attachment, reply
from approxlab.api.services import AllLessons
from approxlab.runtime.lessons import Lesson

router = APIRouter(prefix="/lessons", tags=["lessons"])

TOML = "application/toml"
FILE = {TOML: {"schema": {"type": "string"}}}


@router.post(
    "",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": FILE}},
)
async def upload(lessons: AllLessons, request: Request) -> Reply[Lesson]:
    """Keep the lesson file that is the body, if every experiment in it can be started."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as curl --data-binary does.")
    return reply(await lessons.add(await request.body()), 201)


@router.get("")
async def browse(lessons: AllLessons, page: Annotated[Paging, Query()]) -> Reply[Page[Lesson]]:
    """Uploaded lessons, newest first, then the built-in ones, with an outline of their steps."""

    def outline(id: str) -> Lesson:
        lesson = lessons.get(id)
        return {**lesson, "steps": [{"id": s["id"], "title": s["title"]} for s in lesson["steps"]]}

    return reply(each_of(page.of(lessons.ids()), outline))


@router.get("/{id}")
async def read(lessons: AllLessons, id: str) -> Reply[Lesson]:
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
