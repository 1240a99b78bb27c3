"""The page's requests, each checked and passed to a plain function."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from doae.errors import DoaeError
from doae.labeller import actions, views
from doae.labeller.background import explained
from doae.labeller.guard import Guard
from doae.labeller.guide import Guide
from doae.labeller.saving import NotSaved
from doae.labeller.session import Session
from doae.labeller.workspace import Json

STATIC = Path(__file__).with_name("static")
# Windows's own table of types can be wrong, and a browser runs no module of a wrong type.
STATIC_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
VIEWS = {
    "recordings": views.recordings,
    "recording": views.recording,
    "signals": views.signals,
    "spectrogram": views.spectrogram,
    "pose": views.pose,
    "rows": views.rows,
    "states": views.states,
    "score": views.score,
}
EDITS = {
    "label": actions.label,
    "erase": actions.erase,
    "accept": actions.accept,
    "name-state": actions.name_state,
    "undo": actions.undo,
    "redo": actions.redo,
    "class": actions.add_class,
    "rename": actions.rename,
    "remove-class": actions.remove_class,
    "video-offset": actions.set_video_offset,
}
REFUSED = 400
FAULT = 500
NOT_SAVED = 507

Handler = Callable[..., Json]
_checked = validate_call(config=ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True))


def make_app(session: Session, token: str) -> ASGIApp:
    """Everything is below /TOKEN/. No path in a request is ever looked up on the disk."""
    gets: dict[str, Handler] = {
        name: partial(_view, session, _checked(x)) for name, x in VIEWS.items()
    }
    gets["state"] = session.state
    posts: dict[str, Handler] = {
        name: partial(_edit, session, _checked(x)) for name, x in EDITS.items()
    }
    posts["next"] = partial(_next, session, _checked(Guide.next))
    posts["finish"] = partial(_finish, session)
    files = {
        f"/static/{path.relative_to(STATIC).as_posix()}": path
        for path in STATIC.rglob("*")
        if path.suffix in STATIC_TYPES
    }
    files["/"] = STATIC / "index.html"
    routes = [
        *(Route(f"/api/{x}", _endpoint(gets[x]), methods=["GET"]) for x in gets),
        *(Route(f"/api/{x}", _endpoint(posts[x]), methods=["POST"]) for x in posts),
        *(Route(name, partial(_static_file, path)) for name, path in files.items()),
        Route("/video/{number:int}", partial(_video, session)),
    ]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token)


def _view(session: Session, view: Handler, /, **arguments: Any) -> Json:
    return view(session.space, **arguments)


def _edit(session: Session, edit: Callable[..., Any], /, **arguments: Any) -> Json:
    changed = edit(session.space, **arguments)
    return {"state": session.state(), "stretch": session.space.stretch(changed)}


def _next(session: Session, choose: Handler, /, **arguments: Any) -> Json:
    return choose(session.guide, **arguments)


def _finish(session: Session) -> Json:
    session.finish()
    return {"state": session.state()}


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(_answer, handler, request, await request.body())

    return endpoint


def _answer(handler: Handler, request: Request, body: bytes) -> Response:
    try:
        content, status = handler(**_arguments(request, body)), 200
    except NotSaved as error:
        content, status = {"error": str(error)}, NOT_SAVED
    except DoaeError as error:
        content, status = {"error": str(error)}, REFUSED
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, x['loc']))}: {x['msg']}." for x in error.errors()]
        content, status = {"error": " ".join(problems)}, REFUSED
    except Exception as error:
        content, status = {"error": explained(error)}, FAULT
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")


def _arguments(request: Request, body: bytes) -> Json:
    if request.method != "POST":
        query = request.query_params
        return {name: query.getlist(name) if name == "channel" else query[name] for name in query}
    try:
        return dict(from_json(body or b"{}").items())
    except (ValueError, AttributeError) as cause:
        raise DoaeError("The request is no JSON object.") from cause


def _static_file(path: Path, request: Request) -> Response:
    return FileResponse(path, media_type=STATIC_TYPES[path.suffix])


def _video(session: Session, request: Request) -> Response:
    video = session.space.videos.get(request.path_params["number"])
    if video is None or not video.path.is_file():
        raise HTTPException(404)
    return FileResponse(video.path, media_type=video.media_type)
