import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from calling import TEXT, Direct, prompt_of, through_twilio


@pytest.fixture(scope="session")
def prompt(voice):
    return prompt_of(TEXT, voice)


@pytest.fixture(params=["line", pytest.param("twilio", marks=pytest.mark.system)])
def call(request):
    """A call with echo: on a bare line, and through the adapter with 0.1 s held by Twilio."""
    if request.param == "line":
        yield (direct := Direct())
        direct.line.close()
    else:
        with through_twilio(backlog=5) as phone:
            yield phone


@pytest.fixture
def twilio_api(monkeypatch):
    """Twilio's REST API on loopback, for the account AC1 with the token "secret"."""

    class Api(BaseHTTPRequestHandler):
        HANG_UP = "/2010-04-01/Accounts/AC1/Calls/CA1.json", b"Status=completed"

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            known = self.headers["Authorization"] == f"Basic {b64encode(Api.login).decode()}"
            Api.requests += [(self.path, body)] * known
            status, reply = Api.failures.pop(0) if Api.failures else (200, b"{}")
            self.send_response(status if known else 401)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    Api.requests, Api.failures, Api.login = [], [], b"AC1:secret"
    for name in ("ACCOUNT_SID", "API_KEY", "API_SECRET", "REGION", "EDGE"):
        monkeypatch.delenv(f"TWILIO_{name}", raising=False)
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("TWILIO_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TWILIO_AUTH_TOKEN", "secret")
        yield Api
        server.shutdown()
