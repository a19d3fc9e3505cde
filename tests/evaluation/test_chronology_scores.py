from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.chronology_scores import MEASURES, Scored, count, rows_of_labels

A, B, C, D, E, F = ((at, at + 1) for at in range(0, 12, 2))
GOLD = Labelled.model_validate(
    {
        "id": "letters",
        "text": "a b c d e f",
        "rows": [
            {"mentions": [A, B], "date": "2019-06", "basis": "stated"},
            {"mentions": [C], "date": "2020-01-05", "basis": "context"},
            {"mentions": [D]},
            {"mentions": [E], "date": "2021"},
            {"mentions": [F], "key": False},
        ],
        "order": [[1, 2]],
    }
)


def counted(rows):
    return {name: counts.tolist() for name, counts in count(GOLD, rows).items()}


def test_the_labels_score_full_marks_against_themselves():
    counts = count(GOLD, rows_of_labels(GOLD))
    assert [MEASURES[name](counts[name]) for name in ("row F1", "dates right", "order", "merge F1")] == [
        100
    ] * 4


def test_each_kind_of_fault_is_counted_once():
    counts = counted(
        [
            Scored([A], "2019-06-14"),  # Finer than the gold, which is right.
            Scored([B], "2019-06-14"),  # The same event again: a needless row.
            Scored([D], "2018"),
            Scored([C], "2020"),  # Coarse, and out of order with D.
            Scored([E], "2022", key=False),
            Scored([F], None),
        ]
    )
    assert counts["row F1"] == [2, 5, 4]
    assert counts["recall of key rows"] == [3, 4]
    assert [counts[f"dates {kind}"] for kind in ("right", "coarse", "wrong")] == [[1, 3]] * 3
    assert counts["dated where the labels have no date"] == [1, 1]
    assert counts["order"] == [4, 5]
    assert counts["merge F1"] == [0, 0, 1]


def test_one_row_for_everything_matches_one_event():
    counts = counted([Scored([A, B, C, D, E], "2019-06")])
    assert counts["recall of key rows"] == [1, 4]
    assert counts["merge F1"] == [1, 10, 1]
