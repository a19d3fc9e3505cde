"""A labeller's sheet, as the guideline describes it, to stand-off labels."""

import re
from collections.abc import Sequence
from typing import Any

Span = tuple[int, int]

_DATE = r"\d{4}(?:-\d\d(?:-\d\d(?:T\d\d:\d\d)?)?)?"
_DURATION = r"P(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+W)?(?:\d+D)?(?:T(?:\d+H)?(?:\d+M)?(?:\d+S)?)?"
_BASES = {"s": "stated", "c": "context", "o": "computed"}
_MARKS = ("claimed", "planned", "negated", "hypothetical")
_ARGUMENT = re.compile(r"\{([^{}=]+)=(\d+)\}")
#: For each operation, the kind of its answer and the number of events that it names.
OPERATIONS = {
    **dict.fromkeys(("when", "when_end"), ("date", 1)),
    **dict.fromkeys(("is_before", "is_after"), ("yesno", 2)),
    **dict.fromkeys(("did", "did_in"), ("yesno", 1)),
    **dict.fromkeys(("lasted", "age", "typical"), ("length", 1)),
    "gap": ("length", 2),
    **dict.fromkeys(("which_first", "which_last", "between"), ("events", 2)),
    **dict.fromkeys(("next", "previous", "before", "after", "during"), ("events", 1)),
    **dict.fromkeys(("first", "last", "window", "actor", "other"), ("events", 0)),
}


def read_sheet(lines: Sequence[str], text: str, sentences: Sequence[Span]) -> dict[str, Any]:
    """The rows, order and questions of one document. Raises ValueError, naming every faulty line."""
    numbers = [line.split("|")[0].strip() for line in lines if line[0].isdigit()]
    index = {number: place for place, number in enumerate(numbers)}
    labels: dict[str, Any] = {"rows": [], "order": [], "questions": []}
    faults = ["two rows share a number"] if len(index) < len(numbers) else []
    for line in lines:
        fields = [field.strip() for field in line.split(" | ")]
        try:
            if line[0].isdigit():
                labels["rows"].append(_row(fields, text, sentences, index))
            elif line.split()[0] == "order":
                chains = [re.findall(r"\d+", chain) for chain in line.split(";")]
                if "=" in line or "," in line:
                    raise ValueError("chains take only <, and are parted by ;")
                labels["order"] += [[index[number] for number in chain] for chain in chains if chain[1:]]
            else:
                labels["questions"].append(_question(fields, index))
        except KeyError as error:
            faults.append(f"{line}\n      there is no {error}")
        except (ValueError, IndexError) as error:
            faults.append(f"{line}\n      {error}")
    mentions = [tuple(span) for row in labels["rows"] for span in row["mentions"]]
    faults += [f"{text[a:b]!r} is a mention twice" for a, b in set(mentions) if mentions.count((a, b)) > 1]
    if faults:
        raise ValueError("\n   ".join(faults))
    return labels


def _row(fields: list[str], text: str, sentences: Sequence[Span], index: dict[str, int]) -> dict[str, Any]:
    number, quoted = fields[1].split(maxsplit=1)
    title, trigger, actor = _title(quoted, text, sentences[int(number) - 1])
    others = [_word(mention, text, sentences) for mention in fields[2].split() if mention != "-"]
    dated = re.fullmatch(rf"({_DATE}) ([sco])|-(?: [sco])?", fields[3])
    if not dated:
        raise ValueError("the date must be an ISO prefix and s, c or o; or -")
    row = {"mentions": [trigger, *others], "title": title, "actor": actor, "date": dated[1]}
    row |= {"basis": _BASES.get(dated[2]), "factuality": "happened", "key": True}
    for mark in " ".join(fields[4:]).split():
        if mark in _MARKS:
            row["factuality"] = mark
        elif mark == "minor":
            row["key"] = False
        elif re.fullmatch(f"until{_DATE}", mark):
            row["end"] = mark.removeprefix("until")
        elif offset := re.fullmatch(rf"from(\d+)([+-]{_DURATION})", mark):
            row["offset"] = {"from": index[offset[1]], "value": offset[2].lstrip("+")}
        elif mark != "-":
            raise ValueError(f"{mark} is no mark")
    return row


