"""The routes and their guards, over real connections to 127.0.0.1."""

import base64
import http.client
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fastapi import Response
from hypothesis import HealthCheck, given, settings

import whenabouts
from whenabouts import Doc
from whenabouts.errors import InputError
from whenabouts.integrations import server

TEXT = "The café opened in 1988. It closed last Friday."
JSON = {"Content-Type": "application/json"}


def _connect(url):
    return http.client.HTTPConnection(url.removeprefix("http://"), timeout=30)


def _call(url, path, body=None, headers=JSON):
    """The status, the JSON and the headers of the reply. A dict goes as JSON, an iterator in chunks."""
    with closing(_connect(url)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read()), reply.headers


def _wait_for(url, running, waiting):
    for _ in range(3000):
        health = _call(url, "/health")[1]
        if (health["running"], health["waiting"]) == (running, waiting):
            return
        time.sleep(0.01)
    pytest.fail(f"The server stayed at {health}.")


def test_analyse_and_ask_give_what_the_pipeline_gives(serve, fake):
    url, question = serve(), "What happened before it closed?"
    record = {"text": TEXT, "date": "2024-02-12", "id": ["a", 1], "questions": [question]}
    status, result, _ = _call(url, "/analyse", record)
    assert (status, Doc.from_dict(result)) == (200, fake(**record))
    assert result["events"][1]["when"]["earliest"] == "2024-02-09"
    status, answer, _ = _call(url, "/ask", {"text": TEXT, "question": question})
    assert (status, answer) == (200, result["answers"][0])
    assert [match["text"] for match in answer["matches"]] == ["opened"]


def test_an_uploaded_file_is_read_by_its_format(serve):
    def upload(name, content):
        return _call(url, "/upload", {"name": name, "content": base64.b64encode(content).decode()})[:2]

    url = serve(max_bytes=100)
    status, result = upload("page.html", b"<p>It <b>closed</b>.</p>" + b"<br>" * 500)
    assert (status, result["text"]) == (200, "It closed.")
    assert upload("a.pdf", b"%PDF-1.7") == (422, {"error": "a.pdf is a PDF that is damaged or cut short."})
    assert upload("long.txt", b"It closed. " * 10)[0] == upload("big.html", b"<br>" * 1000)[0] == 413
    assert _call(url, "/upload", {"name": "a", "content": "é"})[1] == {"error": "content: it is not Base64."}


def test_every_failure_has_one_shape_and_names_its_cause(serve, fake):
    url, fake.has_questions = serve(), False
    for path, body, status, message in [
        ("/analyse", {}, 422, "text: Field required."),
        ("/analyse", {"text": 3}, 422, "text: Input should be a valid string."),
        ("/analyse", {"text": "", "data": "2024"}, 422, "data: unknown key."),
        ("/analyse", {"text": "", "date": "Friday"}, 422, "'Friday' is not an ISO 8601 date"),
        ("/analyse", {"text": "", "questions": "When?"}, 422, "questions: Input should be a valid list"),
        ("/analyse", {"text": "", "id": "\ud800"}, 422, "surrogate"),
        ("/analyse", {"text": "", "id": float("nan")}, 422, "NaN"),
        ("/analyse", '{"text": "", "id": ' + "[" * 600 + "]" * 600 + "}", 422, "nested more than 20 deep"),
        ("/analyse", "[" * 9000, 400, "parsing the body"),
        ("/analyse", "[]", 422, "body: Input should be a valid dictionary"),
        ("/analyse", "", 422, "body: Field required"),
        ("/analyse", '{"text": ', 400, "not JSON: Expecting value, at offset 9"),
        ("/analyse", b'{"text": "\xe9"}', 400, "parsing the body"),
        ("/analyse", {"text": "fail"}, 500, "The server failed on this request. Its log has the cause."),
        ("/ask", {"text": TEXT, "question": "?" * 501}, 422, "at most 500 characters"),
        ("/ask", {"text": TEXT, "question": "When?"}, 501, "no question tower"),
        ("/ask", None, 405, "Method Not Allowed"),
        ("/docs", None, 404, "Not Found"),
    ]:
        found, reply, _ = _call(url, path, body)
        assert (found, list(reply)) == (status, ["error"]) and message in reply["error"], reply
    assert _call(url, "/analyse", {"text": TEXT}, {"Content-Type": "text/plain"})[0] == 415
    _wait_for(url, 0, 0)


