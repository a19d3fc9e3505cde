import pytest


@pytest.mark.parametrize(
    "text",
    [
        "It [rained] for {three days|P3D}.",
        "It [rained] for more than {three days|P3D} after the storm.",
        "For the past {three days|P3D} it has [rained].",
        "A {3-day|P3D} Baltic [cruise].",
        "The [talks] lasted about {three days|P3D}.",
        "It took them {three days|P3D} to [cross].",
        "They [walked] {three days|P3D}.",
        "After {three days|P3D} of heavy [fighting].",
        "A [strike] of {three days|P3D}.",
    ],
)
def test_a_length_is_kept(arranged, text):
    assert arranged(text).events[0].stated_duration == "P3D"


@pytest.mark.parametrize(
    "text",
    [
        "It will [open] within {three days|P3D}.",
        "It will [open] in {three days|P3D}.",
        "Within {three days|P3D} prices [fell].",
        "Within {three days|P3D} of [landing].",
        "He [died] {three days|P3D} after the crash.",
        "{Three days|P3D} later he [died].",
        "A {three-day|P3D}-old calf [died].",
        "It was [postponed] for {three days|P3D}.",
        "They [declared] {three days|P3D} of mourning.",
        "A {three-day|P3D} deadline [issued] in May.",
        "The goal for the {three-day|P3D} strike was to [win].",
        "He was [sentenced] to {three days|P3D}.",
    ],
)
def test_an_offset_is_not_a_length(arranged, text):
    assert arranged(text).events[0].stated_duration is None


def test_a_rate_is_kept_beside_a_length(arranged):
    event = arranged("She [runs|other] for {an hour|PT1H} {every day|SET P1D}.").events[0]
    assert (event.stated_duration, event.stated_frequency) == ("PT1H", "P1D")
