"""Model files from the Hugging Face hub, which is asked only for what is not yet on disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants

from voicekit.errors import VoicekitError, brief


def downloaded(repo: str, name: str) -> Path | None:
    """The file, if it is here already. The hub's own look-up takes 0.1 s to import."""
    folder = Path(constants.HF_HUB_CACHE) / "--".join(["models", *repo.split("/")])
    with suppress(OSError):
        found = folder / "snapshots" / (folder / "refs/main").read_text().strip() / name
        return found if found.is_file() else None
    return None


def fetch(repo: str, name: str) -> Path:
    """The file, downloaded with a progress bar if need be."""
    try:
        if found := downloaded(repo, name):
            return found
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(repo, name), timeout=60)
        return Path(hf_hub_download(repo, name))
    except Exception as error:  # the hub's errors share no base with its HTTP client's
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
