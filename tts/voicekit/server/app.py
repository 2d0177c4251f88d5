"""The web application: every route, behind the check that keeps other sites' pages out."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from prometheus_client.aiohttp import make_aiohttp_handler

from voicekit.server import limits
from voicekit.server.limits import Refusal
from voicekit.server.page import routes as page
from voicekit.server.protocols import cartesia, elevenlabs, openai
from voicekit.server.service import SERVICE, Service


def application(service: Service, names: Iterable[str] = ()) -> web.Application:
    """`names` are further host names by which clients know this server."""
    known = {name.lower() for name in ("localhost", socket.gethostname(), *names)}
    app = web.Application(middlewares=[_guard(known)], client_max_size=limits.MESSAGE_BYTES)
    app[SERVICE] = service
    for protocol in (elevenlabs, cartesia, openai, page):
        app.add_routes(protocol.routes)
    app.router.add_get("/healthz", _health)
    app.router.add_get("/metrics", make_aiohttp_handler(service.metrics.registry))
    return app


async def _health(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    status = "draining" if service.draining else "full" if service.full else "ok"
    found = {"status": status, "calls": service.places, "max_calls": service.max_calls}
    return web.json_response(found, status=503 if service.draining else 200)


def _guard(known: set[str]) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if problem := _foreign(request.headers.get("Host"), request.headers.get("Origin"), known):
            refusal = request.app[SERVICE].refuse("site", Refusal(403, "forbidden", problem))
            return web.json_response(openai.error(refusal), status=refusal.status)
        return await handler(request)

    return guard


def _foreign(host: str | None, origin: str | None, known: set[str]) -> str | None:
    """A page of another site has that site's Origin, or else its name in Host (DNS rebinding)."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if host is not None and name not in known:
            ipaddress.ip_address(name)
    except ValueError:
        return "this server is not known by that name: start it with --allow-host NAME"
    if origin is not None and origin.lower().partition("://")[2] != (host or "?").lower():
        return "pages of other sites may not use this server"
    return None
