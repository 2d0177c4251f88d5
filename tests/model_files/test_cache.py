import itertools
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import BIN, ROOT, VOICES, python, run
from voicekit import VoicekitError
from voicekit.model_files import cache, hub
from voicekit.voices.piper import catalog


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICEKIT_CACHE", str(tmp_path))
    return tmp_path


def build(folder):
    (folder / "model").write_text("good")


@pytest.mark.parametrize("victim", ["model", cache.CHECKSUMS])
def test_a_damaged_entry_is_rebuilt(root, victim):
    (cache.prepared("entry", build) / victim).write_text("evil")
    assert (cache.prepared("entry", build) / "model").read_text() == "good"


@pytest.mark.parametrize("sums", ["", "{}", "[]", '{"checksums.json": 0}'])
def test_checksums_that_leave_a_file_out_vouch_for_nothing(root, sums):
    folder = cache.prepared("entry", build)
    (folder / "model").write_text("evil")
    (folder / cache.CHECKSUMS).write_text(sums)
    assert (cache.prepared("entry", build) / "model").read_text() == "good"


@pytest.mark.system
def test_a_download_that_is_damaged_but_parses_is_refused_until_it_is_restored(root):
    model, config = catalog.locate(VOICES[0])
    blob, good = root / "models--some--repo/blobs" / model.resolve().name, model.read_bytes()
    blob.parent.mkdir(parents=True)
    blob.write_bytes(good[:30_000_000] + bytes(100) + good[30_000_100:])
    (root / "mine.onnx").symlink_to(blob)
    (root / "mine.onnx.json").symlink_to(config)
    say = BIN / "voicekit", "say", "Hello.", "-o", root / "out.wav", "--voice", root / "mine.onnx"
    done = run(*say)
    assert done.returncode == 1 and f"delete {blob} to download it again" in done.stderr
    blob.write_bytes(good)
    assert run(*say).returncode == 0


def test_files_that_are_not_used_are_not_checked(root):
    (cache.prepared("entry", build) / "model").write_text("evil")
    assert (cache.prepared("entry", build, unused=["mod*"]) / "model").read_text() == "evil"


def test_entries_of_earlier_formats_are_removed_and_nothing_else(root, monkeypatch):
    key = cache.key("any")
    earlier = [f"kokoro-v1-{key}", cache.entry("piper", "any")]
    others = [cache.entry("kokoro", "any"), f"piper-v99-{key}", f"sherpa-{key}", "voice-notes"]
    for name in (*earlier, *others):
        (root / name).mkdir()
        (root / name / cache.CHECKSUMS).write_text("{}")
        (root / f"{name}.lock").touch()
    (root / (mine := f"piper-v1-{cache.key('mine')}")).mkdir()
    monkeypatch.setitem(cache.FORMATS, "piper", cache.FORMATS["piper"] + 1)
    cache.prepared(new := cache.entry("piper", "any"), build)
    left = {path.name.removesuffix(".lock") for path in root.iterdir()}
    assert left == {*others, mine, new}


def test_a_pinned_file_comes_from_its_commit_though_another_is_here(stand_in_hub):
    def fetched(revision):
        code = (
            f"from voicekit.model_files import hub; print(hub.fetch('a/b', 'model', {revision!r}))"
        )
        return Path(python(code, env=stand_in_hub.env).stdout.strip())

    stand_in_hub.files["model"] = b"renamed nodes"
    assert fetched(None).read_bytes() == b"renamed nodes"
    stand_in_hub.files["model"], stand_in_hub.commit = b"known nodes", "2" * 40
    assert fetched("2" * 40).read_bytes() == b"known nodes"
    assert stand_in_hub.asked == "2" * 40


def test_a_failed_build_leaves_nothing(root):
    def full(folder):
        build(folder)
        raise OSError("No space left on device")

    with pytest.raises(VoicekitError, match=r"No space left.*VOICEKIT_CACHE"):
        cache.prepared("entry", full)
    assert not [path for path in root.iterdir() if path.is_dir()]


def test_several_processes_build_once(root):
    code = """
import time
from voicekit.model_files import cache
def build(folder):
    print("built")
    time.sleep(0.3)
    (folder / "model").write_text("good")
print((cache.prepared("entry", build) / "model").read_text())
"""
    with ThreadPoolExecutor(3) as pool:
        words = "".join(done.stdout for done in pool.map(python, [code] * 3)).split()
    assert sorted(words) == ["built", "good", "good", "good"]


def test_the_key_follows_the_content(root):
    (root / "a").write_text("one")
    (root / "b").write_text("one")
    assert cache.key(root / "a") == cache.key(root / "b")
    (root / "b").write_text("other")
    assert cache.key(root / "a") != cache.key(root / "b")


def test_a_damaged_download_says_what_to_delete(root):
    path = root / "models--some--repo/config.json"
    message = f"damaged.*delete {re.escape(str(path))}"
    with pytest.raises(VoicekitError, match=message), hub.reading(path):
        raise ValueError("not JSON")


def test_a_failed_download_is_one_line(out, closed_port):
    env = {"HF_HUB_CACHE": out / "hub", "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}"}
    done = run(sys.executable, ROOT / "tts/01_synth.py", env=env)
    assert done.returncode == 1
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("warning: the")]
    assert line.startswith("error: cannot download")


def test_downloads_outlive_a_new_commit_and_the_list_of_voices_is_kept_fresh(stand_in_hub):
    def look(*fetched):
        code = f"""if True:
            from voicekit.voices.piper import catalog
            [catalog.locate(name) for name in {fetched}]
            print({{name: catalog.is_downloaded(name) for name in catalog.names()}})
        """
        done = run(sys.executable, "-c", code, env=stand_in_hub.env)
        return done.stdout.strip() or done.stderr

    def publish(*names):
        files = {"voices.json": json.dumps(dict.fromkeys(f"en_US-{n}-low" for n in names)).encode()}
        for name, suffix in itertools.product(names, ("", ".json")):
            files[f"en/en_US/{name}/low/en_US-{name}-low.onnx{suffix}"] = name.encode()
        stand_in_hub.files, stand_in_hub.commit = files, str(len(names)) * 40

    publish("a")
    assert look("en_US-a-low") == "{'en_US-a-low': True}"
    publish("a", "b")
    both = "{'en_US-a-low': True, 'en_US-b-low': True}"
    assert look("en_US-b-low") == both
    stand_in_hub.env["HF_HUB_OFFLINE"] = 1
    assert look("en_US-a-low", "en_US-b-low") == both
