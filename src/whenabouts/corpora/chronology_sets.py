"""The sets of labelled chronologies that a recipe can name. Each gives the documents of a split."""

from collections.abc import Callable, Mapping
from pathlib import Path

from whenabouts.corpora import ecbplus, maccrobat, tdg, timebank_times
from whenabouts.corpora.chronologies import Labelled, read_split

CHRONOLOGY_SETS: Mapping[str, Callable[[Path, str], list[Labelled]]] = {
    "chronologies": read_split,
    "tdg": tdg.read,
    "timebank_times": timebank_times.read,
    "maccrobat": maccrobat.read,
    "ecbplus": ecbplus.read,
}
