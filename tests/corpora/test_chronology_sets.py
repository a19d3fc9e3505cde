import json
import random
import zipfile
from itertools import combinations
from types import SimpleNamespace

import pytest

from whenabouts.corpora import ecbplus, maccrobat, tdg, timebank_times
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


CASE = "A rash began. Two days later a biopsy showed no cancer. The lesion itched. Then no rash remained."


def brat():
    marked = [
        ("Sign_symptom", "rash"),
        ("Date", "Two days later"),
        ("Diagnostic_procedure", "biopsy"),
        ("Disease_disorder", "cancer"),
        ("Coreference", "lesion"),
        ("Sign_symptom", "rash"),
    ]
    lines, end = [], 0
    for number, (kind, word) in enumerate(marked, 1):
        end = CASE.index(word, end) + len(word)
        lines += [f"T{number}\t{kind} {end - len(word)} {end}\t{word}", f"E{number}\t{kind}:T{number} "]
    lines += ["R1\tBEFORE Arg1:E1 Arg2:E2\t", "R2\tAFTER Arg1:E6 Arg2:E3\t", "*\tOVERLAP E2 E3 E4 E5"]
    lines += ["R3\tIDENTICAL Arg1:E5 Arg2:E1\t", "R4\tIDENTICAL Arg1:E6 Arg2:E1\t"]
    return "\n".join([*lines, "A1\tPOLARITY E4 NEG", "A2\tPOLARITY E6 NEG", ""])


@pytest.mark.parametrize("zipped", [False, True])
def test_a_case_report_gives_order_through_groups_identity_and_negation(tmp_path, zipped):
    write(tmp_path, "maccrobat/1.txt", CASE)
    write(tmp_path, "maccrobat/1.ann", brat())
    if zipped:
        with zipfile.ZipFile(tmp_path / "maccrobat/maccrobat.zip", "w") as archive:
            for path in tmp_path.glob("maccrobat/1.*"):
                archive.write(path, path.name)
                path.unlink()
    [document] = [each for split in ("train", "dev", "test") for each in maccrobat.read(tmp_path, split)]
    assert words(document) == ["rash+lesion", "biopsy", "cancer", "rash"]
    assert [row.factuality for row in document.rows] == ["happened", "happened", "negated", "negated"]
    assert document.settled == {(0, 1), (0, 2), (0, 3), (1, 3), (2, 3)}
    assert document.covers == ("factuality", "coreference", "order")


def test_a_case_report_without_its_text_is_named(tmp_path):
    write(tmp_path, "maccrobat/1.ann", brat())
    with pytest.raises(DataError, match=r"1\.txt"):
        maccrobat.read(tmp_path, maccrobat.split_of("1"))


def test_half_a_download_of_the_case_reports_is_refused(tmp_path):
    write(tmp_path, "maccrobat/15939911.ann", brat())
    write(tmp_path, "maccrobat/15939911.txt", CASE)
    with pytest.raises(DataError, match="data download maccrobat"):
        maccrobat.read(tmp_path, "test")


def test_ecbplus_has_rows_on_the_listed_sentences_only(tmp_path):
    sentences = ["http : / / x", "Mill burns", "Smoke rose .", "The fire was put out .", "It smouldered ."]
    tokens = [(number, word) for number, sentence in enumerate(sentences) for word in sentence.split()]
    marked = {1: [6], 2: [8], 3: [11], 4: [13, 14]}
    xml = "".join(f'<token t_id="{at}" sentence="{n}">{word}</token>' for at, (n, word) in enumerate(tokens))
    xml += '<Markables><ACTION_OCCURRENCE m_id="9"/><LOC_FAC m_id="5"><token_anchor t_id="5"/></LOC_FAC>'
    for name, anchors in marked.items():
        inside = "".join(f'<token_anchor t_id="{at}"/>' for at in anchors)
        xml += f'<ACTION_OCCURRENCE m_id="{name}">{inside}</ACTION_OCCURRENCE>'
    xml += '</Markables><Relations><CROSS_DOC_COREF><source m_id="1"/><source m_id="2"/><source m_id="3"/>'
    xml += '<target m_id="9"/></CROSS_DOC_COREF></Relations>'
    write(tmp_path, "ecbplus/ECBplus_coreference_sentences.csv", "T,F,S\n2,1ecbplus,1\n2,1ecbplus,3\n")
    with zipfile.ZipFile(tmp_path / "ecbplus/ecbplus.zip", "w") as archive:
        archive.writestr("2/2_1ecbplus.xml", f"<Document>{xml}</Document>")
    [document] = ecbplus.read(tmp_path, "dev")
    assert document.text == "Mill burns\n\nSmoke rose. The fire was put out."
    assert (words(document), document.covers) == (["burns+fire", "put out"], ("coreference",))
    assert ecbplus.read(tmp_path, "train") == []


