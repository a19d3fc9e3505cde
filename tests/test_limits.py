import pytest

import whenabouts
from whenabouts import limits
from whenabouts.errors import InputError, RuleError
from whenabouts.logic import parse_rules


@pytest.fixture(scope="module")
def nlp(toy_model, tiny_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        return whenabouts.load(toy_model)


def test_a_long_text_is_refused_and_a_megabyte_is_not(nlp):
    with pytest.raises(InputError, match="2,000,001 characters, and the limit is 2,000,000"):
        nlp("a" * (limits.TEXT_CHARACTERS + 1))
    assert len(nlp("Cy ran." + " " * 2**20 + "Bob left.").sentences) == 2


def test_events_are_limited_in_each_sentence(nlp):
    def spans(count):
        return [(4 * number, 4 * number + 3) for number in range(count)]

    assert len(nlp("ran " * 100, events=spans(100)).events) == 100
    with pytest.raises(InputError, match="offsets 0 to 403 has 101 events, and the limit is 100"):
        nlp("ran " * 101, events=spans(101))


def test_another_language_warns(nlp):
    assert [notice.kind for notice in nlp("Der Zug ist nicht gekommen.").warnings] == ["not_english"]
    assert nlp("Cy ran.").warnings == nlp("").warnings == ()


def test_dropped_fillings_count_towards_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "RULE_TRIALS", 200)
    line = "a: DUR(e, $u) -> FREQ(e, $v) where $u = $v\n"
    assert len(parse_rules(line * 2)) == 18
    with pytest.raises(RuleError, match=r"<rules>:3:1: .* more than 200 fillings"):
        parse_rules(line * 3)
