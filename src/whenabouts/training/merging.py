"""Training the pair model, which merges rows across documents: `python -m whenabouts.training.merging`."""

import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from whenabouts.corpora import ecbplus
from whenabouts.corpora.document_sets import Report, read_written
from whenabouts.corpora.location import data_folder
from whenabouts.errors import MissingExtraError
from whenabouts.evaluation.merging import across, by_story, found
from whenabouts.evaluation.metrics import f1
from whenabouts.files import write_text
from whenabouts.loading import load
from whenabouts.results.doc import Doc
from whenabouts.timeline.chronology.plain import plain_rows
from whenabouts.timeline.collection.merging import Collection, scored
from whenabouts.timeline.collection.model import SHIPPED_FILE, PairModel
from whenabouts.timex.prefixes import shifted

try:
    import torch
except ImportError as error:
    raise MissingExtraError("Training", "train") from error

_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
_ERRORS = ("P1D", "P1D", "P2D", "P3D", "P7D", "P10D", "P30D")


@dataclass(frozen=True)
class Settings:
    hidden: int = 24
    #: Models from different seeds, whose logits are averaged.
    members: int = 4
    steps: int = 800
    batch: int = 512
    rate: float = 0.01
    decay: float = 0.5
    #: The share of each batch that comes from the written sets, which are few but have dates and many genres.
    written: float = 0.4


class Results:
    """Each report's result, with its events given or detected. They are kept in `folder` between runs."""

    def __init__(self, model: str, folder: Path) -> None:
        self._model, self._folder = model, folder / Path(model).name
        self._nlp: Any = None

    def __call__(self, report: Report, *, given: bool = True) -> Doc:
        file = self._folder / ("given" if given else "detected") / f"{report.name}.json"
        if file.exists() and (doc := Doc.from_dict(json.loads(file.read_bytes()))).text == report.text:
            return doc
        self._nlp = self._nlp or load(self._model, typical=False)
        doc = self._nlp(report.text, date=report.date, events=sorted(report.mentions) if given else None)
        write_text(file, json.dumps(doc.to_dict()))
        return doc


