import numpy as np
import pytest

from whenabouts.encoder.tokens import Tokenizer
from whenabouts.logic import RuleSet, load_rules, parse_rules
from whenabouts.scales import DIMENSIONS, SEASON_OF, TYPICAL_GROUPS, TYPICAL_TIMES, UNITS
from whenabouts.typical.commonsense import UNARY, _fields, by_predicate, decode, without_times

RULES = load_rules()


def random_logits(events, seed=0):
    draw = np.random.default_rng(seed)
    return {head: 3 * draw.normal(size=(events, len(DIMENSIONS[head]))) for head in UNARY}


def test_decoded_labels_break_no_rule_and_give_the_median_duration():
    logits = random_logits(500)
    assert RULES.violations({name: p.argmax(axis=1) for name, p in by_predicate(logits).items()}).any()
    labels = decode(logits, RULES)
    assert not RULES.violations(labels).any()
    assert labels["DUR"].tolist() == (by_predicate(logits)["DUR"].cumsum(axis=1) < 0.5).sum(axis=1).tolist()


def circular_median(names, row, among=None):
    chances = dict(zip(TYPICAL_TIMES, np.exp(row), strict=True))

    def cost(name):
        steps = [(names.index(name) - at) % len(names) for at in range(len(names))]
        return sum(min(n, len(names) - n) * chances[other] for n, other in zip(steps, names, strict=True))

    return min(among or names, key=cost)


def test_the_typical_time_is_the_median_of_the_cycle_with_the_highest_peak():
    logits = random_logits(200)
    labels = decode(logits, RuleSet([]))["TYP"]
    for label, row in zip(labels, logits["typical_time"], strict=True):
        (names,) = (names for names in TYPICAL_GROUPS.values() if TYPICAL_TIMES[row.argmax()] in names)
        assert TYPICAL_TIMES[label] == circular_median(names, row)


def test_a_median_month_is_found_across_the_new_year():
    logits = random_logits(1)
    chances = {"november": 0.4, "january": 0.3, "february": 0.3}
    logits["typical_time"] = np.log([[chances.get(name, 1e-9) for name in TYPICAL_TIMES]])
    fields = _fields(logits, decode(logits, RuleSet([])))
    assert fields["month"][0].label == fields["typical_time"][0].label == "january"


def test_a_group_takes_the_one_typical_time_if_it_holds_it_and_else_its_own_median():
    logits = random_logits(len(TYPICAL_TIMES))
    fields = _fields(logits, decode(logits, RULES) | {"TYP": np.arange(len(TYPICAL_TIMES))})
    assert [choice.label for choice in fields["typical_time"]] == list(TYPICAL_TIMES)
    for event, (tied, row) in enumerate(zip(TYPICAL_TIMES, logits["typical_time"], strict=True)):
        wanted = {group: circular_median(names, row) for group, names in TYPICAL_GROUPS.items()}
        wanted |= {group: tied for group, names in TYPICAL_GROUPS.items() if tied in names}
        if tied in SEASON_OF:
            wanted["season"] = SEASON_OF[tied]
        else:
            months = [month for month, season in SEASON_OF.items() if season == wanted["season"]]
            wanted["month"] = circular_median(TYPICAL_GROUPS["month"], row, among=months)
        for group, label in wanted.items():
            assert fields[group][event].label == label
            assert sum(fields[group][event].probabilities.values()) == pytest.approx(1, abs=1e-3)


def test_the_month_lies_in_the_season():
    logits = random_logits(500)
    fields = _fields(logits, decode(logits, RULES))
    pairs = {(m.label, s.label) for m, s in zip(fields["month"], fields["season"], strict=True)}
    assert pairs == set(SEASON_OF.items())
    assert {month for month, season in pairs if season == "winter"} == {"december", "january", "february"}
    assert {month for month, season in pairs if season == "spring"} == {"march", "april", "may"}


@pytest.mark.parametrize("seed", range(5))
def test_an_event_is_no_longer_than_its_container(seed):
    inside = np.random.default_rng(seed).integers(30, size=(40, 2))
    labels = decode(random_logits(30, seed), RULES, inside.tolist())
    assert (labels["DUR"][inside[:, 0]] <= labels["DUR"][inside[:, 1]]).all()
    assert not RULES.violations(labels).any()


def test_a_duration_that_the_users_rules_forbid_is_never_given():
    rules = parse_rules("a 1: DUR(e, year) -> FREQ(e, day)\nb 1: DUR(e, year) -> FREQ(e, week)")
    assert UNITS.index("year") not in decode(random_logits(200), rules)["DUR"]


def test_what_a_sentence_states_never_reaches_the_tower(encoder):
    tokenizer = Tokenizer(encoder / "tokenizer.json", 256)

    def reading(sentence, *words):
        spans = [(sentence.index(word), sentence.index(word) + len(word)) for word in words]
        return [
            (ids.tolist(), rows.tolist(), held)
            for ids, rows, held in without_times(tokenizer, sentence, spans)
        ]

    assert reading("On Monday, Ann slept for six hours.", "slept") == reading("Ann slept.", "slept")
    get_up, took = reading("It took me an hour to get up.", "get", "took")
    assert [get_up] == reading("I get up.", "get")
    assert took[2] == [1]