def _title(quoted: str, text: str, sentence: Span) -> tuple[list[Span], Span, Span | None]:
    """Only letters and digits are compared, so that quotes, markup and wraps need not be copied."""
    places = [at for at in range(*sentence) if text[at].isalnum()]
    letters = "".join(text[at].lower()[0] for at in places)
    stretches = ["".join(c.lower()[0] for c in part if c.isalnum()) for part in quoted.split("...")]
    if quoted.count("^") != 1:
        raise ValueError("mark exactly one word with ^")
    found, limit = [], len(letters)
    # From the right end of the first fit, so that a subject is the one nearest to its verb.
    first_fit = re.search(".*?".join(map(re.escape, stretches)), letters)
    if not first_fit:
        raise ValueError(f"these are not the sentence's words, in order: {text[slice(*sentence)][:300]!r}")
    limit = first_fit.end()
    for stretch in reversed(stretches):
        starts = [at for at in range(limit - len(stretch) + 1) if letters.startswith(stretch, at)]
        whole = [at for at in starts if stretch and not text[places[at] - 1 : places[at]].isalnum()]
        limit = (whole or starts)[-1]
        found.insert(0, places[limit : limit + len(stretch)])
    flat = [at for stretch in found for at in stretch]

    def before(mark: str) -> int:
        return sum(map(str.isalnum, quoted[: quoted.index(mark)]))

    word = re.search(r"\^\W*([^\W_]+(?:-[^\W_]+)*)", quoted)
    if not word:
        raise ValueError("^ must stand before a word")
    trigger = flat[before("^")], flat[before("^") + sum(map(str.isalnum, word[1])) - 1] + 1
    actor = (flat[before("{")], flat[before("}") - 1] + 1) if "{" in quoted else None
    return [(stretch[0], stretch[-1] + 1) for stretch in found if stretch], trigger, actor


def _word(mention: str, text: str, sentences: Sequence[Span]) -> Span:
    number, word = mention.split(":", 1)
    word, _, nth = word.partition("#")
    pattern = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", re.IGNORECASE)
    found = list(pattern.finditer(text, *sentences[int(number) - 1]))
    if len(found) < int(nth or 1):
        raise ValueError(f"sentence {number} has no {mention}")
    return found[int(nth or 1) - 1].span()


def _question(fields: list[str], index: dict[str, int]) -> dict[str, Any]:
    operation, marked, answer = fields
    kind, wanted = OPERATIONS[operation]
    arguments = []
    for argument in _ARGUMENT.finditer(marked):
        start = len(_ARGUMENT.sub(r"\1", marked[: argument.start()]))
        row = None if argument[2] == "0" else index[argument[2]]
        arguments.append({"start": start, "end": start + len(argument[1]), "row": row})
    if len(arguments) != wanted and operation not in ("other", "actor"):
        raise ValueError(f"{operation} takes {wanted} events in braces, each with =ROW")
    question = {"question": _ARGUMENT.sub(r"\1", marked), "operation": operation, "kind": kind}
    if "{" in question["question"]:
        raise ValueError("braces need =ROW")
    question["arguments"] = arguments if wanted else []
    if answer == "refuse" or operation == "other":
        return question | {"refused": True}
    if kind == "events":
        return question | {"rows": [index[number] for number in re.findall(r"\d+", answer)]}
    if not re.fullmatch({"date": _DATE, "yesno": "yes|no", "length": f"{_DURATION}|-"}[kind], answer):
        raise ValueError(f"{answer} is no {kind}")
    return question | {"value": {"yes": True, "no": False, "-": None}.get(answer, answer)}
