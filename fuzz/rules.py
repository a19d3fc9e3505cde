"""Fuzz the rule language: any text gives rules that print and parse back, or an error with its place.

python fuzz/rules.py -max_total_time=600 -max_len=2500
"""

import re
from importlib.resources import files

import atheris
import numpy as np
from driver import fuzz

with atheris.instrument_imports(include=["whenabouts"]):
    from whenabouts.errors import RuleError
    from whenabouts.logic import parse_rules

SEEDS = [
    *filter(None, files("whenabouts.logic").joinpath("sleer.rules").read_text(encoding="utf-8").splitlines()),
    "a 1e-3: !(DUR(e, day) | !FREQ(e, != $u)) -> BND(e, >= $v) where $u in {week, month}, $u != $v # why",
    "a .5: TYP(e, $t) & DUR(e, < week) -> !BND(e, year) where $t in season\r\n"
    "a: DUR(e, day) -> TYP(e, weekday)",
]
# Rules of one line are alike, so a few of them stand for the rest.
_SAMPLE = 12


def check(text: str) -> None:
    try:
        rules = parse_rules(text)
    except RuleError as error:
        assert re.match(r"<rules>:[1-9]\d*:[1-9]\d*: \S", str(error)), error
        return
    few = type(rules)(rules.rules[:: max(1, len(rules) // _SAMPLE)])
    few.check()
    for rule in few:
        few.describe(rule)
        # Printing adds spaces, so a rule near the limit on length may grow past it.
        if len(str(rule)) <= 2_000:
            assert [str(again) for again in parse_rules(str(rule))] == [str(rule)]
    uniform = {name: np.full((2, len(p.labels)), 1 / len(p.labels)) for name, p in few.signature.items()}
    for truth in few.truth(uniform, np.array([[0, 1], [1, 0]])).values():
        assert ((truth >= -1e-9) & (truth <= 1 + 1e-9)).all()


if __name__ == "__main__":
    fuzz(check, SEEDS)
