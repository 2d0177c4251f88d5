"""What `make test` runs, but in Windows' Python."""

import os
import re
from pathlib import Path

import wine

LEFT_OUT = {
    "they read the sources": ["test_structure.py"],
    "they run make or a Unix shell": ["lab", "test_docs.py", "test_package.py"],
    "they send Unix signals, fork, or need a Unix terminal": [
        *("test_cli.py", "test_documents.py", "test_host.py", "server/test_faults.py"),
    ],
    "they are about Linux's limits on cores": ["test_machine.py"],
    "they need CuPy, a browser, or packages that have no wheel": [
        *("nn/test_cuda.py", "server/test_page.py", "voices/test_misaki.py"),
    ],
}
SINGLE_TESTS_LEFT_OUT = {
    "they send Unix signals, or set Unix limits": [
        "killed_process",
        "full_disk",
        "disk_that_is_full",
    ],
    "they count lines of errors, to which Wine adds one": ["says_so_once", "download_is_one_line"],
    "Anthropic's client sets a socket option that Wine 8 lacks": ["anthropic", "each_text_twice"],
}


def test_the_quick_tests(folder, kokoro_files):
    wine.copy_checkout(folder, "voicekit")
    cache = wine.HOME / "caches" / Path(os.environ["VOICEKIT_CACHE"]).name / "pytest"
    flags = [f"--ignore=tests/{name}" for names in LEFT_OUT.values() for name in names]
    unwanted = " or ".join(name for names in SINGLE_TESTS_LEFT_OUT.values() for name in names)
    flags += ["-k", f"not ({unwanted})"]
    flags += ["-m", "not system and not gpu", "-o", f"cache_dir={wine.path(cache)}"]
    flags += ["-q", "-n", "2", "--dist", "loadfile", "--timeout=200"]
    env = {"KOKORO_FILES": wine.path(kokoro_files)}
    done = wine.run(wine.PYTHON, "-m", "pytest", *flags, cwd=folder, env=env)
    assert int(re.search(r"(\d+) passed", wine.succeeded(done))[1]) > 3000
