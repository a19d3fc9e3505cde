"""Downloads from the Hugging Face hub."""

import re
from pathlib import Path

from whenabouts.errors import ModelError

_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./-]*))?")


def parse_id(name: str) -> tuple[str, str | None] | None:
    """The repository and revision of owner/name[@revision]. None for all else, and for a mistyped path."""
    found = _ID.fullmatch(name)
    return (found[1], found[2]) if found and not Path(found[1]).parent.is_dir() else None


def fetch_file(repository: str, revision: str | None, name: str, *, newest: bool = False) -> Path:
    """One file of a hub repository. A download shows a progress bar on stderr.

    A copy on disk is used without asking the network. With `newest`, that holds only for a full commit hash
    or where the hub does not answer.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = None if newest else try_to_load_from_cache(repository, name, revision=revision)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(repository, name, revision=revision)
        )
    except Exception as error:  # The client's HTTP library has exceptions of its own, with no shared root.
        raise ModelError(_explained(error, repository, revision, name)) from error


def _explained(error: BaseException, repository: str, revision: str | None, name: str) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.LocalEntryNotFoundError):  # It says the same for every cause.
        error = error.__cause__ or error
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    log_in = "log in with `hf auth login` or set HF_TOKEN"
    match error:
        case errors.GatedRepoError():
            return (
                f"{repository} is gated. Ask for access at {constants.ENDPOINT}/{repository}, then {log_in}."
            )
        case errors.RepositoryNotFoundError():
            return (
                f"{repository} is not a folder, and the hub has no such repository that you may read. "
                f"Check the name; if it is private, {log_in}."
            )
        case errors.DisabledRepoError():
            return f"{repository} has been disabled on the hub. Use another model."
        case errors.RevisionNotFoundError():
            return f"{repository} on the hub has no branch, tag or commit {revision!r}."
        case errors.RemoteEntryNotFoundError():
            return f"{repository} on the hub has no {name}, which whenabouts needs."
        case errors.HfHubHTTPError() if error.response.status_code in (401, 403):
            return f"The hub refused your token for {repository}: {log_in}, with one that may read it."
        case errors.HfHubHTTPError():
            status = error.response.status_code
            return f"The hub answered {status} for {name} of {repository}. Try again later."
        case OSError() if error.errno and not isinstance(error, ConnectionError | TimeoutError):
            return f"Cannot store {name} of {repository}: {reason}. Mend that, or point HF_HOME elsewhere."
    return (
        f"Cannot reach {constants.ENDPOINT} for {name} of {repository}. It is needed only once: connect to "
        "the network and run this again, or copy the cache from a machine where whenabouts has run "
        'and point WHENABOUTS_CACHE at it. The model "small" needs no network: pass --model small. '
        f"The cause: {reason}"
    )
