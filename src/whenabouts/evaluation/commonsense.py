"""The benchmarks of what is typical: SLEER's intrinsic evaluation (its Table 4), and all of UDS-T."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median_low

import numpy as np

from whenabouts.corpora import mctaco, tacolm, typical_events
from whenabouts.corpora.tacolm import Item
from whenabouts.corpora.udst import Predicate, read_judgements
from whenabouts.errors import DataError, InputError
from whenabouts.evaluation.commonsense_statements import frequency_statements
from whenabouts.evaluation.metrics import mean, percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.results.doc import Choice, Doc, Event
from whenabouts.scales import TYPICAL_FIELDS, TYPICAL_GROUPS, UNITS
from whenabouts.text.spans import Span
from whenabouts.typical.cloze import MaskedModel
from whenabouts.typical.commonsense import add_typical, by_predicate, decode, typical_logits

#: From gold labels, chosen labels and the number of labels.
Distance = Callable[[np.ndarray, np.ndarray, int], np.ndarray]

_SYSTEMS = ("SLEER", "TacoLM", "BERT")
#: Table 4 of Cai et al. (2022), in the order of `_SYSTEMS`.
_PUBLISHED: Mapping[tuple[str, str], tuple[float, float, float]] = {
    ("RealNews", "duration"): (0.75, 0.75, 1.33),
    ("RealNews", "frequency"): (1.03, 1.17, 1.68),
    ("RealNews", "time_of_day"): (1.61, 1.72, 1.75),
    ("RealNews", "weekday"): (1.08, 1.19, 1.53),
    ("RealNews", "month"): (3.17, 3.42, 3.78),
    ("RealNews", "season"): (0.88, 0.63, 0.87),
    ("UDS-T", "duration"): (1.55, 1.49, 1.77),
    ("MC-TACO", "frequency"): (1.06, 1.28, 1.10),
}
# Confidence runs from 0 to 4, and three people judged each pair of the dev split.
_CONFIDENT, _JUDGEMENTS = 3, 3


def rank_distance(gold: np.ndarray, chosen: np.ndarray, labels: int) -> np.ndarray:
    """How many places lie between two labels of a scale."""
    return np.abs(gold - chosen)


def circular_distance(gold: np.ndarray, chosen: np.ndarray, labels: int) -> np.ndarray:
    """The shorter way round a cycle."""
    return np.minimum(np.abs(gold - chosen), labels - np.abs(gold - chosen))


def one_way_distance(gold: np.ndarray, chosen: np.ndarray, labels: int) -> np.ndarray:
    """TacoLM's scorer: January is next to a gold December, but December is 11 from a gold January."""
    return np.minimum(np.abs(gold - chosen), labels - (gold - chosen))


def distance_score(
    measure: str,
    labels: Sequence[str],
    gold: np.ndarray,
    chosen: np.ndarray,
    units: np.ndarray,
    distance: Distance = rank_distance,
    published: str = "",
) -> Score:
    """The mean distance, beside the constant that does best on these very items.

    `units` numbers, from 0, the group that each item is resampled with.
    """

    def counts(answers: np.ndarray) -> np.ndarray:
        return _by_unit(units, distance(gold, answers, len(labels)))

    constants = [counts(np.full_like(gold, label)) for label in range(len(labels))]
    best = int(np.argmin([constant[:, 0].sum() for constant in constants]))
    baseline = f"always {labels[best]}", constants[best]
    return score(measure, mean, counts(chosen), baseline, published=published, digits=2)


