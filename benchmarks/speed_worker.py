"""A model on one thread, for `speed.py`. It uses only what every release has, so it can run an earlier one.

speed_worker.py MODEL DEVICE    reads a request from each line of its input, and answers with its cost
speed_worker.py -- ARGUMENTS    runs that `whenabouts` command
"""

import json
import sys
import time


def useful_flops(feed, width):
    """The arithmetic of the matrix products in one run of a graph, without attention that is masked out.

    In a layer a token meets 2 width² weights for its key and value, and 10 width² for its output, which also
    takes the key and value of each token that it sees. The last layer has outputs for `only` some tokens.
    """
    layers, seen = len(feed["past"]) // 2, (feed["bias"] == 0).sum(axis=1)
    outputs = 10 * width**2 + 2 * width * seen
    keys = 2 * width**2 * len(seen)
    return 2 * int(layers * keys + (layers - 1) * outputs.sum() + outputs[feed["only"]].sum())


def serve(model, device):
    """With `typical`, a request's time includes the JSON. Time within ONNX Runtime is the encoder's."""
    from whenabouts import load

    nlp = load(model, threads=1, device=device)
    nlp("The plant closed last Friday after a pipe burst.")
    has_typical, runs = nlp.typical, []
    session = sys.modules["onnxruntime"].InferenceSession
    run = session.run

    def timed_run(session, outputs, feed):
        started = time.process_time()
        results = run(session, outputs, feed)
        runs.append((time.process_time() - started, {key: feed[key] for key in ("past", "bias", "only")}))
        return results

    session.run = timed_run
    for request in map(json.loads, sys.stdin):
        nlp.typical = request["typical"] and has_typical
        runs.clear()
        started = time.process_time()
        doc = nlp(request["text"], date=request["date"])
        if request["typical"]:
            json.dumps(doc.to_dict())
        answer = {
            "seconds": time.process_time() - started,
            "encoder_seconds": sum(seconds for seconds, _ in runs),
            "flops": sum(useful_flops(feed, nlp.runtime.architecture.hidden) for _, feed in runs),
            "doc": doc.to_dict(),
        }
        print(json.dumps(answer), flush=True)


def command(arguments):
    """`timeline` has no option for the number of threads."""
    from whenabouts.cli.main import main

    if arguments[0] != "--help":
        from whenabouts import loading

        load = loading.load
        loading.load = lambda *model, **options: load(*model, **options | {"threads": 1})
    main(arguments)


if __name__ == "__main__":
    if sys.argv[1] == "--":
        command(sys.argv[2:])
    else:
        serve(*sys.argv[1:])
