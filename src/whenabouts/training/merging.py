"""Training the pair model that merges documents: `python -m whenabouts.training.merging`."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from whenabouts.corpora import ecbplus
from whenabouts.corpora.document_sets import Report, Story, read_stories, read_written
from whenabouts.corpora.location import data_folder
from whenabouts.errors import MissingExtraError
from whenabouts.evaluation.merging import across, by_story, found
from whenabouts.evaluation.metrics import f1
from whenabouts.files import write_text
from whenabouts.loading import load
from whenabouts.results.doc import Doc
from whenabouts.timeline.chronology.plain import plain_rows
from whenabouts.timeline.collection.features import Pairs
from whenabouts.timeline.collection.merging import Collection, scored
from whenabouts.timeline.collection.model import SHIPPED_FILE, PairModel
from whenabouts.timex.prefixes import shifted

try:
    import torch
except ImportError as error:
    raise MissingExtraError("Training", "train") from error

_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
_ERRORS = ("P1D", "P1D", "P2D", "P3D", "P7D", "P10D", "P30D")
# A pair from unrelated articles is worth training on if a first model gives it this probability.
_HARD = 0.05

#: Features, and whether each pair is one event.
Examples = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Settings:
    hidden: int = 32
    #: Models from different seeds, whose logits are averaged.
    members: int = 4
    steps: int = 1200
    batch: int = 512
    rate: float = 0.01
    decay: float = 0.2
    #: What each source of examples weighs. The written sets are few, but have dates and many genres.
    shares: Mapping[str, float] = field(
        default_factory=lambda: {"ecbplus": 0.45, "written": 0.3, "stories": 0.1, "unrelated": 0.15}
    )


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


def examples(reports: Sequence[Report], docs: Sequence[Doc]) -> Examples:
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


def news_examples(topics: Mapping[str, list[Report]], results: Results) -> Iterator[Examples]:
    """Users' articles are whole, and some models give plain rows, so topics are shown that way too."""
    chance = random.Random(0)
    for reports in topics.values():
        docs, is_whole = list(map(results, reports)), chance.random() < 0.5
        for at, report in enumerate(reports):
            docs[at] = _plain(docs[at]) if chance.random() < 0.15 else docs[at]
            docs[at] = replace(docs[at], text=f"{report.text}\n\n{report.rest}") if is_whole else docs[at]
        yield examples(reports, docs)


def written_examples(
    sets: Mapping[str, list[Report]], results: Results, fillers: Sequence[str]
) -> Iterator[Examples]:
    """Real documents also tell of much else, so the sets are shown with unrelated `fillers` too."""
    chance = random.Random(0)
    for reports in sets.values():
        given, detected = ([results(each, given=choice) for each in reports] for choice in (True, False))
        yield examples(reports, given)
        yield examples(reports, detected)
        # Without their dates of writing, as files often are.
        yield examples(reports, [replace(_plain(doc), date=None) for doc in given])
        yield examples(reports, [_misdated(doc, chance) for doc in detected])
        for docs in (given, detected):
            yield examples(reports, [_padded(doc, fillers, chance) for doc in docs])


def story_examples(stories: Iterable[Story], results: Results) -> Iterator[Examples]:
    """Whole articles hold many events that are alike and yet not one, which the other sources lack."""
    for story in stories:
        collection = _detected(story.reports, results)
        places = _places(collection)
        for left, right, features in collection.pairs():
            sides = (sorted((places[a], places[b])) for a, b in zip(left, right, strict=True))
            keys = [(*first, *second) for first, second in sides]
            kept = [at for at, key in enumerate(keys) if key in story.pairs]
            yield features[kept], np.array([story.pairs[keys[at]] for at in kept], np.float32)


def unrelated_examples(stories: Sequence[Story], results: Results, model: PairModel) -> Iterator[Examples]:
    """Hard negatives: pairs from articles on different stories. Half of the articles are shown undated."""
    for turn, reports in enumerate(_unrelated(stories)):
        docs = [(each.name, results(each, given=False)) for each in reports]
        collection = Collection((name, replace(doc, date=None) if turn % 2 else doc) for name, doc in docs)
        for pairs in collection.pairs():
            if _are_across(collection, pairs):
                hard = pairs.features[model(pairs.features) >= _HARD]
                yield hard, np.zeros(len(hard), np.float32)


def _unrelated(stories: Sequence[Story]) -> Iterator[Sequence[Report]]:
    return zip(*(story.reports for story in stories), strict=True)


def _are_across(collection: Collection, pairs: Pairs) -> bool:
    return len({collection.units[at].mention.source for at in (*pairs.left[:1], *pairs.right[:1])}) > 1


def _detected(reports: Sequence[Report], results: Results) -> Collection:
    return Collection((each.name, results(each, given=False)) for each in reports)


