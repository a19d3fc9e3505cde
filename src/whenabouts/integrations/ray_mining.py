"""`whenabouts mine --ray`: sentences parsed on a Ray cluster, and tuples chosen here, in corpus order."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from whenabouts.batch.shards import Shards
from whenabouts.batch.sources import file_digest
from whenabouts.errors import InputError
from whenabouts.integrations.ray_cluster import Cluster
from whenabouts.mining import Caps, MiningReport
from whenabouts.mining.ahead import look_up, parse_ahead, read_ahead
from whenabouts.mining.extract import Sifted
from whenabouts.mining.miner import Ledger, checked_corpora, read_chunks
from whenabouts.mining.sources import Record
from whenabouts.view.terminal import printable

SHARD_TUPLES = 100_000

_log = logging.getLogger(__name__)


class _Job(NamedTuple):
    number: int
    records: list[Record]
    full: frozenset[tuple[str, str, str]]


def mine_on_ray(
    corpora: Sequence[str | Path],
    output: str | Path,
    *,
    address: str = "auto",
    caps: Caps | None = None,
    verb_caps: Caps | None = None,
    max_words: int = 40,
    workers: int | None = None,
    shard_size: int = SHARD_TUPLES,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[[MiningReport], None] | None = None,
) -> MiningReport:
    """As `whenabouts.mining.mine`, on the Ray cluster at `address`, with one parser in each actor.

    `output` becomes a folder of shards of `shard_size` tuples. In order of name they hold what `mine`
    writes. `workers` limits the actors. `resume` takes up a run that was cut short, with its parses.
    """
    caps, verb_caps = caps or Caps(), verb_caps or Caps()
    paths = checked_corpora(
        corpora, Path(output), (caps, verb_caps), max_words=max_words, shard_size=shard_size
    )
    for path in paths:
        if not path.is_file():
            raise InputError(f"--ray needs files as input: {path} cannot be read again.")
    cluster, target = Cluster(address, workers=workers), Shards(output, ".jsonl", paths)
    identity = {
        # A file's name gives its source and its format.
        "input": [[path.name, file_digest(path)] for path in paths],
        "cap": _spelt(caps),
        "verb_cap": _spelt(verb_caps),
        "max_words": max_words,
        "shard_size": shard_size,
        "release": version("whenabouts"),
    }
    ledger = Ledger(caps, verb_caps)

    def lines() -> Iterator[str]:
        for kept in ledger.select(_sifted(cluster, target, paths, ledger, max_words), look_up):
            yield from kept
            if progress:
                progress(ledger.report)

    with target.locked():
        if outcome := target.prepare(identity, resume=resume, overwrite=overwrite):
            _log.info("%s is complete already.", printable(str(target.path)))
            return _report(outcome)
        with cluster.connected():
            target.begin()
            try:
                _write(target, lines(), shard_size)
            except BaseException:
                if target.has_note(0):
                    place = printable(str(target.partial))
                    _log.info("The parses so far are in %s; --resume goes on from there.", place)
                raise
        target.finish(_outcome(ledger.report))
    return ledger.report


def _sifted(
    cluster: Cluster, target: Shards, paths: list[Path], ledger: Ledger, max_words: int
) -> Iterator[Sifted]:
    """Each chunk's parses, in order. They wait on disk for their turn, and stay there for a resumed run."""
    turn = 0

    def ready() -> Iterator[Sifted]:
        nonlocal turn
        while note := target.note(turn):
            turn += 1
            yield read_ahead(note)

    yield from ready()
    jobs = (
        _Job(number, records, ledger.full_labels())
        for number, records in enumerate(read_chunks(paths))
        if not target.has_note(number)
    )
    for number, parses in cluster.map(partial(_Parser, max_words), jobs):
        target.write_note(number, parses)
        yield from ready()


class _Parser:
    """An actor's work. spaCy's model loads with the first job, and stays."""

    def __init__(self, max_words: int) -> None:
        self._max_words = max_words

    def __call__(self, job: _Job) -> tuple[int, bytes]:
        return job.number, parse_ahead(job.records, self._max_words, job.full)


def _write(target: Shards, lines: Iterable[str], shard_size: int) -> None:
    """No tuples give one empty shard."""
    lines = iter(lines)
    for number in count():
        data = "".join(islice(lines, shard_size)).encode()
        if number and not data:
            return
        target.write(number, data)


def _spelt(caps: Caps) -> list[str]:
    return sorted(map(repr, caps.limits.items()))


def _outcome(report: MiningReport) -> dict[str, Any]:
    tuples = [[*key, number] for key, number in report.tuples.items()]
    return {"sentences": dict(report.sentences), "dropped": dict(report.dropped), "tuples": tuples}


def _report(outcome: dict[str, Any]) -> MiningReport:
    tuples = {(source, dimension, value): number for source, dimension, value, number in outcome["tuples"]}
    return MiningReport(Counter(outcome["sentences"]), Counter(outcome["dropped"]), Counter(tuples))
