import pytest

from whenabouts.timeline import arrange


@pytest.mark.parametrize(
    ("marked", "dated"),
    [
        ("It [shut] in {2015|2015}, when ice [tore] it and [sank] boats. It [opened].", "shut tore sank"),
        ("It [shut] in {2015|2015}, when ice [tore] a wall that was [built] there.", "shut tore"),
        ("When he [died] in {2015|2015}, she [sold] it, but [stayed].", "died sold"),
        ("In {last year|2015|e1}'s [trial], he [lied].", "trial lied"),
        ("He [died] in {2015|2015}, and she [sold] it.", "died"),
    ],
)
def test_a_clause_shares_the_date_of_its_occasion(arranged, marked, dated):
    doc = arranged(marked)
    assert " ".join(event.text for event in doc.events if event.when.earliest == "2015-01-01") == dated
    assert arrange(doc) == doc


@pytest.mark.parametrize(
    ("marked", "status"),
    [
        ("She has [run] the shop since {1998|1998}.", "ongoing"),
        ("They have been [digging] since {1998|1998}.", "ongoing"),
        ("She has [run] three races since {1998|1998}.", "finished"),
        ("She has [won] since {1998|1998}.", "finished"),
        ("She has not [run] since {1998|1998}.", "finished"),
        ("In {2018|2018}, while [preparing|ongoing], he fell.", "finished"),
        ("They were [searching|ongoing] on {Friday|2024-02-09}.", "ongoing"),
        ("It was [cracking|ongoing].", "ongoing"),
    ],
)
def test_a_status_follows_dates_and_tense_and_keeps_the_models_probabilities(arranged, marked, status):
    (event,) = arranged(marked, date="2024-02-12").events
    assert event.status.label == status
    assert event.status.probabilities == {"ongoing" if "|ongoing" in marked else "finished": 1.0}


@pytest.mark.parametrize(
    ("probability", "fields"), [(0.4, ("before", 0.6, "after")), (0.6, ("after", 0.6, None))]
)
def test_and_outranks_only_an_unsure_after(arranged, probability, fields):
    (relation,) = arranged("He was [born] there and [studied] law.", f"e1 after e2 {probability}").relations
    assert (relation.label, relation.probability, relation.overruled) == fields
