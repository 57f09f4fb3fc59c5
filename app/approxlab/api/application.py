"""The web application: routes, the dashboard's files, and the guard around them."""

import base64
import hashlib
import logging
import mimetypes
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from approxlab.api import (
    about,
    classroom,
    datasets,
    handins,
    lessons,
    models,
    results,
    sessions,
    stream,
    studies,
    teaching,
)
from approxlab.api.config import Config
from approxlab.api.cookies import Cookies
from approxlab.api.guard import Guard
from approxlab.api.logs import RequestLog
from approxlab.api.openapi import describe
from approxlab.api.replies import answer_errors
from approxlab.runtime.datasets import Datasets
from approxlab.runtime.format import OWNER
from approxlab.runtime.handins import Handins
from approxlab.runtime.ledger import Ledger
from approxlab.runtime.lessons import Lessons
from approxlab.runtime.links import Links
from approxlab.runtime.models import Models
from approxlab.runtime.sessions import Sessions
from approxlab.runtime.store import Store
from approxlab.runtime.studies import Studies
from approxlab.runtime.workspaces import Workspaces

log = logging.getLogger("approxlab.server")

ROUTES = (
    about, datasets, sessions, results, teaching, stream, studies, models, lessons, classroom,
    handins,
)  # fmt: skip


def static_folder() -> Path:
    """Inside the package for a wheel; in the checkout for an editable install."""
    package = Path(__file__).parents[1]
    return package / "static" if (package / "static").is_dir() else package.parents[1] / "static"


def content_policy(page: str) -> str:
    """Nothing but this origin. An import map has to be inline, so it is allowed by its hash."""
    maps = re.findall(r'<script type="importmap">(.*?)</script>', page, re.DOTALL)
    digests = [base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in maps]
    scripts = " ".join(["'self'", *(f"'sha256-{digest}'" for digest in digests)])
    return (
        f"default-src 'self'; script-src {scripts}; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'"
    )


def create_app(config: Config, store: Store) -> FastAPI:
    ledger, cookies = Ledger(store, config.limits), Cookies(config, store.identity)
    links = Links(store, config.token, config.classroom)
    cluster = None
    if config.scheduler:
        from approxlab.runtime.cluster import Cluster  # Dask is optional, and slow to import

        cluster = Cluster(config.scheduler, config.limits, store.tables)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        state = app.state
        state.sessions = Sessions(ledger)
        pool = state.sessions.pool
        state.datasets, state.models = Datasets(ledger, pool), Models(ledger, pool)
        state.studies = Studies(ledger, pool, cluster)
        state.lessons = Lessons(ledger, pool, static_folder() / "lessons")
        state.handins = Handins(ledger, state.sessions, state.lessons)
        state.workspaces = Workspaces(
            ledger,
            links,
            state.sessions,
            state.datasets,
            state.studies,
            state.models,
            state.handins,
        )
        used = ledger.storage(OWNER)["bytes"] / 1e6
        log.info("Started %s on %d cores, with %.0f MB stored", app.version, pool.cores, used)
        yield
        if cluster:
            cluster.close()
        await state.sessions.close()
        store.close()
        log.info("Stopped")

    app = FastAPIOffline(
        title="ApproxLab",
        version=version("approxlab"),
        description="Train small neural networks on functions, and steer them as they learn.",
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # spares every request
        lifespan=lifespan,
        swagger_ui_parameters={"validatorUrl": None},
        separate_input_output_schemas=False,
    )
    app.state.ledger, app.state.links, app.state.cookies = ledger, links, cookies
    app.state.config = config
    answer_errors(app)
    describe(app)
    for routes in ROUTES:
        app.include_router(routes.router, prefix="/api/v1")
    for uploads in (datasets.uploads, models.uploads):
        app.include_router(uploads, prefix="/api/v1", max_body_size=config.max_upload_bytes)
    for extension in (".js", ".mjs"):  # the Windows registry may say otherwise
        mimetypes.add_type("text/javascript", extension)
    static = static_folder()
    app.frontend("/", directory=static, fallback=None)
    page = (static / "index.html").read_text(encoding="utf-8")
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=config.max_body_bytes)
    app.add_middleware(Guard, config, content_policy(page), links, ledger, cookies)
    paths = (getattr(route, "path", "") for routes in ROUTES for route in routes.router.routes)
    app.add_middleware(RequestLog, {"api", "v1", *"/".join(paths).split("/")})
    return app
