"""The web application: every route, behind the check that keeps other sites' pages out."""

import socket
import uuid
from contextlib import suppress
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from prometheus_client.aiohttp import make_aiohttp_handler

from voicekit.server import limits
from voicekit.server.limits import Refusal
from voicekit.server.origins import Origins
from voicekit.server.page import routes as page
from voicekit.server.protocols import cartesia, elevenlabs, kokoro_fastapi, openai, openai_realtime
from voicekit.server.service import SERVICE, Service

# An orchestrator reaches these by any name. They tell nothing of a call, and change nothing.
PROBES = ("/health", "/healthz", "/readyz", "/metrics")
ALIVE = ("ok", "full")


def application(service: Service, origins: Origins | None = None) -> web.Application:
    """By default, only the server's own page may use it."""
    origins = origins or Origins()
    app = web.Application(middlewares=[_guard(origins)], client_max_size=limits.MESSAGE_BYTES)
    app[SERVICE] = service
    for protocol in (elevenlabs, cartesia, openai, openai_realtime, kokoro_fastapi, page):
        app.add_routes(protocol.routes)
    app.router.add_get("/v1/models", _models)
    app.router.add_get("/health", _health)
    app.router.add_get("/healthz", partial(_probe, ALIVE))
    app.router.add_get("/readyz", partial(_probe, ("ok",)))
    app.on_response_prepare.extend([_identify, origins.add_headers, _last_response])
    app.router.add_get("/metrics", make_aiohttp_handler(service.metrics.registry))
    return app


async def _models(request: web.Request) -> web.StreamResponse:
    """Two protocols have this route. Only ElevenLabs' clients send this header."""
    return await (elevenlabs.models if "xi-api-key" in request.headers else openai.models)(request)


async def _probe(passing: tuple[str, ...], request: web.Request) -> web.Response:
    status, slots = request.app[SERVICE].status, request.app[SERVICE].slots
    found = {"status": status, "calls": slots.taken, "max_calls": slots.most}
    return web.json_response(found, status=200 if status in passing else 503)


async def _health(request: web.Request) -> web.Response:
    """As Kokoro-FastAPI answers."""
    if (status := request.app[SERVICE].status) in ALIVE:
        return web.json_response({"status": "healthy"})
    return web.json_response({"status": status}, status=503)


async def _identify(request: web.Request, response: web.StreamResponse) -> None:
    """LiveKit warns of a reply that has no id."""
    response.headers["x-request-id"] = f"req_{uuid.uuid4().hex}"


async def _last_response(request: web.Request, response: web.StreamResponse) -> None:
    """Close after a refusal, and where keeping alive would bring more to this busy worker."""
    if response.status == 101:
        return
    refused_socket = request.headers.get("Upgrade", "").lower() == "websocket"
    if refused_socket or response.status == 503 or request.app[SERVICE].slots.over_share:
        response.force_close()
        response.headers["Connection"] = "close"
    # The refusal and the close then leave in one packet. Between two, the reading thread of
    # websockets' sync client goes to sleep, and it can miss its wake-up and wait for 10 s.
    if (
        refused_socket
        and hasattr(socket, "TCP_CORK")
        and (peer := request.get_extra_info("socket"))
    ):
        with suppress(OSError):
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)


def _guard(origins: Origins) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path not in PROBES and (problem := origins.problem(request)):
            refusal = request.app[SERVICE].refuse("site", Refusal(403, "forbidden", problem))
            return web.json_response(openai.error(refusal), status=refusal.status)
        if (allowed := origins.preflight(request)) is not None:
            return allowed
        if request.path not in PROBES:
            await request.app[SERVICE].let_in()
        return await handler(request)

    return guard
