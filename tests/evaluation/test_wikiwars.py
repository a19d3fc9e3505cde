from types import SimpleNamespace

import pytest

from whenabouts.errors import DataError
from whenabouts.evaluation.wikiwars import wikiwars
from whenabouts.timex import find_times

ARTICLE = """<DOC><DATETIME><TIMEX2 val="2009-12-19T17:00:00">2009</TIMEX2></DATETIME><TEXT>
It began on <TIMEX2 val="1904-02-08">8 February 1904</TIMEX2> and ended in <TIMEX2 val="1904-05">May</TIMEX2>,
or in <TIMEX2 val="1903-06">June</TIMEX2>,
under the <TIMEX2 val="PAST_REF">former</TIMEX2> king.</TEXT></DOC>"""


def nlp(text, date):
    return SimpleNamespace(times=find_times(text, date)[0])


def test_scores_and_split(tmp_path):
    (tmp_path / "wikiwars").mkdir()
    (tmp_path / "wikiwars" / "03_AmCivWar.key.xml").write_text(ARTICLE)
    scores = wikiwars(nlp, tmp_path, held_out=False)
    assert [(round(score.value), score.items) for score in scores] == [(50, 4), (67, 3), (100, 1), (50, 2)]
    with pytest.raises(DataError, match="development"):
        wikiwars(nlp, tmp_path, held_out=True)
