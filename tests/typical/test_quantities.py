import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.typical.quantities import FEATURES, features_of, in_natural_units


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("90 minutes", "1.5 hours"),
        ("it took two weeks", "14 days"),
        ("twice a day", "every 12 hours"),
        ("yearly", "once a year"),
        ("12:00 PM", "at noon"),
        ("twice", "2 times"),
    ],
)
def test_the_same_quantity_has_the_same_features(one, other):
    assert features_of(one, FEATURES).any()
    assert features_of(one, FEATURES) == pytest.approx(features_of(other, FEATURES), abs=1e-4)


@pytest.mark.parametrize(
    ("answer", "near", "far"),
    [
        ("an hour", "2 hours", "2 weeks"),
        ("11 p.m.", "1:00 AM", "1:00 PM"),
        ("5 times", "10 times", "900 times"),
    ],
)
def test_nearer_quantities_have_nearer_features(answer, near, far):
    own, *others = (features_of(each, FEATURES) for each in (answer, near, far))
    assert np.linalg.norm(own - others[0]) < np.linalg.norm(own - others[1])


def test_a_tower_of_the_first_release_gets_the_features_that_it_was_trained_with():
    names = ("length", "period", "hour", "day", "size")
    assert features_of("90 minutes", names).tolist() == [1, 0, 1, 0, -0.5]
    assert features_of("every morning", names).tolist() == [0, 1, 0, 1, -0.25]


@given(
    st.lists(
        st.sampled_from(["0", "7", "1/0", "99999999999", "times", "every", "a", "days", "pm", "once", "é"])
    )
)
def test_any_answer_has_finite_features(words):
    assert np.isfinite(features_of(" ".join(words), FEATURES)).all()


@pytest.mark.parametrize(
    ("answer", "natural"),
    [
        ("90 minutes", "1.5 hours"),
        ("he slept for 0.6 days", "he slept for 14 hours"),
        ("every thirty months", "every 2.5 years"),
        ("12 months", "1 year"),
        ("3 decades", "30 years"),
        ("2,000,000 years ago", "20000 centuries ago"),
        ("two hours", "two hours"),
        ("a few days", "a few days"),
        ("0 days", "0 days"),
        ("0.5 seconds", "0.5 seconds"),
        ("60-90 minutes", "60-90 minutes"),
        ("at 9:00 AM", "at 9:00 AM"),
    ],
)
def test_a_length_is_put_in_its_natural_unit(answer, natural):
    assert in_natural_units(answer) == natural
