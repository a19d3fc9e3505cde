"""What a parser or another tower says of the training texts, kept on disk so that it is worked out once."""

import json
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from whenabouts.encoder.cache import cache_root, fingerprint
from whenabouts.errors import DataError
from whenabouts.files import write_text
from whenabouts.training.progress import Progress

_SHARD_TEXTS = 200


def noted(kind: str, maker: object, texts: Iterable[str], note: Callable[[str], Any]) -> dict[str, Any]:
    """Each text's `note`, a JSON value. `maker` is the checksum or the name of what makes the notes."""
    folder = cache_root() / "notes" / f"{kind}-{fingerprint(maker, version('whenabouts'))}"
    known: dict[str, Any] = {}
    for path in folder.glob("*.json"):
        try:
            known |= json.loads(path.read_bytes())
        except ValueError as error:
            raise DataError(f"The cached notes in {path} are damaged. Delete that file.") from error
    keys = {text: fingerprint(text) for text in texts}
    missing = [text for text, key in keys.items() if key not in known]
    progress = Progress(kind, len(missing), "texts")
    for first in range(0, len(missing), _SHARD_TEXTS):
        shard = json.dumps({keys[text]: note(text) for text in missing[first : first + _SHARD_TEXTS]})
        write_text(folder / f"{fingerprint(shard)}.json", shard)
        known |= json.loads(shard)
        progress.advance(len(missing[first : first + _SHARD_TEXTS]))
    return {text: known[key] for text, key in keys.items()}
