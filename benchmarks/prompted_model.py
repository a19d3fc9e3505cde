"""Compare the chronology with that of a prompted local language model, for score and for time.

    python benchmarks/prompted_model.py --data data/ --documents 3 --model base

Both read the shortest test documents of the project's labels. The language model needs the `train` extra,
is shown one example, and decodes greedily. It gives no offsets, so each of its lines is matched leniently:
to the sentence that shares most words with it, where every shared word counts as a mention. Its dates may be
in any form that the grammar reads. Times leave out loading, and a few short documents give no firm figure.
In float32 it needs about 8 GB. bfloat16 halves that, but is far slower on a CPU that lacks it.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import whenabouts
from whenabouts.corpora.chronologies import Labelled, read_split
from whenabouts.corpora.location import data_folder
from whenabouts.evaluation.chronology_scores import MEASURES, Scored, count, rows_of
from whenabouts.text.sentences import split_sentences
from whenabouts.timex import find_times
from whenabouts.timex.prefixes import prefix_of

PEER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SHOWN = ("row F1", "recall of key rows", "precision of key rows", "dates right", "dates wrong", "order")

INSTRUCTION = (
    "List the events of the text that a careful reader would put in its chronology, earliest first, each "
    "once. Write one line for each: its date, a bar, and the event in the text's own words. Write the date "
    "as YYYY, YYYY-MM, YYYY-MM-DD or YYYY-MM-DDTHH:MM, as fine as the text supports, or as none."
)
EXAMPLE = (
    "A pipe burst in the depot on 14 June 2019, and the landlord sent a plumber. The depot reopened three "
    "days later. The firm, which was founded in 1954, said that the manager had ignored two warnings."
)
EXAMPLE_ANSWER = """\
1954 | The firm was founded
none | the manager had ignored two warnings
2019-06-14 | A pipe burst in the depot
2019-06-14 | the landlord sent a plumber
2019-06-17 | The depot reopened"""

_WORD = re.compile(r"\w+")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")

System = Callable[[Labelled], list[Scored]]


def messages(text: str, date: str | None) -> list[dict[str, str]]:
    def request(text: str, date: str | None) -> dict[str, str]:
        return {"role": "user", "content": f"{INSTRUCTION}\n\nWritten on: {date or 'unknown'}\nText:\n{text}"}

    answer = {"role": "assistant", "content": EXAMPLE_ANSWER}
    return [request(EXAMPLE, "2019-07-01"), answer, request(text, date)]


def rows_of_answer(answer: str, text: str, written: str | None) -> list[Scored]:
    """A row for each different line. One that shares no word with the text matches no event."""
    sentences = [list(_WORD.finditer(text, start, end)) for start, end in split_sentences(text)]
    rows = []
    for line in dict.fromkeys(filter(None, (_BULLET.sub("", line).strip() for line in answer.splitlines()))):
        when, title = line.split("|", 1) if "|" in line else (line, line)
        words = set(_WORD.findall(title.lower()))
        shared = ([word for word in sentence if word[0].lower() in words] for sentence in sentences)
        best = max(shared, key=lambda found: len({word[0].lower() for word in found}))
        rows.append(Scored([word.span() for word in best], _date(when, written), title=title.strip()))
    return rows


def _date(words: str, written: str | None) -> str | None:
    values = [words.strip()] if re.fullmatch(r"\s*\d{4}[-\dT:]*\s*", words) else []
    values += [found.value for found in find_times(words, written)[0]]
    return next(filter(None, map(prefix_of, values)), None)


def prompted(name: str, dtype: str, max_new_tokens: int) -> System:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, use_safetensors=True)

    def read(labels: Labelled) -> list[Scored]:
        prompt = tokenizer.apply_chat_template(
            messages(labels.text, labels.date),
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        )
        output = model.generate(**prompt, do_sample=False, max_new_tokens=max_new_tokens)
        tokens = output[0, prompt["input_ids"].shape[1] :]
        answer = tokenizer.decode(tokens, skip_special_tokens=True)
        cut = f", cut off at {max_new_tokens} tokens" if tokens[-1] != tokenizer.eos_token_id else ""
        print(f"{labels.id}{cut}:\n{answer}\n", file=sys.stderr)
        return rows_of_answer(answer, labels.text, labels.date)

    return read


def shipped(name: str) -> System:
    nlp = whenabouts.load(name, typical=False)
    nlp(EXAMPLE)  # Its graphs open on first use.
    return lambda labels: rows_of(nlp(labels.text, date=labels.date))


def measure(system: System, documents: Sequence[Labelled]) -> list[float]:
    """The measures of `SHOWN`, and then the CPU seconds and the seconds that a document takes."""
    cpu, wall = time.process_time(), time.perf_counter()
    found = [system(labels) for labels in documents]
    seconds = time.process_time() - cpu, time.perf_counter() - wall
    counts = list(map(count, documents, found))
    figures = [MEASURES[name](np.sum([each[name] for each in counts], axis=0)) for name in SHOWN]
    return figures + [total / len(documents) for total in seconds]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="the folder of data sets")
    parser.add_argument("--documents", type=int, default=3, help="how many of the shortest test documents")
    parser.add_argument("--model", default="base", help="the whenabouts model")
    parser.add_argument("--peer", default=PEER, help="the language model, by its name on the hub")
    parser.add_argument("--dtype", choices=("float32", "bfloat16"), default="float32", help="the peer's")
    parser.add_argument("--max-new-tokens", type=int, default=512)
    options = parser.parse_args()
    if options.documents < 1:
        parser.error("--documents must be 1 or more")
    test = read_split(data_folder(options.data), "test")
    documents = sorted(test, key=lambda each: (len(each.text), each.id))[: options.documents]
    words = sum(len(each.text.split()) for each in documents)
    events = sum(row.key for each in documents for row in each.rows)
    genres = ", ".join(sorted({each.genre for each in documents}))
    print(f"{len(documents)} documents ({genres}), {words:,} words, {events} labelled events\n")
    columns = ["system", *SHOWN, "CPU seconds a document", "seconds a document"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for name, load in (
        (options.model, shipped),
        (options.peer, partial(prompted, dtype=options.dtype, max_new_tokens=options.max_new_tokens)),
    ):
        figures = " | ".join(f"{figure:.1f}" for figure in measure(load(name), documents))
        print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
