import json

import pytest

from whenabouts.errors import DataError
from whenabouts.mining import MinedTuple, read_tuples

GOOD = MinedTuple("He ran.", (3, 6), "duration", "hour", "He ran for hours.", "for hours", "stories", "s1")
PAIR = MinedTuple("Eat after running.", (0, 3), "hierarchy", "after", connective=(4, 9), other=(10, 17))


def test_round_trip(tmp_path):
    path = tmp_path / "tuples.jsonl"
    path.write_text(f"{json.dumps(GOOD.to_dict())}\n\n{json.dumps(PAIR.to_dict())}\n")
    assert list(read_tuples(path)) == [GOOD, PAIR]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not JSON"),
        ("[]", "JSON object"),
        ('{"format": 1}', '"sentence" is missing'),
        ({"format": 2}, "newer"),
        ({"format": None}, '"format" must be 1'),
        ({"event": [3, 60]}, '"event" must be'),
        ({"event": [3.0, 6]}, '"event" must be'),
        ({"dimension": "size"}, "Choose from: duration"),
        ({"value": "monday"}, "Choose from: second"),
        ({"sentence": 3}, "must be a string"),
        ({"colour": 3}, "Unknown key"),
        ({"other": [0, 2]}, "Only a hierarchy"),
        ({"dimension": "hierarchy", "value": "when"}, '"connective" must be'),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    path = tmp_path / "tuples.jsonl"
    line = line if isinstance(line, str) else json.dumps(GOOD.to_dict() | line)
    path.write_text(f"{json.dumps(GOOD.to_dict())}\n{line}\n")
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        list(read_tuples(path))
