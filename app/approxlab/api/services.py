"""The server's collections, and the visitor, as a route asks for them."""

from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection

from approxlab.api.cookies import Cookies
from approxlab.runtime.datasets import Datasets
from approxlab.runtime.handins import Handins
from approxlab.runtime.ledger import Ledger
from approxlab.runtime.lessons import Lessons
from approxlab.runtime.links import Links, Visitor
from approxlab.runtime.models import Models
from approxlab.runtime.sessions import Sessions
from approxlab.runtime.studies import Studies
from approxlab.runtime.workspaces import Workspaces

# These are async, or FastAPI would call them in a thread.


def _service(name: str) -> Any:
    async def find(connection: HTTPConnection) -> Any:
        return getattr(connection.app.state, name)

    return Depends(find)


async def _visitor(connection: HTTPConnection) -> Any:
    return connection.user


async def _workspace(connection: HTTPConnection) -> Any:
    return connection.user.workspace


AllDatasets = Annotated[Datasets, _service("datasets")]
AllHandins = Annotated[Handins, _service("handins")]
AllLessons = Annotated[Lessons, _service("lessons")]
AllLinks = Annotated[Links, _service("links")]
AllModels = Annotated[Models, _service("models")]
AllSessions = Annotated[Sessions, _service("sessions")]
AllStudies = Annotated[Studies, _service("studies")]
AllWorkspaces = Annotated[Workspaces, _service("workspaces")]
TheCookies = Annotated[Cookies, _service("cookies")]
TheLedger = Annotated[Ledger, _service("ledger")]
Caller = Annotated[Visitor, Depends(_visitor)]
Mine = Annotated[str, Depends(_workspace)]  # only on routes that guests and viewers cannot reach
