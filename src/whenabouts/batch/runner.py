"""A whole run on one machine."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from whenabouts.batch.analysis import Result, Settings
from whenabouts.batch.output import Output, Summary
from whenabouts.batch.sources import Source
from whenabouts.batch.workers import analysing
from whenabouts.errors import InputError
from whenabouts.outputs import check_output
from whenabouts.view.terminal import printable

_log = logging.getLogger(__name__)


def run(
    source: Source | str | Path,
    output: str | Path,
    settings: Settings | None = None,
    *,
    workers: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Summary:
    """Analyse a corpus into a file in the format that its name gives, or as JSON Lines to "-".

    `resume` takes up a run that was cut short, or starts one if there is none. `progress` shows a bar and
    each bad record on standard error. With several `workers`, a script must call this from under
    `if __name__ == "__main__":`, since each worker imports the script.
    """
    source = source if isinstance(source, Source) else Source(source)
    settings = settings or Settings()
    settings.check()
    if workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}.")
    if resume and (source.is_stream or output == "-"):
        raise InputError("--resume needs files for both input and output: a pipe cannot be checked again.")
    inputs = [source.path, settings.rules]
    if output == "-":
        check_output(output, inputs)
        summary, total = Summary(), source.count()
        with analysing(settings, workers) as analyse:
            _drain(analyse(source.records()), _print, summary, total, progress)
        return summary

    target = Output(output, inputs)
    source = replace(source, exclude=(*source.exclude, target.path, target.partial))
    total = source.count()
    with target.locked():
        if target.prepare(source.identity() | settings.identity(), resume=resume, overwrite=overwrite):
            _log.info("%s is complete already.", printable(str(target.path)))
            return target.summary
        if done := target.summary.records:
            _log.info("Resuming after %s of %s records.", f"{done:,}", f"{total:,}")
        with analysing(settings, workers) as analyse, target.writing() as write:
            try:
                _drain(analyse(islice(source.records(), done, None)), write, target.summary, total, progress)
            except BaseException:
                how = "" if source.is_stream else "; --resume goes on from there"
                _log.info("The results so far are in %s%s.", printable(str(target.partial)), how)
                raise
    return target.summary


def _print(result: Result) -> None:
    line = result.data.decode()
    if sys.stdout.isatty():  # JSON itself escapes only the first 32 control characters.
        line = json.dumps(json.loads(line)) + "\n"
    print(line, end="", flush=True)


def _drain(
    results: Iterator[Result],
    write: Callable[[Result], None],
    summary: Summary,
    total: int | None,
    progress: bool,
) -> None:
    with tqdm(total=total, initial=summary.records, unit="text", disable=None if progress else True) as bar:
        for result in results:
            write(result)
            summary.add(result)
            bar.update()
            if progress and result.problem:
                bar.write(printable(result.problem), file=sys.stderr)
