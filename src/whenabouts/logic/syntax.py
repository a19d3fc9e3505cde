"""The grammar of one line of a rule file, and its syntax errors."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from whenabouts import limits
from whenabouts.logic.signature import NAME

_GRAMMAR = rf"""
start: NAME [WEIGHT] ":" any "->" any conditions
?any: all ("|" all)*
?all: unit ("&" unit)*
?unit: atom | "!" unit -> negation | "(" any ")"
atom: NAME "(" (NAME ",")+ [COMPARISON] (NAME | VARIABLE) ")"
conditions: ("where" condition ("," condition)*)?
?condition: VARIABLE COMPARISON (NAME | VARIABLE) -> comparison
          | VARIABLE "in" (NAME | "{{" NAME ("," NAME)* "}}") -> membership

NAME: /{NAME}/
VARIABLE: /\$\w+/
WEIGHT: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
COMPARISON: /[<>]=?|!?=/
%ignore /\s+/
"""

_DESCRIPTIONS = {
    "NAME": "a name",
    "VARIABLE": "a $variable",
    "WEIGHT": "a weight of 0 or more",
    "COMPARISON": "a comparison (= != < <= > >=)",
    "$END": "the end of the line",
}


class LineError(Exception):
    """A fault at a column of the current line. The reader of the file adds its name and the line."""

    def __init__(self, where: Token | int, message: str) -> None:
        super().__init__(message)
        self.column = where if isinstance(where, int) else where.column


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _describe(terminal: str) -> str:
    return _DESCRIPTIONS.get(terminal) or repr(_parser().get_terminal(terminal).pattern.value)


def _check_size(tree: Tree[Token]) -> None:
    """Refuse what would exhaust the stack or the memory of later steps. This walk does not recurse."""
    count = 0
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if node.data != "atom":
            pending += [(child, depth + 1) for child in reversed(node.children) if isinstance(child, Tree)]
            continue
        count += 1
        name = node.children[0]
        assert isinstance(name, Token)
        if depth - 1 > limits.RULE_NESTING:
            raise LineError(
                name, f"The formula is nested more than {limits.RULE_NESTING} deep: split the rule."
            )
        if count > limits.RULE_ATOMS:
            raise LineError(
                name, f"A rule holds at most {limits.RULE_ATOMS} atoms: split it, or use a group."
            )


def parse_line(line: str) -> Tree[Token]:
    """The tree of a line without its comment: name, weight or None, body, head, conditions."""
    if len(line) > limits.RULE_CHARACTERS:
        raise LineError(
            limits.RULE_CHARACTERS + 1, f"A rule holds at most {limits.RULE_CHARACTERS} characters: split it."
        )
    try:
        tree = _parser().parse(line)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        if isinstance(error, UnexpectedCharacters):
            column, found = error.column, repr(error.char)
        elif error.token.type == "$END":
            column, found = len(line) + 1, "end of the line"
        else:
            column, found = error.column, repr(str(error.token))
        choices = ", ".join(sorted(map(_describe, error.interactive_parser.accepts())))
        raise LineError(column, f"Unexpected {found}. Expected one of: {choices}.") from None
    _check_size(tree)
    return tree