def _places(collection: Collection) -> list[tuple[int, int]]:
    """Each mention as the labels of a story name it."""
    numbers = {source.id: at for at, source in enumerate(collection.sources)}
    return [(numbers[unit.mention.source], unit.mention.start) for unit in collection.units]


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


def _padded(doc: Doc, fillers: Sequence[str], chance: random.Random) -> Doc:
    filler = chance.choice(fillers)[: chance.randint(300, 2000)]
    return replace(doc, text=f"{doc.text}\n\n{filler}") if chance.random() < 0.7 else doc


def _plain(doc: Doc) -> Doc:
    return replace(doc, chronology=plain_rows(doc))


def joined(parts: Iterable[Examples]) -> Examples:
    features, targets = zip(*parts, strict=True)
    return np.concatenate(features), np.concatenate(targets)


def fit(sources: Mapping[str, Examples], settings: Settings) -> PairModel:
    """The members are trained side by side."""
    torch.manual_seed(0)
    both, labels = joined(sources.values())
    mean, spread = both.mean(axis=0), np.maximum(both.std(axis=0), 0.1)
    features, targets = torch.tensor((both - mean) / spread), torch.tensor(labels)
    edges = pairwise(accumulate((len(own) for own, _ in sources.values()), initial=0))
    draws = [
        (*own, round(settings.batch * settings.shares[name]))
        for name, own in zip(sources, edges, strict=True)
    ]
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
    for _ in range(settings.steps):
        drawn = torch.hstack([torch.randint(low, high, (members, count)) for low, high, count in draws])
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


def story_f1_by_threshold(model: PairModel, stories: Iterable[Story], results: Results) -> np.ndarray:
    """Over the labelled pairs alone."""
    counts = np.zeros((len(_THRESHOLDS), 3))
    for story in stories:
        collection = _detected(story.reports, results)
        links, places = list(scored(collection.pairs(), model)), _places(collection)
        for at, threshold in enumerate(_THRESHOLDS):
            rows = {places[each]: own[0] for own in collection.clusters(links, threshold) for each in own}
            for pair, is_same in story.pairs.items():
                is_merged = rows.get(pair[:2], -1) == rows.get(pair[2:], -2)
                counts[at] += is_same and is_merged, is_merged, is_same
    return np.array([f1(each) for each in counts])


def wrongly_shared(model: PairModel, stories: Sequence[Story], results: Results) -> float:
    """The percentage of rows that cite several articles, where no two are on one story."""
    shared = []
    for reports in _unrelated(stories):
        collection = _detected(reports, results)
        for own in collection.clusters(list(scored(collection.pairs(), model)), float(model.threshold)):
            shared.append(len({collection.units[at].mention.source for at in own}) > 1)
    return 100 * float(np.mean(shared))


def train(
    work: Annotated[Path, typer.Argument(help="Where results are kept. Empty it when the model changes.")],
    data: Path | None = None,
    model: str = "small",
    output: Path = SHIPPED_FILE,
    articles: Annotated[bool, typer.Option(help="Use the labelled articles, which need corpus/.")] = True,
) -> None:
    """Train the pair model, and choose the threshold by the mean F1 on the dev splits."""
    folder, results = data_folder(data), Results(model, work)
    stories, held_out = (read_stories(folder, split) if articles else [] for split in ("train", "dev"))
    news = ecbplus.read_topics(folder, "train")
    fillers = [each.rest for reports in news.values() for each in reports if len(each.rest) > 500]
    sources = {
        "ecbplus": joined(news_examples(news, results)),
        "written": joined(written_examples(read_written("train"), results, fillers)),
    }
    fitted = fit(sources, Settings())
    if articles:
        sources["stories"] = joined(story_examples(stories, results))
        sources["unrelated"] = joined(unrelated_examples(stories, results, fitted))
        fitted = fit(sources, Settings())
    topics = list(ecbplus.read_topics(folder, "dev").values())
    tuning = {
        "ECB+, one story": [story for topic in topics for story in by_story(topic)],
        "ECB+, two stories": topics,
        "written": list(read_written("dev").values()),
    }
    scores = {name: f1_by_threshold(fitted, sets, results) for name, sets in tuning.items()}
    if articles:
        scores["whole articles"] = story_f1_by_threshold(fitted, held_out, results)
    best = int(np.mean(list(scores.values()), axis=0).argmax())
    fitted = replace(fitted, threshold=np.array(_THRESHOLDS[best]))
    fitted.save(output)
    print(f"Threshold {_THRESHOLDS[best]}. Pair F1 on dev at {_THRESHOLDS}:")
    for name, own in scores.items():
        print(f"  {name}: {own.round(1).tolist()}")
    if articles:
        print(f"Rows that unrelated articles share: {wrongly_shared(fitted, held_out, results):.1f}%")


if __name__ == "__main__":
    typer.run(train)
