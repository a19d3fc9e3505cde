"""Every later release must open format-3/model: that of format-2, with a question tower on no trunk."""

from pathlib import Path

import whenabouts
from whenabouts.questions.joint import answer_jointly

HERE = Path(__file__).parent
TEXT = "Ann paid after Bob left."


def test_each_tower_reads_through_its_own_trunk():
    nlp = whenabouts.load(HERE / "format-3/model")
    assert nlp(TEXT) == whenabouts.load(HERE / "format-2/model")(TEXT)
    (answer,) = answer_jointly(nlp.runtime, TEXT, ["What has already finished?"])
    assert [TEXT[start:end] for start, end in answer] == ["paid", "left"]
