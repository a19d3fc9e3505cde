import random

import pytest

from whenabouts.corpora import mctaco, tacolm
from whenabouts.errors import DataError


@pytest.mark.parametrize(
    ("pieces", "marked", "text", "word"),
    [
        ("i do n ##’ ##t think i ' ##ll sl ##eep .", 9, "I don’t think I'll sleep.", "sleep"),
        ("` ##` bush ' s plan failed , ' ##' he said .", 11, "“Bush's plan failed,” he said.", "said"),
        ('the " ##" 55th " ##" met _ i ##. ##e ##. once', 6, 'The "55th" met -- i.e. once', "met"),
        ("met 5 ##, ##00 ##0 men", 0, "Met 5,000 men", "Met"),
    ],
)
def test_pieces_become_natural_text(pieces, marked, text, word):
    found, span = tacolm.rejoin(pieces.split(), marked)
    assert (found, found[slice(*span)]) == (text, word)


def test_the_span_follows_its_word_through_any_punctuation():
    draw = random.Random(0)
    around = [
        "` ##`",
        "' ##'",
        '" ##"',
        "“",
        "”",
        "‘",
        "`",
        ",",
        "(",
        ")",
        "-",
        "_",
        "i",
        "it ' ##s",
        "a ##b",
    ]
    for _ in range(500):
        before, after = (" ".join(draw.choices(around, k=draw.randrange(6))).split() for _ in range(2))
        text, span = tacolm.rejoin([*before, "sl", "##ept", *after], len(before))
        assert text[slice(*span)].lower() == "slept"


def write(data, name, text):
    (data / name).parent.mkdir(parents=True, exist_ok=True)
    (data / name).write_text(text)


def test_intrinsic_items_and_their_clozes(tmp_path):
    row = "[CLS] we [unused500] bat ##he . [SEP] [unused500] [unused503] [MASK] [SEP]\t9\t1\t10 11\t2\n"
    write(tmp_path, "tacolm/intrinsic/model.realnews.txt", row)
    write(
        tmp_path,
        "tacolm/intrinsic/bert.realnews.txt",
        "[CLS] we bat in the [MASK] ##he . [SEP]\t5\t1\t1\t2\n",
    )
    assert tacolm.read_intrinsic(tmp_path, "realnews") == [tacolm.Item("We bathe.", (3, 8), "time_of_day", 1)]
    (gap,) = tacolm.read_intrinsic(tmp_path, "realnews", cloze=True)
    assert (gap.sentence, gap.span) == ("We bathe in the [MASK].", (16, 22))


@pytest.mark.parametrize(
    "row", ["we ran\t1\tx\t0", "we ran\t2\tx\t0\t1", "we ran\t1\tx\t0\t7", "we\tone\tx\t0\t1"]
)
def test_a_bad_row_is_named(tmp_path, row):
    write(tmp_path, "tacolm/timebank/train.formatted.txt", f"we ran\t1\tx\t0\t1\n{row}\n")
    with pytest.raises(DataError, match="line 2"):
        tacolm.read_timebank(tmp_path, "train")


def test_mctaco_groups_by_sentence_and_question(tmp_path):
    rows = ['"A\tQ?\tx\tyes\tFrequency', "B\tQ?\tx\tno\tFrequency", '"A\tQ?\ty\tno\tFrequency']
    write(tmp_path, "mctaco/dev_3783.tsv", "\r\n".join(rows))
    candidates = mctaco.read_candidates(tmp_path, "dev")
    assert candidates[0] == mctaco.Candidate('"A', "Q?", "x", True, "Frequency")
    assert mctaco.questions(candidates) == [[0, 2], [1]]
    for text, message in (("A\tQ?\tx\tmaybe\tFrequency", "line 1"), ("", "empty")):
        write(tmp_path, "mctaco/dev_3783.tsv", text)
        with pytest.raises(DataError, match=message):
            mctaco.read_candidates(tmp_path, "dev")
