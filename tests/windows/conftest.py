import os
import shutil
from pathlib import Path

import pytest

import wine


@pytest.fixture(scope="session", autouse=True)
def _under_wine(_isolated):
    """Its cache lasts as long as ours does."""
    wine.build()
    caches, name = wine.HOME / "caches", Path(os.environ["VOICEKIT_CACHE"]).name
    for outdated in set(caches.glob("*")) - {caches / name}:
        shutil.rmtree(outdated)
    wine.SETTINGS["VOICEKIT_CACHE"] = wine.path(caches / name)
    yield
    wine.stop()


@pytest.fixture
def folder():
    """An empty one on drive C:, with a name that Windows' code page cannot spell."""
    folder = wine.HOME / "my files 声"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder
