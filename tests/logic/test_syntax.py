"""Reading rule files: expansion, weights, limits and the place of each error."""

import contextlib
import random
from pathlib import Path

import pytest

from whenabouts.errors import InputError, RuleError
from whenabouts.logic import Predicate, load_rules, parse_rules

ATOM = "DUR(e, day)"


def lines(text):
    return [str(rule).partition(": ")[2] for rule in parse_rules(text)]


def test_not_binds_before_and_before_or():
    assert lines("r: !DUR(e, day) & BND(e, day) | FREQ(e, day) -> !(TYP(e, june) | TYP(e, != season))") == [
        "(!DUR(e, day) & BND(e, day)) | FREQ(e, day) -> !(TYP(e, june) | TYP(e, != season))"
    ]


@pytest.mark.parametrize(
    ("where", "labels"),
    [
        ("$u >= decade", ["decade", "century"]),
        ("$u > second, $u < day", ["minute", "hour"]),
        ("$u in {year, day}", ["day", "year"]),
        ("$u <= minute, $u != second", ["minute"]),
    ],
)
def test_where_restricts_a_variable(where, labels):
    assert lines(f"r: DUR(e, $u) -> BND(e, $u) where {where}") == [
        f"DUR(e, {u}) -> BND(e, {u})" for u in labels
    ]


def test_where_takes_a_group_and_a_second_variable():
    rules = parse_rules("r: TYP(e, $t) -> DUR(e, day) where $t in season")
    assert [rule.body.label for rule in rules] == ["spring", "summer", "autumn", "winter"]
    rules = parse_rules("r: DUR(e, $u) -> !BND(e, $v) where $v < $u, $u <= hour")
    found = [tuple(atom.label for atom in rule.atoms) for rule in rules]
    assert found == [("minute", "second"), ("hour", "second"), ("hour", "minute")]


@pytest.mark.parametrize("head", ["DUR(e, <= $u)", "DUR(e, > $u)"])
def test_an_expansion_that_runs_off_the_scale_is_dropped(head):
    rules = parse_rules(f"r: BND(e, $u) -> {head}")
    assert (len(rules), rules.rules[-1].body.label, rules.check()) == (8, "decade", [])


def test_an_end_label_that_leaves_something_to_say_is_kept():
    assert len(parse_rules("r: BND(e, $u) -> DUR(e, > $u) | FREQ(e, day)")) == 9


def test_a_family_shares_its_weight():
    rule = "DUR(e, day) -> BND(e, day)"
    rules = parse_rules(f"\ufeff# note\r\n\r\na: {rule}\r\na .5: {rule}  # note\nb: {rule}")
    assert [(r.family, r.weight, r.line) for r in rules] == [("a", 0.5, 3), ("a", 0.5, 4), ("b", 1.0, 5)]