def test_the_size_limit_holds_with_or_without_a_stated_length(serve, fake):
    url = serve(max_bytes=100)
    for size, status in [(100, 200), (101, 413), (1_000_000, 413)]:
        body = b'{"text": ""}'.ljust(size)
        chunks = (body[at : at + 1 + size // 9] for at in range(0, size, 1 + size // 9))
        assert [_call(url, "/analyse", sent)[0] for sent in (body, chunks)] == [status, status]
    assert len(fake.texts) == 2


@pytest.mark.parametrize(
    ("header", "start"),
    [(("Content-Length", "101"), b""), (("Transfer-Encoding", "chunked"), b"65\r\n" + b" " * 101 + b"\r\n")],
)
def test_a_large_body_is_refused_before_it_ends(serve, header, start):
    with closing(_connect(serve(max_bytes=100))) as connection:
        connection.putrequest("POST", "/analyse")
        connection.putheader(*header)
        connection.endheaders(start)
        assert connection.getresponse().status == 413


def test_only_known_host_names_are_answered(serve):
    url = serve(hosts=server.trusted_hosts("127.0.0.1", ["Proxy.test"]))
    names = {"localhost:1": 200, "[::1]:1": 200, "proxy.test": 200, "other.test": 400, "localhost.test": 400}
    assert {name: _call(url, "/health", headers={"Host": name})[0] for name in names} == names
    assert server.trusted_hosts("192.0.2.1") is None
    assert "other.test" not in server.trusted_hosts("127.0.0.1")


def test_a_full_queue_refuses_while_health_answers_and_the_rest_keep_their_order(serve, fake):
    url = serve(max_queue=2)
    fake.go.clear()
    with ThreadPoolExecutor() as pool:
        taken = []
        for at, text in enumerate("abc"):
            taken.append(pool.submit(_call, url, "/analyse", {"text": text}))
            _wait_for(url, 1, at)
        status, reply, headers = _call(url, "/ask", {"text": "d", "question": "When?"})
        fake.go.set()
    assert (status, headers["Retry-After"]) == (503, "1") and "queue is full" in reply["error"]
    assert [each.result()[1]["text"] for each in taken] == fake.texts == ["a", "b", "c"]
    _wait_for(url, 0, 0)


def test_stopping_finishes_the_accepted_requests(serve, fake, monkeypatch):
    monkeypatch.setattr(server.running, "GRACE_SECONDS", 0.3)
    url = serve()
    fake.go.clear()
    with ThreadPoolExecutor() as pool:
        taken = [pool.submit(_call, url, "/analyse", {"text": text}) for text in "abc"]
        _wait_for(url, 1, 2)
        serve.server.should_exit = True  # What a signal does.
        while serve.server.servers[0].is_serving():
            time.sleep(0.01)
        time.sleep(0.5)  # The work outlasts the grace.
        fake.go.set()
    assert [each.result()[1]["text"] for each in taken] == ["a", "b", "c"]


@pytest.mark.parametrize("stalled", ["sending", "reading"])
def test_stopping_does_not_wait_for_a_stalled_client(fake, monkeypatch, stalled):
    monkeypatch.setattr(server.running, "GRACE_SECONDS", 0.1)
    app = server.create_app(fake)
    app.get("/large")(lambda: Response(bytes(30_000_000)))
    running = server.make_server(app)
    with server.listen("127.0.0.1", 0) as listener, closing(_connect(server.address_of(listener))) as client:
        thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
        thread.start()
        if stalled == "sending":
            client.request("POST", "/analyse", '{"text": "ha', JSON | {"Content-Length": "99"})
        else:
            client.request("GET", "/large")
        _call(server.address_of(listener), "/health")
        running.should_exit = True
        thread.join(20)
        assert not thread.is_alive() and fake.texts == []


def test_work_stops_when_its_client_leaves(serve, fake, toy_model, monkeypatch):
    nlp, passes = whenabouts.load(toy_model), []

    def endless(self, text, **options):
        while text == "leaves" and len(passes) < 20_000:
            passes.append(nlp("Ann paid."))
        return nlp(text)

    monkeypatch.setattr(type(fake), "__call__", endless)
    url = serve(max_queue=0)
    with closing(_connect(url)) as connection:
        connection.request("POST", "/analyse", '{"text": "leaves"}', JSON)
        _wait_for(url, 1, 0)
    _wait_for(url, 0, 0)
    assert len(passes) < 20_000 and _call(url, "/analyse", {"text": "Ann paid."})[0] == 200


def test_a_client_that_left_costs_no_work_and_no_place(serve, fake):
    url = serve(max_queue=1)
    fake.go.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(_call, url, "/analyse", {"text": "stays"})
        _wait_for(url, 1, 0)
        with closing(_connect(url)) as connection:
            connection.request("POST", "/analyse", '{"text": "leaves"}', JSON)
            _wait_for(url, 1, 1)
        _wait_for(url, 1, 0)
        later = pool.submit(_call, url, "/analyse", {"text": "later"})
        _wait_for(url, 1, 1)
        fake.go.set()
    _wait_for(url, 0, 0)
    assert (later.result()[0], fake.texts) == (200, ["stays", "later"])


def test_under_load_each_request_gets_its_own_result_or_503(serve, fake):
    url = serve(max_queue=4)
    fake.go.clear()

    def send(number):
        status, reply, _ = _call(url, "/analyse", {"text": f"Crew {number} arrived.", "id": number})
        if status == 503:
            fake.go.set()  # The model starts only once the queue has overflowed.
        return status, reply

    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(send, range(300)))
    served = {at: reply for at, (status, reply) in enumerate(replies) if status == 200}
    assert {status for status, _ in replies} == {200, 503} and len(served) >= 5
    assert all((reply["id"], reply["text"]) == (at, f"Crew {at} arrived.") for at, reply in served.items())
    assert sorted(fake.texts) == sorted(reply["text"] for reply in served.values())
    _wait_for(url, 0, 0)


def test_replies_keep_to_the_openapi_schema(serve, tmp_path, monkeypatch):
    import schemathesis
    from schemathesis.specs.openapi.checks import positive_data_acceptance

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    api = schemathesis.openapi.from_url(f"{serve()}/openapi.json")
    statuses = set()
    for path, method in [("/analyse", "POST"), ("/ask", "POST"), ("/view", "POST"), ("/health", "GET")]:
        for mode in list(schemathesis.GenerationMode)[: 2 if method == "POST" else 1]:

            @given(api[path][method].as_strategy(generation_mode=mode))
            @settings(max_examples=8, suppress_health_check=list(HealthCheck))
            def check(case):
                # No schema can say that a span lies within the text, so some valid requests get 422.
                statuses.add(case.call_and_validate(excluded_checks=[positive_data_acceptance]).status_code)

            check()
    assert {200, 422} <= statuses
    for path, name in [("/analyse", "AnalyseRequest"), ("/ask", "AskRequest")]:
        (example,) = api.raw_schema["components"]["schemas"][name]["examples"]
        body = example | {"text": TEXT}
        assert (
            api[path]["POST"]
            .Case(body=body, media_type="application/json")
            .call_and_validate()
            .json()["events"]
        )


def test_telemetry_stays_off_whatever_the_environment_says(fake, monkeypatch):
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    chosen = server.create_app(fake)._telemetry
    assert not any(chosen[name] for name in ("tracing", "metrics", "logs", "auto_configure"))


def test_a_busy_port_or_a_missing_extra_is_reported_before_a_model_loads(run, monkeypatch):
    with server.listen("127.0.0.1", 0) as listener:
        code, _, message = run("serve", "--port", listener.getsockname()[1], "--model", "none")
    assert code == 1 and "Cannot listen on 127.0.0.1" in message
    with pytest.raises(InputError, match="max_bytes must be positive"):
        server.create_app(None, max_bytes=0)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.delitem(sys.modules, server.__name__)
    monkeypatch.delattr(whenabouts.integrations, "server")
    assert "[serve]" in run("serve", "--port", 0, "--model", "none")[2]


@pytest.mark.skipif(os.name != "posix", reason="It sends SIGINT.")
def test_the_command_serves_a_model_and_ends_quietly(toy_model):
    command = [sys.executable, "-m", "whenabouts", "serve", "--port", "0", "--model", str(toy_model)]
    # A shell that runs the tests in the background hands down an ignored SIGINT.
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        try:
            url = next(line for line in process.stderr if line.startswith("Serving on")).split()[2]
            assert url.startswith("http://127.0.0.1:")
            result = _call(url, "/analyse", {"text": "Ann paid after Bob left."})[1]
            assert [event.text for event in Doc.from_dict(result).timeline] == ["left", "paid"]
            assert (
                _call(url, "/ask", {"text": "Ann paid.", "question": "What happened before Ann paid?"})[0]
                == 501
            )
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, "")
        finally:
            process.kill()
