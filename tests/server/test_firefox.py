"""The page in Debian's Firefox, driven by WebDriver BiDi and heard on a null sound device."""

import json
import re
import subprocess

import pytest
from websockets.sync.client import connect

from serving import KEY, TEXT, says
from support import until

pytestmark = pytest.mark.system


@pytest.fixture
def server(real_server):
    return real_server


@pytest.fixture
def firefox(device, tmp_path, closed_port):
    """Gives a function that sends a command. All but loopback goes to a proxy that is not there."""
    preferences = {
        "network.proxy.type": 1,
        **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
        **{f"network.proxy.{kind}_port": closed_port for kind in ("http", "ssl")},
        "network.proxy.failover_direct": False,
        "network.dns.disabled": True,
        "media.autoplay.default": 0,
        "media.cubeb.sandbox": False,
    }
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with (
        (log := tmp_path / "log").open("w") as sink,
        subprocess.Popen(command, stderr=sink) as process,
    ):
        try:
            until(lambda: re.search(r"ws://\S+\n", log.read_text()))
            with connect(
                re.search(r"ws://\S+", log.read_text())[0] + "/session", proxy=None
            ) as socket:

                def send(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(socket.recv(60))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.kill()


def test_it_says_a_text(firefox, device, server):
    context = firefox("browsingContext.create", type="tab")["context"]
    firefox("browsingContext.navigate", context=context, url=server.http, wait="complete")

    def value(code):
        code = re.sub(r"#([\w-]+)", r"document.getElementById('\1')", code)
        options = {"target": {"context": context}, "awaitPromise": True, "userActivation": True}
        return firefox("script.evaluate", expression=code, **options)["result"].get("value")

    until(lambda: not value("#unlock.hidden"))
    value(f"#key.value = '{KEY}'; #unlock.requestSubmit()")
    until(lambda: value("#status.textContent") == "Connected")
    value(f"#text.value = '{TEXT}'; #say.click()")
    until(lambda: value("#words.querySelectorAll('.heard').length") == len(TEXT.split()))
    until(lambda: value("#interrupt.disabled"))
    length = len(device())
    until(lambda: len(device()) > length + 8000)
    assert says(TEXT, device())
    assert value("#error.hidden") and value("#first-sound.textContent").endswith(" ms")
    assert value("#timeline.querySelector('.played').getBoundingClientRect().width") > 100
