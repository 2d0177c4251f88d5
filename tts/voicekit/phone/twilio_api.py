"""The one request that we make of Twilio's REST API. A Media Stream has no message to hang up."""

import os

import httpx2

from voicekit.errors import VoicekitError, brief
from voicekit.process.machine import is_loopback

TIMEOUT_S = 10.0
TRIES = 3  # if Twilio is busy, or cannot be reached
NO_SUCH_CALL = 20404  # Twilio's code, also for a call that has just ended
_CURE = "check TWILIO_AUTH_TOKEN or the API key, and TWILIO_REGION"


class NoCredentials(VoicekitError):
    """Twilio cannot even be asked."""


def end_call(account_sid: object, call_sid: object) -> bool:
    """Ask Twilio to end a call. False if it knows no such call, which has likely ended."""
    if not all(isinstance(sid, str) and sid.isalnum() for sid in (account_sid, call_sid)):
        raise NoCredentials("cannot hang up: the stream named no account and call")
    url = f"{base_url()}/2010-04-01/Accounts/{account_sid}/Calls/{call_sid}.json"
    login = _login(str(account_sid))
    for _ in range(TRIES):
        try:
            reply = httpx2.post(
                url,
                data={"Status": "completed"},
                auth=login,
                timeout=TIMEOUT_S,
                trust_env=not is_loopback(httpx2.URL(url).host),  # a proxy cannot reach loopback
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            failure = f"cannot reach Twilio to hang up ({brief(error)})"
            continue
        if reply.is_success or (reply.status_code == 404 and str(NO_SUCH_CALL) in reply.text):
            return reply.is_success
        failure = f"Twilio refused to hang up (HTTP {reply.status_code})"
        if reply.status_code < 500 and reply.status_code != 429:
            raise VoicekitError(f"{failure}: {_CURE}")
    raise VoicekitError(failure)


def base_url() -> str:
    """The host for the region and the edge, as Twilio's own client chooses it."""
    edge = _setting("TWILIO_EDGE")
    region = _setting("TWILIO_REGION") or (edge and "us1")
    host = ".".join(part for part in ("api", edge, region, "twilio.com") if part)
    return (_setting("TWILIO_BASE_URL") or f"https://{host}").rstrip("/")


def _login(account_sid: str) -> tuple[str, str]:
    """An API key, or else the token of the call's account or of its parent."""
    if (key := _setting("TWILIO_API_KEY")) and (secret := _setting("TWILIO_API_SECRET")):
        return key, secret
    if token := _setting("TWILIO_AUTH_TOKEN"):
        return _setting("TWILIO_ACCOUNT_SID") or account_sid, token
    raise NoCredentials("cannot hang up: set TWILIO_AUTH_TOKEN")


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()