def examples(reports: Sequence[Report], docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
    """The features of a set's candidate pairs, and whether each is one event."""
    collection = Collection((report.name, doc) for report, doc in zip(reports, docs, strict=True))
    labels = {source.id: report.mentions for source, report in zip(collection.sources, reports, strict=True)}
    events = [
        next((event for (a, b), event in labels[own.source].items() if a < own.end and own.start < b), own.id)
        for _, own, _ in collection.units
    ]
    pairs = list(collection.pairs())
    targets = [events[a] == events[b] for left, right, _ in pairs for a, b in zip(left, right, strict=True)]
    return np.concatenate([each.features for each in pairs]), np.array(targets, np.float32)


def news_examples(
    topics: Mapping[str, list[Report]], results: Results
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Users' articles are whole, and some models give plain rows, so topics are shown that way too."""
    chance = random.Random(0)
    for reports in topics.values():
        docs, is_whole = list(map(results, reports)), chance.random() < 0.5
        for at, report in enumerate(reports):
            docs[at] = _plain(docs[at]) if chance.random() < 0.15 else docs[at]
            docs[at] = replace(docs[at], text=f"{report.text}\n\n{report.rest}") if is_whole else docs[at]
        yield examples(reports, docs)


def written_examples(
    sets: Mapping[str, list[Report]], results: Results
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    chance = random.Random(0)
    for reports in sets.values():
        given, detected = ([results(each, given=choice) for each in reports] for choice in (True, False))
        yield examples(reports, given)
        yield examples(reports, detected)
        # Without their dates of writing, as files often are.
        yield examples(reports, [replace(_plain(doc), date=None) for doc in given])
        yield examples(reports, [_misdated(doc, chance) for doc in detected])


def _misdated(doc: Doc, chance: random.Random) -> Doc:
    """The result of a source that has some of its days wrong."""
    days = (time.id for time in doc.times if re.fullmatch(r"\d{4}-\d\d-\d\d", time.value))
    errors = {
        name: chance.choice(("", "-")) + chance.choice(_ERRORS) for name in days if chance.random() < 0.3
    }
    times = (
        replace(t, value=str(shifted(t.value, errors[t.id]))) if t.id in errors else t for t in doc.times
    )
    rows = (
        replace(row, date=shifted(row.date, errors[row.because[0]]))
        if row.date and row.because and row.because[0] in errors
        else row
        for row in doc.chronology
    )
    return replace(doc, times=tuple(times), chronology=tuple(rows))


def _plain(doc: Doc) -> Doc:
    return replace(doc, chronology=plain_rows(doc))


def fit(news: Sequence[np.ndarray], written: Sequence[np.ndarray], settings: Settings) -> PairModel:
    """Each source of examples is its features and its targets. The members are trained side by side."""
    torch.manual_seed(0)
    both = np.concatenate([news[0], written[0]])
    mean, spread = both.mean(axis=0), np.maximum(both.std(axis=0), 0.1)
    features, targets = (
        torch.tensor((both - mean) / spread),
        torch.tensor(np.concatenate([news[1], written[1]])),
    )
    members, width, hidden = settings.members, both.shape[1], settings.hidden
    first, second = torch.randn(members, width, hidden) / width**0.5, torch.randn(members, hidden, 1) / 10
    first_bias, linear, bias = (
        torch.zeros(members, 1, hidden),
        torch.zeros(members, width, 1),
        torch.zeros(members, 1, 1),
    )
    parameters = [each.requires_grad_() for each in (first, first_bias, second, linear, bias)]
    optimizer = torch.optim.AdamW(parameters, weight_decay=settings.decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, settings.rate, total_steps=settings.steps)
    own = round(settings.batch * settings.written)
    for _ in range(settings.steps):
        drawn = torch.hstack(
            [
                torch.randint(len(news[0]), (members, settings.batch - own)),
                torch.randint(len(news[0]), len(both), (members, own)),
            ]
        )
        batch = features[drawn]
        units = torch.nn.functional.dropout(torch.relu(batch @ first + first_bias), 0.2)
        logits = (units @ second + batch @ linear + bias)[..., 0]
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[drawn]).backward()
        optimizer.step()
        schedule.step()
    # The members become one wider layer, and the scaling of the features goes into its weights.
    weights = np.hstack(list(first.detach().numpy())) / spread[:, None]
    direct = linear.detach().numpy().mean(axis=0)[:, 0] / spread
    return PairModel(
        hidden=weights,
        hidden_bias=first_bias.detach().numpy().ravel() - mean @ weights,
        output=second.detach().numpy().ravel() / members,
        linear=direct,
        bias=np.array(bias.detach().numpy().mean() - mean @ direct),
        threshold=np.array(0.5),
    )


def f1_by_threshold(model: PairModel, sets: Sequence[Sequence[Report]], results: Results) -> np.ndarray:
    counts = np.zeros((len(_THRESHOLDS), 3))
    for reports in sets:
        collection = Collection((each.name, results(each)) for each in reports)
        links = list(scored(collection.pairs(), model))
        for at, threshold in enumerate(_THRESHOLDS):
            counts[at] += across(
                reports, found(reports, collection.chronology(collection.clusters(links, threshold)))
            )
    return np.array([f1(each) for each in counts])


def train(
    work: Annotated[Path, typer.Argument(help="Where results are kept. Empty it when the model changes.")],
    data: Path | None = None,
    model: str = "small",
    output: Path = SHIPPED_FILE,
) -> None:
    """Train on ECB+ and the written sets, and choose the threshold by the mean F1 on their dev splits."""
    folder, results = data_folder(data), Results(model, work)
    news = news_examples(ecbplus.read_topics(folder, "train"), results)
    written = written_examples(read_written("train"), results)
    first, second = ([np.concatenate(part) for part in zip(*each, strict=True)] for each in (news, written))
    fitted = fit(first, second, Settings())
    topics = list(ecbplus.read_topics(folder, "dev").values())
    tuning = {
        "ECB+, one story": [story for topic in topics for story in by_story(topic)],
        "ECB+, two stories": topics,
        "written": list(read_written("dev").values()),
    }
    scores = {name: f1_by_threshold(fitted, sets, results) for name, sets in tuning.items()}
    best = int(np.mean(list(scores.values()), axis=0).argmax())
    replace(fitted, threshold=np.array(_THRESHOLDS[best])).save(output)
    print(f"Threshold {_THRESHOLDS[best]}. Pair F1 on dev at {_THRESHOLDS}:")
    for name, own in scores.items():
        print(f"  {name}: {own.round(1).tolist()}")


if __name__ == "__main__":
    typer.run(train)
