"""Telling the local network where Wyoming is, so that Home Assistant offers to add it."""

import ipaddress
import re
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from voicekit.errors import VoicekitError, brief, extra

SERVICE_TYPE = "_wyoming._tcp.local."


@asynccontextmanager
async def advertised(listeners: Sequence[socket.socket]) -> AsyncIterator[None]:
    """Announce Wyoming by zeroconf for the length of the block."""
    with extra("server"):
        import ifaddr
        import zeroconf
        from zeroconf.asyncio import AsyncZeroconf

    hosts, port = [each.getsockname()[0] for each in listeners], listeners[0].getsockname()[1]
    if any(ipaddress.ip_address(host).is_unspecified for host in hosts):
        hosts = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    if not (hosts := [host for host in hosts if not ipaddress.ip_address(host).is_loopback]):
        raise VoicekitError("--zeroconf found no network to announce on: connect one")
    name = f"voicekit-{re.sub('[^A-Za-z0-9]+', '-', socket.gethostname())[:40]}-{port}"
    service = zeroconf.ServiceInfo(
        SERVICE_TYPE,
        f"{name}.{SERVICE_TYPE}",
        port,
        parsed_addresses=hosts,
        server=f"{name}.local.",
    )
    async with AsyncExitStack() as stack:
        try:
            responder = await stack.enter_async_context(AsyncZeroconf(interfaces=hosts))
            await responder.async_register_service(service, allow_name_change=True)
        except (OSError, zeroconf.Error) as error:
            raise VoicekitError(
                f"cannot announce by zeroconf ({brief(error)}): leave out --zeroconf"
            ) from error
        yield
