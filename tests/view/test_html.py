import json
import re
from dataclasses import replace
from html.parser import HTMLParser

from whenabouts.results.doc import Doc, Notice
from whenabouts.view.html import render_html, render_page


class _Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def _data(html):
    return json.loads(re.search(r'class="wa-data">(.*?)</script>', html, re.S)[1])


def test_the_text_is_shown_whole_however_marks_overlap(plant):
    wide = replace(plant.events[0], end=25, text=plant.text[10:25])
    for doc in (plant, replace(plant, events=(wide, *plant.events[1:]))):
        assert doc.text in _Parsed(render_html(doc)).text


def test_a_notebook_gets_no_ids_and_no_styles_for_its_own_elements(plant):
    html = plant._repr_html_()
    tags = _Parsed(html).tags
    assert not [tag for tag, attributes in tags if {"id", "src", "href"} & set(attributes)]
    assert not {tag for tag, _ in tags} & {"html", "body", "link", "meta"}
    css = re.sub(r"/\*.*?\*/", "", re.search(r"<style>(.*?)</style>", html, re.S)[1], flags=re.S)
    for selectors in re.findall(r"(?:^|(?<=[{}]))\s*([^@{}\s][^{}]*)\{", css):
        assert all(".wa" in selector for selector in re.sub(r"\(.*?\)", "", selectors).split(","))


def test_users_text_stays_text(build):
    odd = "</script><i a=\"'>{{7}}<!--"
    doc = build(f"[{odd} *broke{odd}*] in 1988.")
    doc = replace(doc, warnings=(Notice(kind="x", message=odd),))
    html = render_page(doc, title=odd)
    parsed = _Parsed(html)
    assert [tag for tag, _ in parsed.tags if tag in ("i", "script")] == ["script", "script"]
    assert doc.text in parsed.text
    assert _data(html)["events"][0]["phrase"] == [f"{odd} ", f"broke{odd}", ""]


def test_an_events_evidence(plant):
    burst = _data(render_html(plant))["events"][1]
    assert burst["facts"] == [["Starts", "by 9 Feb 2024", "inferred"], ["Lasts", "seconds", "typical"]]
    assert (burst["times"], burst["via"], burst["related"]) == ([0], [0], [["Before", [[0, 0.97]]]])
    assert [chart[:2] for chart in burst["charts"][:3]] == [
        ["status", "finished"],
        ["duration", "second"],
        ["weekday", "thursday"],
    ]


def test_no_events_and_no_typical_fields(build):
    assert "No events found." in render_page(Doc(text=""))
    assert len(_data(render_html(build("[She *left*].")))["events"][0]["charts"]) == 1