@pytest.mark.parametrize(
    ("before", "rest", "message"),
    [
        ("r: DUR(e, ", f"hours) -> {ATOM}", "Unknown label 'hours'. Choose from: second, minute, hour"),
        ("r: TYP(e, ", f"lunch) -> {ATOM}", "winter, time_of_day, weekday, month, season."),
        ("  r: ", f"LEN(e, day) -> {ATOM}", "Choose from: DUR, FREQ, BND, TYP, HRCHY."),
        (f"r: {ATOM} ", f"=> {ATOM}", "Expected one of: '&', '->', '|'."),
        (f"r: {ATOM} ->", "", "Unexpected end of the line"),
        ("r ", f"-1: {ATOM} -> {ATOM}", "a weight of 0 or more"),
        ("r ", f"1e999: {ATOM} -> {ATOM}", "finite"),
        ("first ", f"2: {ATOM} -> {ATOM}", "already has the weight 1.0"),
        ("r: ", f"\x1b[2J -> {ATOM}", r"'\x1b'"),
        ("r: ", f"HRCHY(e, when) -> {ATOM}", "takes two events"),
        ("r: TYP(e, < ", f"june) -> {ATOM}", "no order"),
        (f"r: {ATOM} -> DUR(", "other, day)", "Unknown event 'other'"),
        ("r: HRCHY(e, ", f"e, when) -> {ATOM}", "two different events"),
        ("r: HRCHY(a, b, before) -> HRCHY(b, ", "b, after)", "two different events"),
        ("r: HRCHY(a, b, before) -> HRCHY(c, ", "d, after)", "three events at most"),
        ("r: HRCHY(a, b, before) -> DUR(", "c, day)", "Unknown event 'c'"),
        ("r: DUR(e, $u) -> TYP(e, ", "$u)", "already ranges"),
        (f"r: {ATOM} -> {ATOM} where ", "$u > day", "occurs in no atom"),
        ("r: DUR(e, $u) -> BND(e, $u) where $u in {day, ", "june}", "Unknown label 'june'"),
        ("r: DUR(e, $u) -> TYP(e, $t) where $u = ", "$t", "different labels"),
        ("", "r: DUR(e, $u) -> BND(e, $u) where $u > century", "No label meets"),
        ("", "r: TYP(e, $a) & TYP(e, $b) -> TYP(e, $c)", "29,791 expansions"),
        ("r: " + "!" * 1500, f"{ATOM} -> {ATOM}", "nested more than 16"),
        ("r: " + f"{ATOM} | " * 32, f"{ATOM} -> {ATOM}", "at most 32 atoms"),
        ("r: " + "(" * 1997, "(" * 9000, "at most 2000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_gives_line_column_and_cause(before, rest, message):
    with pytest.raises(RuleError) as raised:
        parse_rules(f"first 1: {ATOM} -> BND(e, day)\n{before}{rest}", source="my.rules")
    assert str(raised.value).startswith(f"my.rules:2:{len(before) + 1}: ")
    assert message in str(raised.value)


def test_a_damaged_rule_parses_or_raises_a_rule_error():
    rng = random.Random(0)
    tokens = (
        "r .5 : HRCHY ( a , b , when ) & ! DUR ( b , $u ) -> DUR ( a , <= $u ) where $u in { day , week }"
    )
    for _ in range(600):
        damaged = tokens.split()
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(damaged))] = rng.choice([*tokens.split(), "", "é", "\0", "$v", "TYP"])
        with contextlib.suppress(RuleError):
            parse_rules(" ".join(damaged)).check()


def test_printed_rules_parse_to_themselves():
    printed = [str(rule) for rule in load_rules()]
    assert [str(rule) for rule in parse_rules("\n".join(printed))] == printed


def test_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sleer").write_text(f"mine: {ATOM} -> BND(e, day)")
    assert list(load_rules("./sleer").families) == list(load_rules(Path("sleer")).families) == ["mine"]
    assert len(load_rules("sleer").families) == 10
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        Path("saved").write_bytes(f"# café\r\nmine:\xa0{ATOM} -> BND(e, day)\r\n".encode(encoding))
        assert load_rules("saved").rules[0].line == 2
    Path("pdf").write_bytes(b"%PDF-1.7")
    Path("huge").write_bytes(b"\n" * 1_000_001)
    faults = {"pdf": "pdf is a PDF", "huge": "too large", "gone": "No such file", ".": "directory"}
    for name, message in faults.items():
        with pytest.raises(RuleError, match=message):
            load_rules(name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "ab"}, "list of two or more"),
        ({"labels": ["a", "a"]}, "twice"),
        ({"labels": ["a", "b c"]}, "cannot name"),
        ({"arity": 3}, "1 or 2"),
        ({"groups": {"a": ["b"]}}, "twice"),
        ({"groups": {"g": ["z"]}}, "Unknown label 'z'"),
        ({"groups": {"g": []}}, "no labels"),
        ({"wording": {"==": "{0}"}}, "Unknown comparison"),
        ({"wording": {"=": "{1} is {label}"}}, "wording"),
    ],
)
def test_a_bad_predicate_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Predicate(**{"labels": ["a", "b"], **options})
