"""Downloads from the Hugging Face hub. What is already on disk is used without asking the network."""

import re
from pathlib import Path

from whenabouts.errors import ModelError


def looks_like_id(name: str) -> bool:
    """Whether `name` is owner/name, and not a mistyped path inside an existing folder."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).parent.is_dir()


def fetch_file(repository: str, revision: str | None, name: str) -> Path:
    """One file of a hub repository. A download shows a progress bar on stderr."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError

    try:
        cached = try_to_load_from_cache(repository, name, revision=revision)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(repository, name, revision=revision)
        )
    except RemoteEntryNotFoundError as error:
        raise ModelError(f"{repository} on the hub has no {name}, which whenabouts needs.") from error
    except RepositoryNotFoundError as error:
        raise ModelError(
            f"{repository} is neither a folder nor a hub repository that you may read. Check the name."
        ) from error
    except Exception as error:  # The client's HTTP library has exceptions of its own, with no shared root.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"Cannot download {name} of {repository} from huggingface.co. It is needed only once: connect to "
            "the network and run this again, or copy the cache from a machine where whenabouts has run "
            f'and point WHENABOUTS_CACHE at it. The model "small" needs no network: pass --model small. '
            f"The cause: {reason}"
        ) from error
