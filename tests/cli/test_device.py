"""`--device`, on each command that loads a model in its own process."""

import pytest

from whenabouts.errors import ModelError

COMMANDS = [
    ["timeline", "--text", "It rained."],
    ["ask", __file__, "What happened?"],
    ["typical", "It rained."],
    ["evaluate", "matres"],
    ["evaluate", "torque", "--predictions", "answers.json"],
    ["serve", "--port", "0"],
]


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    def load(model, *, device, **options):
        raise ModelError(f"Asked for {device!r}.")

    monkeypatch.setattr("whenabouts.loading.Runtime", load)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_the_device_reaches_the_model(run, command):
    assert run(*command) == (1, "", "whenabouts: Asked for 'cpu'.\n")
    assert run(*command, "--device", "cuda") == (1, "", "whenabouts: Asked for 'cuda'.\n")


def test_an_unknown_device_is_wrong_usage(run):
    code, _, message = run(*COMMANDS[0], "--device", "tpu")
    assert code == 2 and "cuda" in message
