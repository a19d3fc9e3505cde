"""Soft logic over a classifier's probabilities: a rule language, a loss, and decoding that obeys the rules.

The method is SLEER's (Cai et al., AAAI 2022). Arrays may be NumPy's or torch's; torch is never imported here.
"""

from whenabouts.logic.crisp import Problem
from whenabouts.logic.formula import Rule
from whenabouts.logic.ruleset import Explanation, RuleSet, load_rules, parse_rules
from whenabouts.logic.signature import ANSWERS, ORDER, PREDICATE_OF, SIGNATURES, SLEER, Predicate, Signature
from whenabouts.logic.tnorms import TNORMS, TNorm

__all__ = [
    "ANSWERS",
    "ORDER",
    "PREDICATE_OF",
    "SIGNATURES",
    "SLEER",
    "TNORMS",
    "Explanation",
    "Predicate",
    "Problem",
    "Rule",
    "RuleSet",
    "Signature",
    "TNorm",
    "load_rules",
    "parse_rules",
]
