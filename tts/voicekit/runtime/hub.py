"""Model files from the Hugging Face hub, which is asked only for what is not yet on disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants

from voicekit.errors import VoicekitError, brief

REFRESH_S = 3  # after which the copy that is here will do


def downloaded(repo: str, name: str) -> Path | None:
    """The file, if it is here already. The hub's own look-up takes 0.1 s to import.

    That also sees only the latest commit, which any download from the repository may move on.
    """
    folder = Path(constants.HF_HUB_CACHE) / "--".join(["models", *repo.split("/")])
    with suppress(OSError):
        found = [s / name for s in (folder / "snapshots").iterdir() if (s / name).is_file()]
        return max(found, key=lambda file: file.lstat().st_mtime, default=None)
    return None


def fetch(repo: str, name: str, refresh: bool = False) -> Path:
    """The file, downloaded with a progress bar if need be. `refresh` looks for a newer one."""
    found = downloaded(repo, name)
    if found and not refresh:
        return found
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(repo, name), timeout=REFRESH_S if found else 60)
        return Path(hf_hub_download(repo, name))
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        if found:
            return found
        raise VoicekitError(
            f"cannot download {name} from {repo} ({brief(error.__cause__ or error)}): "
            "check the name, the network, free disk space and HF_HUB_OFFLINE, then try again"
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Around the parsing of a model file: if that fails, name the file and the cure."""
    try:
        yield
    except (VoicekitError, ModuleNotFoundError):
        raise
    except Exception as error:  # each parser has errors of its own
        ours = any(folder.name.startswith("models--") for folder in path.parents)
        cure = f"delete {path.resolve()} to download it again" if ours else "get a new copy"
        raise VoicekitError(f"{path.name} is damaged ({brief(error)}): {cure}") from error
