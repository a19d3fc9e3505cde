"""What a further question costs, against reading an article of 600 words.

    python benchmarks/further_question.py --model small

Both are in CPU time on one thread. The first question also indexes the rows, so it is shown apart.
"""

import argparse
import statistics
import time
from pathlib import Path

import whenabouts

EXAMPLES = Path(__file__).parents[1] / "examples"
WORDS = 600
QUESTIONS = [
    "When was the release deployed?",
    "Did the team roll back before the customers were emailed?",
    "How long after the deployment was the rollback?",
    "Which came first, the storm or the rollback?",
    "What happened in March 2024?",
    "What happened after the rollback?",
    "What did the team do?",
]


def seconds(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def measure(nlp):
    texts = "\n\n".join(file.read_text(encoding="utf-8") for file in sorted(EXAMPLES.glob("*.txt")))
    article = " ".join((texts * 3).split(" ")[:WORDS])
    nlp(article[:300], questions=QUESTIONS[:1])
    reading, doc = min((seconds(nlp, article, date="2024-03-11") for _ in range(2)), key=lambda run: run[0])
    first, *further = (seconds(nlp.ask, doc, question)[0] for question in [QUESTIONS[0], *QUESTIONS])
    print(f"reading {len(article.split())} words: {reading:.2f} s")
    for name, cost in {"first": first, "median": statistics.median(further), "slowest": max(further)}.items():
        print(f"{name} question: {1000 * cost:.0f} ms, {cost / reading:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="base")
    measure(whenabouts.load(parser.parse_args().model, typical=False, threads=1))
