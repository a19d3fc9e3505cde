"""A stand-in for the model, and a real server for it on a free loopback port."""

import itertools
import random
import re
import threading
from contextlib import ExitStack, nullcontext
from dataclasses import replace

import pytest

from whenabouts.cancellation import report_progress
from whenabouts.errors import InputError, ModelError
from whenabouts.results.doc import Answer, Choice, Doc, Event, Match, Relation
from whenabouts.timeline import arrange
from whenabouts.timex import find_times


class FakePipeline:
    """Events are the words in -ed, in text order. A question is answered by those that it does not name."""

    def __init__(self):
        self.texts, self.day_first = [], None
        self.has_questions = True
        #: Clear this to hold every call until it is set again.
        self.go = threading.Event()
        self.go.set()

    def __call__(self, text, *, date=None, events=None, id=None, questions=()):
        text = getattr(text, "text", text)
        self.texts.append(text)
        report_progress(0.5)
        assert self.go.wait(30)
        if text == "fail":
            raise RuntimeError("a private detail")
        if any(not 0 <= start < end <= len(text) for start, end in events or ()):
            raise InputError("An event span is empty or outside the text.")
        if questions and not self.has_questions:
            raise ModelError("The model has no question tower.")
        times, warnings = find_times(text, date, self.day_first)
        sentences = [found.span() for found in re.finditer(r"[^.\s][^.]*\.?", text)]
        found = []
        for at, (first, last) in enumerate(sentences):
            tied = tuple(time.id for time in times if first <= time.start < last)
            for word in re.compile(r"(?:\w+ )?(\w+ed)\b").finditer(text, first, last):
                found.append(
                    Event(
                        id=f"e{len(found) + 1}", start=word.start(1), end=word.end(1), text=word[1],
                        phrase=word[0], sentence=at, probability=0.9, times=tied,
                        status=Choice("finished", {"finished": 1.0}),
                    )
                )  # fmt: skip
                tied = ()
        relations = [
            Relation(source=a.id, target=b.id, label="before", probability=0.8)
            for a, b in itertools.pairwise(found)
        ]
        doc = Doc(
            id=id, text=text, date=date, sentences=tuple(sentences), events=tuple(found), times=times,
            relations=tuple(relations), warnings=warnings,
        )  # fmt: skip
        return replace(arrange(doc), answers=tuple(_answer(found, question) for question in questions))

    def ask(self, text, question, date=None):
        if isinstance(text, Doc):
            return _answer(text.events, question)
        return self(text, date=date, questions=[question]).answers[0]


def _answer(events, question):
    matches = tuple(
        Match(event=event.id, start=event.start, end=event.end, text=event.text, probability=0.75)
        for event in events
        if event.text not in question
    )
    return Answer(question=question, events=tuple(match.event for match in matches), matches=matches)


@pytest.fixture
def pretend_ray(monkeypatch):
    """Runs a cluster's jobs in this process: in rounds of five, each in a shuffled order.

    `.jobs` lists those that were run, and the run is interrupted when there are `.limit`.
    """
    from whenabouts.integrations.ray_cluster import Cluster

    def run_jobs(cluster, start, jobs):
        work, jobs, draw = start(), iter(jobs), random.Random(0)
        while taken := list(itertools.islice(jobs, 5)):
            for job in draw.sample(taken, len(taken)):
                if len(run_jobs.jobs) == run_jobs.limit:
                    raise KeyboardInterrupt
                run_jobs.jobs.append(job)
                yield work(job)

    run_jobs.jobs, run_jobs.limit = [], None
    monkeypatch.setattr(Cluster, "connected", nullcontext)
    monkeypatch.setattr(Cluster, "map", run_jobs)
    return run_jobs


@pytest.fixture
def fake():
    return FakePipeline()


@pytest.fixture
def serve(fake):
    """Starts a server with the options of `create_app`, and returns its URL. `.server` is the last one."""
    from whenabouts.integrations import server

    with ExitStack() as stack:

        def start(**options):
            listener = stack.enter_context(server.listen("127.0.0.1", 0))
            url, running = server.address_of(listener), server.make_server(server.create_app(fake, **options))
            thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join, 30)
            stack.callback(setattr, running, "should_exit", True)
            stack.callback(fake.go.set)
            start.server = running
            return url

        yield start
