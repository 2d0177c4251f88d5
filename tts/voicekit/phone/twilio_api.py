"""The one request that we make of Twilio's REST API. A Media Stream has no message to hang up."""

import logging
import os

import httpx2

from voicekit.errors import VoicekitError, brief
from voicekit.runtime.machine import is_loopback

BASE_URL = "https://api.twilio.com"
TIMEOUT_S = 10.0

_log = logging.getLogger("voicekit")


def end_call(account_sid: object, call_sid: object) -> None:
    """Ask Twilio to end a call. With no credentials, only warn that this cannot be done."""
    token = os.environ.get("TWILIO_AUTH_TOKEN", "").strip()
    named = all(isinstance(sid, str) and sid.isalnum() for sid in (account_sid, call_sid))
    if not (token and named):
        _log.warning(
            "hang_up only closes the stream, and Twilio goes on with any TwiML after it: %s",
            "the stream named no account and call" if token else "set TWILIO_AUTH_TOKEN",
        )
        return
    base_url = (os.environ.get("TWILIO_BASE_URL") or BASE_URL).rstrip("/")
    url = f"{base_url}/2010-04-01/Accounts/{account_sid}/Calls/{call_sid}.json"
    try:
        reply = httpx2.post(
            url,
            data={"Status": "completed"},
            auth=(str(account_sid), token),
            timeout=TIMEOUT_S,
            trust_env=not is_loopback(httpx2.URL(url).host),  # a proxy cannot reach our loopback
        )
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise VoicekitError(f"cannot reach Twilio to hang up ({brief(error)})") from error
    if not reply.is_success:
        raise VoicekitError(
            f"Twilio refused to hang up (HTTP {reply.status_code}): check TWILIO_AUTH_TOKEN"
        )