def typical(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """The distance from the label that a result gives to the gold one. Lower is better."""
    sets = _model_labelled() if held_out else intrinsic_sets(data, gaps=False)
    return [row for each in sets for row in _rows(each, _shipped_labels(nlp, each.items), _SYSTEMS[:2])]


def cloze(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """The same items, put to the model's unadapted encoder as sentences with a gap."""
    if held_out:
        raise InputError(
            "This benchmark has test data only. To tune, run  whenabouts evaluate typical --held-out"
        )
    sets, model = intrinsic_sets(data, gaps=True), MaskedModel(nlp.runtime)
    return [row for each in sets for row in _rows(each, _filled(model, each.items), _SYSTEMS[2:])]


def udst(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Duration against every judgement of UDS-T's test split, and what decoding under the rules changes."""
    split = "dev" if held_out else "test"
    sentences: defaultdict[tuple[str, str], defaultdict[Span, list[Predicate]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for judgement in read_judgements(data, split):
        for predicate in (judgement.first, judgement.second):
            sentences[judgement.document, predicate.sentence][predicate.span].append(predicate)
    if not sentences:
        raise DataError(f"UDS-T has no judgements that align with the text of its {split} split.")
    logits = typical_logits(nlp.runtime, [(text, list(spans)) for (_, text), spans in sentences.items()])
    likeliest = {name: values.argmax(axis=1) for name, values in by_predicate(logits).items()}
    decoded = decode(logits, nlp.rules)

    events = [judged for spans in sentences.values() for judged in spans.values()]
    documents = _numbered([document for (document, _), spans in sentences.items() for _ in spans])
    owner = np.repeat(np.arange(len(events)), [len(judged) for judged in events])
    gold = np.array([UNITS.index(p.duration) for judged in events for p in judged])
    name = f"UDS-T {split} duration distance"
    scores = [
        distance_score(measure, UNITS, gold, labels["DUR"][owner], documents[owner])
        for measure, labels in ((name, decoded), (f"{name} before decoding", likeliest))
    ]
    if held_out and (agreed := _agreed(events)):
        gold, units = np.array(list(agreed.values())), _numbered(documents[list(agreed)].tolist())
        chosen = decoded["DUR"][list(agreed)]
        scores.append(distance_score(f"{name}, where people agree", UNITS, gold, chosen, units))
    for when, labels in (("before", likeliest), ("after", decoded)):
        broken = _by_unit(documents, nlp.rules.violations(labels))
        scores.append(score(f"% of events that break a one-step rule {when} decoding", percentage, broken))
    return scores


@dataclass(frozen=True)
class ItemSet:
    """Items of one source and one field, and the group that each is resampled with."""

    source: str
    items: Sequence[Item]
    units: np.ndarray
    note: str = ""


def _model_labelled() -> list[ItemSet]:
    """The held-out batches of the project's own events. An event with two labels in a field is two items."""
    events, sets = list(typical_events.read_events(typical_events.HELD_OUT)), []
    for field in ("duration", "frequency", *TYPICAL_GROUPS):
        labels = TYPICAL_FIELDS[field]
        items = [
            Item(event.text, event.span, field, labels.index(label))
            for event in events
            for label in event.values.get("typical_time" if field in TYPICAL_GROUPS else field, ())
            if label in labels
        ]
        sets.append(ItemSet("Model-labelled", items, _numbered([item.sentence for item in items])))
    return sets


def intrinsic_sets(data: Path, *, gaps: bool) -> list[ItemSet]:
    """The test sets of SLEER's Table 4. With `gaps`, their items are cloze sentences."""
    sets = []
    for source, name in (("RealNews", "realnews"), ("UDS-T", "udstmp")):
        items = tacolm.read_intrinsic(data, name, cloze=gaps)
        for field in TYPICAL_FIELDS:
            if alike := [item for item in items if item.field == field]:
                sets.append(ItemSet(source, alike, np.arange(len(alike))))
    statements = frequency_statements(mctaco.read_candidates(data, "test"))
    if items := [_with_gap(item) if gaps else item for each in statements.questions for item in each]:
        units = np.repeat(np.arange(len(statements.questions)), list(map(len, statements.questions)))
        sets.append(ItemSet("MC-TACO", items, units, f" (converted from {statements.answers:,} answers)"))
    return sets


def _with_gap(item: Item) -> Item:
    before = f"{item.sentence.removesuffix('.')} every "
    return replace(item, sentence=f"{before}_.", span=(len(before), len(before) + 1))


def _rows(each: ItemSet, chosen: np.ndarray, systems: Sequence[str]) -> list[Score]:
    field, gold = each.items[0].field, np.array([item.gold for item in each.items])
    figures = dict(zip(_SYSTEMS, _PUBLISHED.get((each.source, field), ()), strict=False))
    published = "; ".join(f"{figures[system]:.2f}, {system}" for system in systems if system in figures)
    name = f"{each.source} {field.replace('_', ' ')} distance{each.note}"
    ways: list[tuple[str, Distance, str]] = [(name, rank_distance, published)]
    if field in TYPICAL_GROUPS:
        ways = [
            (f"{name}, one-way wrap", one_way_distance, published),
            (f"{name}, circular", circular_distance, ""),
        ]
    return [
        distance_score(measure, TYPICAL_FIELDS[field], gold, chosen, each.units, distance, figure)
        for measure, distance, figure in ways
    ]


def _shipped_labels(nlp: Pipeline, items: Sequence[Item]) -> np.ndarray:
    """What a result says of each item's event, as an index. Each distinct item is read once."""
    distinct = list(dict.fromkeys((item.sentence, item.span) for item in items))
    text, sentences, events = "", [], []
    for number, (sentence, (start, end)) in enumerate(distinct):
        word = sentence[start:end]
        sentences.append((len(text), len(text) + len(sentence)))
        events.append(
            Event(
                id=f"e{number + 1}",
                start=len(text) + start,
                end=len(text) + end,
                text=word,
                phrase=word,
                sentence=number,
                probability=1.0,
                status=Choice("other", {}),
            )
        )
        text += f"{sentence}\n"
    doc = add_typical(
        nlp.runtime, nlp.rules, Doc(text=text, sentences=tuple(sentences), events=tuple(events))
    )
    found = dict(zip(distinct, doc.events, strict=True))
    return np.array(
        [TYPICAL_FIELDS[i.field].index(getattr(found[i.sentence, i.span], i.field).label) for i in items]
    )


def _filled(model: MaskedModel, items: Sequence[Item]) -> np.ndarray:
    """The likeliest label for each gap. A unit has the mass of its singular and its plural together."""
    field = items[0].field
    words = [word.capitalize() if field in ("weekday", "month") else word for word in TYPICAL_FIELDS[field]]
    if TYPICAL_FIELDS[field] == UNITS:
        words += ["centuries" if unit == "century" else f"{unit}s" for unit in UNITS]
    logits = model.logits([(item.sentence, item.span) for item in items], words)
    forms = logits.reshape(len(items), -1, len(TYPICAL_FIELDS[field]))
    return np.logaddexp.reduce(forms, axis=1).argmax(axis=1)


def _agreed(events: Sequence[Sequence[Predicate]]) -> dict[int, int]:
    """The median unit of each event whose judgements are confident, and all within one unit of it."""
    agreed = {}
    for index, judged in enumerate(events):
        units = [UNITS.index(p.duration) for p in judged]
        median, confidence = median_low(units), fmean(p.duration_confidence for p in judged)
        if (
            len(units) >= _JUDGEMENTS
            and confidence >= _CONFIDENT
            and all(abs(u - median) <= 1 for u in units)
        ):
            agreed[index] = median
    return agreed


def _numbered(names: Sequence[object]) -> np.ndarray:
    return np.unique(np.array(names), return_inverse=True)[1]


def _by_unit(units: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[units, 2]: the sum of each unit's values, and their number."""
    return np.stack([np.bincount(units, values), np.bincount(units)], axis=1)
