"""Time and peak memory of a whole `whenabouts timeline` process on a 600-word article, with a warm cache.

    python benchmarks/article.py [--runs 5] [any options of `whenabouts timeline`]

The article is the examples, joined and cut to length. It exits 1 past a median of 5 s or a peak of 1.5 GB.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

WORDS, SECONDS, GIGABYTES = 600, 5.0, 1.5


def article():
    examples = sorted((Path(__file__).parents[1] / "examples").glob("*.txt"))
    text = "\n\n".join(path.read_text(encoding="utf-8") for path in examples * 3)
    return "".join(re.findall(r"\S+\s*", text)[:WORDS])


def measure(command):
    """Seconds from start to exit, and the peak resident set in gigabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("whenabouts failed. Run `whenabouts timeline --text Hello` to see why.")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    arguments, options = parser.parse_known_args()
    command = [sys.executable, "-m", "whenabouts", "timeline", "--text", article(), "--date", "2024-02-12"]
    measure(command + options)
    times, peaks = zip(*(measure(command + options) for _ in range(arguments.runs)), strict=True)
    seconds, peak = statistics.median(times), max(peaks)
    print(f"{os.cpu_count()} cores: {seconds:.2f} s ({min(times):.2f} to {max(times):.2f}), {peak:.2f} GB")
    sys.exit(seconds > SECONDS or peak > GIGABYTES)


if __name__ == "__main__":
    main()
