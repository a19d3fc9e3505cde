"""Running the miner over corpora: in parallel, within caps, and with one result for any number of workers."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path

from xxhash import xxh3_64_intdigest

from whenabouts.errors import DataError, InputError
from whenabouts.files import atomic_file
from whenabouts.mining.extract import Candidate, Found, Sifted, parse, sift
from whenabouts.mining.labels import guess
from whenabouts.mining.quotas import Caps, MiningReport
from whenabouts.mining.sources import Record, read_records, source_name
from whenabouts.mining.tuples import MinedTuple, read_tuples
from whenabouts.outputs import check_output, check_suffix
from whenabouts.text.windows import pack
from whenabouts.workers import Submit, in_order, pool, run_here, usable_cores

_CHUNK_CHARACTERS = 100_000
_BATCH_SENTENCES = 64
#: Jobs in flight. What a cap skips depends on how far results lag, so this must not follow the worker count.
_WINDOW = 32


class Ledger:
    """Decides, in corpus order, which sentences are parsed and which tuples are kept."""

    def __init__(self, caps: Caps, verb_caps: Caps) -> None:
        self.report = MiningReport()
        self._caps, self._verb_caps = caps, verb_caps
        #: Tuples kept and guesses still being parsed, so that a cap is never passed.
        self._reserved = Counter[tuple[str, str, str]]()
        self._verbs = Counter[tuple[str, str, str, str]]()
        self._seen_sentences: set[int] = set()
        self._seen_tuples: set[int] = set()

    def admit(self, sifted: Iterable[Sifted]) -> Iterator[Candidate]:
        """The candidates that are new, each with only those guesses that have room."""
        for candidates, skipped in sifted:
            self.report.sentences.update(skipped)
            for candidate in candidates:
                digest = xxh3_64_intdigest(candidate.sentence.lower().encode())
                if digest in self._seen_sentences:
                    self.report.sentences["duplicate"] += 1
                    continue
                guesses = [
                    g for g in candidate.guesses if self._reserve(candidate.source, g.dimension, g.value)
                ]
                self.report.sentences["parsed" if guesses else "at cap"] += 1
                if guesses:
                    self._seen_sentences.add(digest)
                    yield candidate._replace(guesses=guesses)

    def _reserve(self, source: str, dimension: str, value: str) -> bool:
        has_room = self._caps.allows(self._reserved[source, dimension, value], source, dimension)
        self._reserved[source, dimension, value] += has_room
        return has_room

    def full_labels(self) -> frozenset[tuple[str, str, str]]:
        """Each (source, dimension, value) whose kept tuples have reached its cap, and so stays closed."""
        kept = self.report.tuples
        return frozenset(key for key in self._reserved if not self._caps.allows(kept[key], *key[:2]))

    def select(
        self,
        sifted: Iterable[Sifted],
        parser: Callable[[list[Candidate]], list[list[Found | None]]],
        submit: Submit = run_here,
    ) -> Iterator[list[str]]:
        """For each batch that `parser` is given, the lines of the tuples that are kept."""
        admitted = self.admit(sifted)
        batches = iter(lambda: list(islice(admitted, _BATCH_SENTENCES)), [])
        for batch, results in in_order(submit, parser, batches, _WINDOW):
            kept = chain.from_iterable(map(self.settle, batch, results))
            yield [json.dumps(mined.to_dict()) + "\n" for mined in kept]

    def settle(self, candidate: Candidate, results: list[Found | None]) -> Iterator[MinedTuple]:
        """The tuples of a parsed candidate that are kept. The others give their room back."""
        for guessed, found in zip(candidate.guesses, results, strict=True):
            key = (candidate.source, guessed.dimension, guessed.value)
            reason = self._refusal(found) if found else "no event"
            if reason or not found:
                self.report.dropped[reason] += 1
                self._reserved[key] -= 1
            else:
                self.report.tuples[key] += 1
                yield found.mined

    def _refusal(self, found: Found) -> str:
        mined = found.mined
        content = (mined.sentence.lower(), mined.event, mined.dimension, mined.value, mined.other)
        digest = xxh3_64_intdigest(repr(content).encode())
        verb = (mined.source, mined.dimension, mined.value, found.lemma)
        if digest in self._seen_tuples:
            return "duplicate"
        if not self._verb_caps.allows(self._verbs[verb], mined.source, mined.dimension):
            return "verb cap"
        self._seen_tuples.add(digest)
        self._verbs[verb] += 1
        return ""


def read_chunks(paths: Iterable[Path]) -> Iterator[list[Record]]:
    """The records of the corpora, in lists that are each one job for a worker."""
    records = chain.from_iterable(map(read_records, paths))
    return pack(records, lambda record: len(record.text) + 1, _CHUNK_CHARACTERS)


def mine(
    corpora: Sequence[str | Path],
    output: str | Path,
    *,
    caps: Caps | None = None,
    verb_caps: Caps | None = None,
    max_words: int = 40,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Callable[[MiningReport], None] | None = None,
) -> MiningReport:
    """Mine text or (gzipped) JSON Lines files, and write their tuples to `output`, atomically.

    `caps` limit the tuples of each (source, dimension, label), and `verb_caps` those of each verb within
    that; the earliest are kept. Sentences over `max_words` are skipped and counted. `workers` (default:
    every core) changes only the speed. `progress` is called with the counts so far. An `output`
    that holds tuples is replaced; any other file is replaced only with `overwrite`.
    """
    output, caps, verb_caps = Path(output), caps or Caps(), verb_caps or Caps()
    workers = usable_cores() if workers is None else workers
    check_suffix(output, (".jsonl", ".ndjson"))
    paths = checked_corpora(corpora, output, (caps, verb_caps), max_words=max_words, workers=workers)
    check_output(output.absolute(), [path.absolute() for path in paths])  # Here "-" is a file's name.
    if output.is_file() and not overwrite:
        try:
            next(read_tuples(output), None)
        except (DataError, InputError):
            raise InputError(
                f"{output} exists, and holds no tuples. Pass --overwrite to replace it, "
                "or choose another output."
            ) from None

    ledger = Ledger(caps, verb_caps)
    with (
        atomic_file(output) as partial_file,
        partial_file.open("w", encoding="utf-8", newline="\n") as file,
        nullcontext(run_here) if workers == 1 else pool(workers, threads=1) as submit,
    ):
        sifted = in_order(submit, partial(sift, max_words=max_words), read_chunks(paths), _WINDOW)
        for lines in ledger.select((result for _, result in sifted), parse, submit):
            file.writelines(lines)
            if progress:
                progress(ledger.report)
    return ledger.report


def checked_corpora(
    corpora: Sequence[str | Path], output: Path, caps: Iterable[Caps], **counts: int
) -> list[Path]:
    """The paths of the corpora. It refuses at once what would otherwise fail after a long run."""
    paths = [Path(corpus) for corpus in ([corpora] if isinstance(corpora, str | Path) else corpora)]
    if not paths:
        raise InputError("Name at least one corpus file.")
    for name, count in counts.items():
        if count < 1:
            raise InputError(f"{name} must be 1 or more, not {count}.")
    for path in paths:
        if not path.exists() or path.is_dir():
            raise InputError(f"{path} is not a file.")
        if output.exists() and path.samefile(output):
            raise InputError(f"{path} is both a corpus and the output: choose another output.")
    for limits in caps:
        limits.check_sources([source_name(path) for path in paths])
    return paths


def mine_sentences(sentences: Iterable[str]) -> list[MinedTuple]:
    """The tuples of some sentences, with no cap and no removal of duplicates. An id is a sentence's index."""
    tidy = (" ".join(sentence.split()) for sentence in sentences)
    candidates = [
        Candidate("", index, text, guesses) for index, text in enumerate(tidy) if (guesses := guess(text))
    ]
    return [found.mined for results in parse(candidates) for found in results if found]
