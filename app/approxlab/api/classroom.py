"""Routes for who is who: signing in, links, workspaces and their storage."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from approxlab.api.network import outside_url
from approxlab.api.paging import Page, Paging, each_of
from approxlab.api.replies import Reply, reply
from approxlab.api.services import (
    AllLinks,
    AllSessions,
    AllWorkspaces,
    Caller,
    Mine,
    TheCookies,
    TheLedger,
)
from approxlab.runtime.format import OWNER
from approxlab.runtime.ledger import Storage
from approxlab.runtime.links import Role, Visitor
from approxlab.runtime.refusals import NotFound
from approxlab.runtime.workspaces import Workspace, Workspaces
from approxlab.schema import Strict

router = APIRouter(tags=["classroom"])

SHARES = {"max_students", "student_running", "student_studies", "student_bytes"}


class Me(TypedDict):
    role: Role
    classroom: bool
    workspace: Workspace | None
    session: str | None
    address: str | None


class Classroom(TypedDict):
    join_token: str
    students: int
    limits: dict[str, int]


class Share(TypedDict):
    token: str | None


class Joining(Strict):
    name: str = Field(min_length=1, max_length=80)


@router.get("/me")
async def me(request: Request, caller: Caller, workspaces: AllWorkspaces) -> Reply[Me]:
    """What the token, or the cookie, gives access to."""
    own = workspaces.get(caller.workspace) if caller.workspace else None
    config, (_, port) = request.app.state.config, request.scope["server"]
    return reply(
        {
            "role": caller.role,
            "classroom": workspaces.links.classroom,
            "workspace": own,
            "session": caller.session,
            "address": outside_url(config, port) if caller.role == "owner" else None,
        }
    )


@router.post("/login", status_code=204)
async def login(request: Request, caller: Caller, cookies: TheCookies) -> Response:
    """Trade the bearer token for a cookie that the page's scripts cannot read."""
    cookies.give(request, response := Response(status_code=204), caller)
    return response


@router.post("/logout", status_code=204)
async def logout(request: Request, cookies: TheCookies) -> Response:
    """Clear this browser's cookies. Links go on working."""
    cookies.clear(request, response := Response(status_code=204))
    return response


@router.get("/storage")
async def storage(ledger: TheLedger, mine: Mine) -> Reply[Storage]:
    """The room in use: a student's own, or the whole server's for the owner."""
    return reply(ledger.storage(mine))


def _in_class(workspaces: Workspaces) -> Workspaces:
    if not workspaces.links.classroom:
        raise NotFound("This server has no class. Start it with --classroom.")
    return workspaces


@router.get("/classroom")
async def classroom(workspaces: AllWorkspaces) -> Reply[Classroom]:
    """The token of the join link, and each student's share."""
    token, students = _in_class(workspaces).links.issued(), len(workspaces.students())
    limits = workspaces.ledger.limits.model_dump(include=SHARES)
    return reply({"join_token": token, "students": students, "limits": limits})


@router.post("/classroom/link")
async def renew_join_link(workspaces: AllWorkspaces) -> Reply[Classroom]:
    """Replace the join link. Those who have joined stay."""
    _in_class(workspaces).links.renew()
    return await classroom(workspaces)


def _signed_in(
    request: Request, cookies: TheCookies, workspace: Workspace, status: int
) -> Reply[Workspace]:
    """A student goes on with their new token. The owner's cookie stays as it is."""
    response = reply(workspace, status)
    if request.user.role != "owner":
        cookies.give(request, response, Visitor("student", workspace["token"], workspace["id"]))
    return response


@router.post("/workspaces", status_code=201)
async def join(
    request: Request, workspaces: AllWorkspaces, cookies: TheCookies, body: Joining
) -> Reply[Workspace]:
    """Join the class, with the join link's token. The owner can enrol students too."""
    return _signed_in(request, cookies, _in_class(workspaces).join(body.name), 201)


@router.get("/workspaces")
async def browse(
    workspaces: AllWorkspaces, mine: Mine, paging: Annotated[Paging, Query()]
) -> Reply[Page[Workspace]]:
    """The students, in the order in which they joined."""
    page = paging.of(list(workspaces.students()) if mine == OWNER else [mine])
    return reply(each_of(page, workspaces.get))


@router.get("/workspaces/{id}")
async def read(workspaces: AllWorkspaces, id: str) -> Reply[Workspace]:
    return reply(workspaces.get(id))


@router.post("/workspaces/{id}/link")
async def renew_personal_link(
    request: Request, workspaces: AllWorkspaces, cookies: TheCookies, id: str
) -> Reply[Workspace]:
    """Replace a personal link that was lost or seen by others."""
    workspaces.renew_link(id)
    return _signed_in(request, cookies, workspaces.get(id), 200)


@router.delete("/workspaces/{id}", status_code=204)
async def delete(workspaces: AllWorkspaces, id: str) -> None:
    """Remove a student, with all their work and hand-ins."""
    workspaces.delete(id)


@router.get("/sessions/{id}/share")
async def shared(sessions: AllSessions, links: AllLinks, id: str) -> Reply[Share]:
    return reply({"token": links.token(session=sessions.get(id).id)})


@router.post("/sessions/{id}/share")
async def share(sessions: AllSessions, links: AllLinks, id: str) -> Reply[Share]:
    """The token of a link that lets anyone watch this session, and nothing else."""
    return reply({"token": links.issued(session=sessions.get(id).id)})


@router.delete("/sessions/{id}/share", status_code=204)
async def unshare(sessions: AllSessions, links: AllLinks, id: str) -> None:
    """Revoke the link, and close its viewers' sockets."""
    links.revoke(session=sessions.get(id).id)
