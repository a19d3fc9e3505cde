import random
from itertools import combinations

import pytest

from whenabouts.corpora import tdg
from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.chronology_sets import CHRONOLOGY_SETS
from whenabouts.corpora.credits import CREDITS
from whenabouts.corpora.precedence import order_of
from whenabouts.errors import DataError

GRAPH = """\
filename:<doc id="7" url="" title="Ferry"><paragraph:1_3>:SNT_LIST
March 9 , 2011
The town 's ferry -LRB- worth US$ 40 -RRB- sank on Monday .
Divers searched it .
<br> `` It will sail , '' Ann said today , and she bought it last week .
EDGE_LIST
0_0_3\tTimex\t-1_-1_-1\tDepend-on
1_11_11\tTimex\t0_0_3\tDepend-on
3_9_9\tTimex\t0_0_3\tDepend-on
3_15_16\tTimex\t0_0_3\tDepend-on
1_9_9\tEvent\t1_11_11\tincluded
2_1_1\tEvent\t0_0_3\tbefore
3_4_4\tEvent\t0_0_3\tafter
3_8_8\tEvent\t3_9_9\tincluded
3_13_13\tEvent\t3_15_16\tincluded
1_9_9\tEvent\t-1_-1_-1\tDepend-on
2_1_1\tEvent\t1_9_9\tafter
"""


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")


def words(document):
    return ["+".join(document.text[a:b] for a, b in row.mentions) for row in document.rows]


def settled(document):
    names = words(document)
    return {f"{names[a]} < {names[b]}" for a, b in document.settled}


def closed(rows, links):
    row = GoldRow(mentions=[(0, 1)])
    return Labelled(id="x", text="x", rows=[row] * rows, order=order_of(rows, links)).settled


def test_every_public_set_is_credited():
    assert CHRONOLOGY_SETS.keys() - {"chronologies"} <= CREDITS.keys()


def test_an_overlap_passes_order_on_in_one_direction_only():
    assert closed(3, [(0, "overlap", 1), (1, "before", 2)]) == {(0, 2), (1, 2)}
    assert closed(3, [(0, "before", 1), (1, "overlap", 2)]) == {(0, 1)}


def test_contradictions_and_ties_settle_nothing():
    assert closed(2, [(0, "before", 1), (0, "after", 1)]) == set()
    assert closed(3, [(0, "simultaneous", 1), (1, "before", 2)]) == {(0, 2), (1, 2)}


@pytest.mark.parametrize("seed", range(20))
def test_true_links_give_only_true_order(seed):
    draw = random.Random(seed)
    points = draw.sample(range(100), 16)
    spans = [sorted(points[at : at + 2]) for at in range(0, 16, 2)]
    links = []
    for a, b in draw.sample(list(combinations(range(8), 2)), 14):
        (start, end), (other_start, other_end) = spans[a], spans[b]
        inside = "included" if other_start < start and end < other_end else "overlap"
        links.append((a, "before" if end < other_start else "after" if other_end < start else inside, b))
    found = closed(6, links)
    assert all(spans[a][0] < spans[b][0] for a, b in found)
    assert found >= {(a, b) for a, relation, b in links if relation == "before" and b < 6}


def test_a_dependency_graph_gives_natural_text_dates_and_order(tmp_path):
    write(tmp_path, "tdg/dev.txt", GRAPH)
    [document] = tdg.read(tmp_path, "dev")
    assert document.text == (
        "The town's ferry (worth US$40) sank on Monday. Divers searched it.\n\n"
        '"It will sail," Ann said today, and she bought it last week.'
    )
    assert (document.date, document.split, document.covers) == ("2011-03-09", "dev", ("date", "order"))
    assert words(document) == ["sank", "searched", "sail", "said", "bought"]
    assert [row.date for row in document.rows] == ["2011-03-07", None, None, "2011-03-09", None]
    assert [row.date_known for row in document.rows] == [True, False, False, True, False]
    assert settled(document) == {"sank < searched", "sank < said", "sank < sail", "searched < sail"}


@pytest.mark.parametrize("text", ["", GRAPH.replace("EDGE_LIST", ""), GRAPH.replace("after", "later")])
def test_a_damaged_graph_file_is_named(tmp_path, text):
    write(tmp_path, "tdg/dev.txt", text)
    with pytest.raises(DataError, match=r"dev\.txt"):
        tdg.read(tmp_path, "dev")
