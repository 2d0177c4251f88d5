"""Which pages may use the server. A browser lets any page send to it, so it checks for itself."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from voicekit.errors import InputError

ANY = "*"
# The last two are how a container knows its host. No site can own a name under .internal.
LOCAL_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
PREFLIGHT_KEPT_S = 600
_USUAL_PORTS = {"http": 80, "https": 443}


def checked(given: str) -> str:
    """A value of `--allow-origin`, as a browser would send it."""
    if given == ANY:
        return given
    try:
        url = urlsplit(given.lower())
        has_more = url.path not in ("", "/") or url.query or url.fragment or url.username
        if not url.scheme or not url.hostname or has_more or ANY in url.netloc:
            raise ValueError(given)
        is_usual = url.port and url.port == _USUAL_PORTS.get(url.scheme)
    except ValueError:
        raise InputError(
            f"--allow-origin takes a site, such as http://localhost:3000, not {given!r}"
        ) from None
    return f"{url.scheme}://{url.netloc.rpartition(':')[0] if is_usual else url.netloc}"


class Origins:
    """`names` are further host names of this server. `allowed` are other sites, as `checked`."""

    def __init__(self, names: Iterable[str] = (), allowed: Iterable[str] = ()) -> None:
        self._names = {name.lower() for name in (*LOCAL_NAMES, socket.gethostname(), *names)}
        self._allowed = set(allowed)

    def problem(self, request: web.Request) -> str | None:
        """Another site's page has that site's Origin, or else its name in Host (DNS rebinding)."""
        host, origin = request.headers.get(hdrs.HOST), request.headers.get(hdrs.ORIGIN)
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if host is not None and name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return "this server is not known by that name: start it with --allow-host NAME"
        is_own = origin is None or origin.lower().partition("://")[2] == (host or "?").lower()
        if is_own or self._allows(request):
            return None
        return "pages of other sites may not use this server: start it with --allow-origin URL"

    def preflight(self, request: web.Request) -> web.Response | None:
        """The answer, if the request only asks whether a page may send another."""
        method = request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_METHOD)
        if request.method != hdrs.METH_OPTIONS or not method or not self._allows(request):
            return None
        wanted = request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, "")
        headers: dict[str, str] = {
            hdrs.ACCESS_CONTROL_ALLOW_METHODS: "GET, POST",
            hdrs.ACCESS_CONTROL_ALLOW_HEADERS: wanted if wanted.isascii() else "",
            hdrs.ACCESS_CONTROL_MAX_AGE: str(PREFLIGHT_KEPT_S),
            "Access-Control-Allow-Private-Network": "true",
        }
        return web.Response(status=204, headers=headers)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        """To every reply, so that a page can read an error too."""
        if self._allowed:
            response.headers.add(hdrs.VARY, hdrs.ORIGIN)
        if self._allows(request):
            origin = ANY if ANY in self._allowed else request.headers[hdrs.ORIGIN]
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin
            response.headers[hdrs.ACCESS_CONTROL_EXPOSE_HEADERS] = "x-request-id, retry-after"

    def _allows(self, request: web.Request) -> bool:
        origin = request.headers.get(hdrs.ORIGIN)
        return origin is not None and not self._allowed.isdisjoint({origin.lower(), ANY})
