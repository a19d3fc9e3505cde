import json
import re
from dataclasses import replace
from html.parser import HTMLParser

from whenabouts.results.doc import Answer, Doc, Match, Notice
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
    assert _data(html)["sources"][0]["text"] == doc.text
    assert doc.chronology[0].title in parsed.text


def test_without_scripts_the_page_still_lists_the_chosen_rows(ward):
    assert [render_page(ward, **rows).count("<tr>") for rows in ({}, {"all": True}, {"top": 2})] == [7, 9, 2]
    assert "<td>No events found." in render_page(Doc(text=""))


def test_offsets_are_those_of_javascript_and_answers_have_their_places(build):
    doc = build("😀😀 [She *left*||day].")
    match = Match(event="e1", start=7, end=11, text="left", probability=0.9)
    answers = (
        Answer(question="Who?", events=("e1",), matches=(match,)),
        Answer(question="Why?", warning="No."),
    )
    data = _data(render_html(replace(doc, answers=answers)))
    place = {"source": "s1", "start": 9, "end": 13}
    assert data["rows"][0]["mentions"][0].items() >= place.items()
    assert "typically lasts days" in data["rows"][0]["typical"]
    assert data["answers"][0]["quotes"] == [[["😀😀 She ", None], ["left", place], [".", None]]]
    assert (data["answers"][1]["text"], data["answers"][1]["refused"]) == ("No.", True)
