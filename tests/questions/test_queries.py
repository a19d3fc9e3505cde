import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.questions.queries import LIGHT, read_query
from whenabouts.text.roots import root

PAST = ("finished", "ongoing")


@pytest.mark.parametrize(
    ("question", "relation", "names", "statuses"),
    [
        ("What happened before the crash?", "before", ["crash"], PAST),
        ("what will happen after they vote", "after", ["vote"], ("future",)),
        ("After the vote, what didn’t happen?", "after", ["vote"], ()),
        ("What might happen after the vote?", "after", ["vote"], ()),
        ("What happened as soon as, or before, it rained?", "before", ["rained"], PAST),
        ("What did Ann do before the vote?", "before", ["Ann", "vote"], ()),
        ("What was happening while Ann slept?", "during", ["Ann", "sleep"], ()),
        ("What happened at the same time as the vote?", "during", ["vote"], ()),
        ("What happened in 1973?", "during", ["1973"], ()),
        ("What happened in the past?", None, [], ()),
        ("What event has begun but has not finished?", None, [], ()),
        ("What has already begun before now?", None, [], ()),
    ],
)
def test_a_question_about_events_is_taken_apart(question, relation, names, statuses):
    query = read_query(question)
    assert (query.kind, query.relation, query.statuses) == ("events", relation, statuses)
    assert query.names == {root(name): 1 for name in names}


def test_start_points_do_not_settle_a_question_about_an_end():
    query = read_query("What happened before the war ended?")
    assert (query.names, query.statuses) == ({"war": 1, "end": LIGHT}, ())


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("When did the plant close?", "date"),
        ("On what day was it shut?", "date"),
        ("When the plant closed, what happened?", "events"),
        ("How long did it last?", "length"),
        ("Who left after the fire?", "other"),
        ("Did it rain before the fire?", "other"),
        ("What caused the fire?", "other"),
        ("What price was paid after the sale?", "other"),
        ("?", "other"),
    ],
)
def test_what_is_asked_for(question, kind):
    assert read_query(question).kind == kind


@pytest.mark.parametrize(
    "forms", [("explosion", "exploded"), ("took", "taking"), ("Sold", "sale"), ("death", "dies")]
)
def test_forms_of_a_word_share_a_root(forms):
    assert root(forms[0]) == root(forms[1])


@given(
    st.lists(
        st.sampled_from(["what", "before", "when", "now", "İ", "7", "’t", "ended", ","]) | st.text(max_size=4)
    )
)
def test_any_wording_is_read(words):
    query = read_query(" ".join(words))
    assert query.kind == "events" or query.relation is None
    assert set(query.names.values()) <= {1, LIGHT}
