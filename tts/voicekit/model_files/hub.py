"""Model files from the Hugging Face hub, which is asked only for what is not yet on disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants

from voicekit.errors import VoicekitError, brief
from voicekit.model_files import cache

REFRESH_S = 3  # after which the copy that is here will do


def downloaded(repo: str, name: str, revision: str | None = None) -> Path | None:
    """The file, if it is here already: of that commit, or else the newest of any.

    The hub's own look-up takes 0.1 s to import. It also sees only the latest commit, which any
    download from the repository may move on.
    """
    folder = Path(constants.HF_HUB_CACHE) / "--".join(["models", *repo.split("/")])
    with suppress(OSError):
        snapshots = (folder / "snapshots").glob(revision or "*")
        found = [snapshot / name for snapshot in snapshots if (snapshot / name).is_file()]
        return max(found, key=lambda file: file.lstat().st_mtime, default=None)
    return None


def fetch(repo: str, name: str, revision: str | None = None, refresh: bool = False) -> Path:
    """The file, downloaded with a progress bar if need be. `refresh` looks for a newer one.

    `revision` is a commit. Give one where the code depends on the names inside the file.
    """
    found = downloaded(repo, name, revision)
    if found and not refresh:
        return found
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # With no network this fails at once, where the download would retry for half a minute.
        url = hf_hub_url(repo, name, revision=revision)
        get_hf_file_metadata(url, timeout=REFRESH_S if found else 60)
        return Path(hf_hub_download(repo, name, revision=revision))
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        if found:
            return found
        raise VoicekitError(
            f"cannot download {name} from {repo} ({brief(error.__cause__ or error)}): "
            "check the name, the network, free disk space and HF_HUB_OFFLINE, then try again"
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """If this block fails to parse a model file, raise an error with its name and the cure.

    A download is first checked against its name, since most damage still parses.
    """
    try:
        if (wanted := cache.hub_digest(path)) and wanted != cache.sha256(path):
            raise ValueError("its SHA-256 is not the published one")
        yield
    except (VoicekitError, ModuleNotFoundError):
        raise
    except Exception as error:  # each parser has errors of its own
        ours = any(folder.name.startswith("models--") for folder in path.resolve().parents)
        cure = f"delete {path.resolve()} to download it again" if ours else "get a new copy"
        raise VoicekitError(f"{path.name} is damaged ({brief(error)}): {cure}") from error
