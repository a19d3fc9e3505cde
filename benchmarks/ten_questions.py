"""What ten questions on one passage cost, against reading question and passage together ten times.

    python benchmarks/ten_questions.py

The first is the whole call, from text to answers, with the timeline. The second is the encoder alone: the
same trunk and tower in the same runtime, with the ten sequences packed for speed.
"""

import argparse
import statistics
import time

import whenabouts
from whenabouts.encoder.classify import packed
from whenabouts.questions.joint import encode_jointly
from whenabouts.questions.reader import TOWER
from whenabouts.text.parsed import Text

# Two sentences, and about as long as one of TORQUE's passages.
PASSAGE = (
    "Heavy snow closed the mountain pass on Tuesday, stranding dozens of lorries whose drivers had ignored "
    "warnings from the regional weather office. Rescue crews reached the last of them before dawn, and "
    "officials said that the road would reopen once engineers had inspected a damaged bridge."
)
QUESTIONS = [
    "What has already finished?",
    "What has begun but has not finished?",
    "What will happen in the future?",
    "What happened before the snow closed the pass?",
    "What happened after the snow closed the pass?",
    "What happened before the crews reached the drivers?",
    "What happened after the crews reached the drivers?",
    "What will happen before the road reopens?",
    "What might happen after the inspection?",
    "What happened while the lorries were stranded?",
]


def compare(nlp, text, repeats):
    def shared():
        answers = nlp(text, questions=QUESTIONS).answers
        assert sum(map(bool, answers)) > len(QUESTIONS) / 2, "Refusals would be timed, and not answers."

    def joint():
        runtime = nlp.runtime
        parsed = Text(text)
        pairs = (encode_jointly(runtime.tokenizer, parsed, q, runtime.tokenizer.room) for q in QUESTIONS)
        for feed, _ in packed(runtime, [encoded for pair in pairs for encoded, _ in pair], TOWER):
            runtime.tower(TOWER).states(feed)

    seconds = {shared: [], joint: []}
    for _ in range(repeats + 1):
        for way, times in seconds.items():
            start = time.perf_counter()
            way()
            times.append(time.perf_counter() - start)
    ours, theirs = (statistics.median(times[1:]) for times in seconds.values())
    print(f"{ours:.2f} s read once, {theirs:.2f} s read ten times: {ours / theirs:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="base")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    compare(whenabouts.load(arguments.model, typical=False), PASSAGE, arguments.repeats)
