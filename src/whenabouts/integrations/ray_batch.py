"""`whenabouts batch --ray`: a corpus analysed on a Ray cluster, into a folder of shards."""

import io
import json
import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from whenabouts.batch import Record, Settings, Source, Summary
from whenabouts.batch.output import differences
from whenabouts.batch.shards import Shards
from whenabouts.encoder.folder import open_model
from whenabouts.errors import InputError, ModelError
from whenabouts.integrations.ray_cluster import Cluster
from whenabouts.view.terminal import printable

#: A shard ends at this many records, or with the record that brings its texts to this many characters.
SHARD_RECORDS = 1000
SHARD_CHARACTERS = 250_000

_log = logging.getLogger(__name__)


class _Job(NamedTuple):
    number: int
    records: list[Record]


class _Shard(NamedTuple):
    number: int
    data: bytes
    summary: Summary
    problems: list[str]


def run_on_ray(
    source: Source | str | Path,
    output: str | Path,
    settings: Settings | None = None,
    *,
    address: str = "auto",
    workers: int | None = None,
    shard_size: int = SHARD_RECORDS,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Summary:
    """As `whenabouts.batch.run`, on the Ray cluster at `address`, with one model in each actor.

    `output` becomes a folder of shards of at most `shard_size` records: Parquet if its name ends in .parquet,
    and otherwise JSON Lines. In order of name they hold what `run` writes. `workers` limits the actors.
    """
    source = source if isinstance(source, Source) else Source(source)
    settings = settings or Settings()
    settings.check()
    if shard_size < 1:
        raise InputError(f"shard_size must be 1 or more, not {shard_size}.")
    if source.is_stream:
        raise InputError("--ray needs a file or a folder as input: a pipe cannot be read again.")
    cluster = Cluster(address, workers=workers, gpu=settings.device == "cuda")
    parquet = Path(output).suffix.lower() == ".parquet"
    target = Shards(output, ".parquet" if parquet else ".jsonl", [Path(source.path)])
    source = replace(source, exclude=(*source.exclude, target.path, target.partial))
    total, expected = source.count(), settings.identity()
    identity = source.identity() | expected | {"shard_size": shard_size}
    with target.locked():
        if outcome := target.prepare(identity, resume=resume, overwrite=overwrite):
            _log.info("%s is complete already.", printable(str(target.path)))
            return Summary(**outcome)
        start = partial(_Analyst, _for_any_node(settings), expected, _whole_ids(source) if parquet else None)
        with cluster.connected():
            target.begin()
            with tqdm(total=total, unit="text", disable=None if progress else True) as bar:
                tally = _Tally(target, bar, progress)
                try:
                    for shard in cluster.map(start, tally.undone(_jobs(source.records(), shard_size))):
                        tally.save(shard)
                except BaseException:
                    tally.say_where()
                    raise
        target.finish(asdict(tally.summary))
    return tally.summary


class _Tally:
    """Saves shards and counts their records. A shard's note has its counts, so none is ever read again."""

    def __init__(self, target: Shards, bar: tqdm, progress: bool) -> None:
        self.summary = Summary()
        self._target, self._bar, self._progress = target, bar, progress
        #: The first line of each job that has gone out and not come back.
        self._waiting: dict[int, int] = {}

    def undone(self, jobs: Iterable[_Job]) -> Iterator[_Job]:
        for job in jobs:
            if self._target.has(job.number) and (note := self._target.note(job.number)):
                self._count(Summary(**json.loads(note)))
            else:
                self._waiting[job.number] = job.records[0].line if job.records else 1
                yield job

    def save(self, shard: _Shard) -> None:
        self._target.write_note(shard.number, json.dumps(asdict(shard.summary)).encode())
        self._target.write(shard.number, shard.data)
        del self._waiting[shard.number]
        self._count(shard.summary)
        for problem in shard.problems if self._progress else ():
            self._bar.write(printable(problem), file=sys.stderr)

    def say_where(self) -> None:
        if self._waiting:
            _log.info("The first unfinished shard starts at line %s.", min(self._waiting.values()))
        if self.summary.records:
            place = printable(str(self._target.partial))
            _log.info("The results so far are in %s; --resume goes on from there.", place)

    def _count(self, part: Summary) -> None:
        self.summary.records += part.records
        self.summary.failed += part.failed
        self.summary.undated += part.undated
        self._bar.update(part.records)


class _Analyst:
    """An actor's model. `whole_ids` is None for JSON Lines."""

    def __init__(self, settings: Settings, expected: dict[str, Any], whole_ids: bool | None) -> None:
        self._settings, self._whole_ids = settings, whole_ids
        self._nlp = settings.load(threads=1)
        if words := differences(settings.identity(), expected):
            raise ModelError(f"The run would differ here in its {words}. Copy the same files to every node.")

    def __call__(self, job: _Job) -> _Shard:
        results, summary = [self._settings.analyse(self._nlp, record) for record in job.records], Summary()
        for result in results:
            summary.add(result)
        data = b"".join(result.data for result in results)
        if self._whole_ids is not None:
            from whenabouts.batch.parquet import convert

            convert(io.BytesIO(data), table := io.BytesIO(), self._whole_ids)
            data = table.getvalue()
        return _Shard(job.number, data, summary, [result.problem for result in results if result.problem])


def _jobs(records: Iterable[Record], shard_size: int) -> Iterator[_Job]:
    """The cuts follow from the input alone, so a resumed run makes the same. No input gives one empty job."""
    job, characters = _Job(0, []), 0
    for record in records:
        if len(job.records) == shard_size or characters >= SHARD_CHARACTERS:
            yield job
            job, characters = _Job(job.number + 1, []), 0
        job.records.append(record)
        characters += len(record.text) if isinstance(record.text, str) else 0
    yield job


def _whole_ids(source: Source) -> bool:
    """Every shard must have the same type of id, so it is settled before the first."""
    from whenabouts.batch.parquet import are_whole

    return are_whole(record.id for record in source.records())


def _for_any_node(settings: Settings) -> Settings:
    """An actor has another working folder, so paths are made absolute. Names stay names."""
    model, rules = settings.model, settings.rules
    if Path(model).is_dir() and Path(model).samefile(open_model(model).path):
        model = Path(model).absolute()
    if rules != "sleer" and Path(rules).is_file():
        rules = Path(rules).absolute()
    return replace(settings, model=model, rules=rules)