@pytest.fixture
def timebank(tmp_path, monkeypatch):
    """Five events, in a training document and in one of TimeBank-Dense's test documents."""
    text = "Ann built a dam . It never leaked , and it opens soon . She may retire . The work was hard ."
    events = {
        "built": ("after1996-12-31before1998-01-01", ""),
        "leaked": ("before1998-03-02", "-"),
        "opens": ("beginPoint=1998-03-05endPoint=after1998-03-05", ""),
        "retire": ("after1998-03-02", "m"),
        "work": ("n/a", ""),
    }
    places = {f"e{number}": text.split().index(word) for number, word in enumerate(events)}
    tagged = text
    for eid, word in zip(places, events, strict=True):
        tagged = tagged.replace(word, f'<EVENT eid="{eid}">{word}</EVENT>')
    values = ""
    for name in ("dam", "NYT19980402.0453"):
        tml = f'<TimeML><DCT><TIMEX3 value="1998-03-02"/></DCT><TEXT>{tagged}</TEXT></TimeML>'
        write(tmp_path, f"tempeval3/TimeBank/{name}.tml", tml)
        values += "".join(f"{name} 0 0 event e{n} 1 time {v}\n" for n, (v, _) in enumerate(events.values()))
    write(tmp_path, "eventtime/event-times_normalized.tab", values)
    write(tmp_path, "tddiscourse/TDDMan/TDDManTrain.tsv", "dam\te3\te2\ta\ndam\te4\te1\ti\ndam\te4\te77\tb\n")
    record = {
        "id": "dam",
        "event_refs": {eid: {"eid": eid, "start": place} for eid, place in places.items()},
        "event_coreference": {places["e4"]: [places["e0"]], places["e2"]: [places["e3"]]},
        "event_order": {
            place: {"span": [place, place], "factuality": mark}
            for place, (_, mark) in zip(places.values(), events.values(), strict=True)
        },
    }
    for name in ("tbd_tml_metadata", "tbd_a1", "tbd_a2"):
        write(tmp_path, f"narrativetime/{name}.jsonl", json.dumps(record))
    write(tmp_path, "matres/platinum.txt", "")
    monkeypatch.setattr("whenabouts.corpora.torque.read_dev", lambda data: [])
    return tmp_path


def test_timebank_joins_dates_order_coreference_and_factuality(timebank):
    document, sure = timebank_times.read(timebank, "train")
    assert words(document) == ["built+work", "leaked", "opens", "retire"]
    assert [(row.date, row.date_known) for row in document.rows] == [
        ("1997", True), (None, False), ("1998-03-05", True), (None, False)
    ]  # fmt: skip
    assert document.settled == {(0, 1), (0, 2), (0, 3), (2, 3)}
    assert sure.covers == ("factuality",)
    assert dict(zip(words(sure), (row.factuality for row in sure.rows), strict=True)) == {
        "built": "happened",
        "leaked": "negated",
        "opens": "planned",
    }
    assert timebank_times.read(timebank, "test") == []


def test_timebank_has_no_label_in_a_passage_that_torque_tests_on(timebank, monkeypatch):
    passage = SimpleNamespace(document="dam", text="It never leaked, and it opens soon.")
    monkeypatch.setattr("whenabouts.corpora.torque.read_dev", lambda data: [passage])
    assert list(map(words, timebank_times.read(timebank, "train"))) == [["built+work", "retire"], ["built"]]
