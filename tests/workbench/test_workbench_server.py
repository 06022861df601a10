"""What the server refuses, and how it ends jobs and itself."""

import asyncio
import json
import os
import random
import signal
import socket
from urllib.parse import urlsplit

import httpx
import pytest
from benches import PATIENCE, served
from requests_to_damage import damaged, samples

import limen
from limen.workbench import limits
from limen.workbench.jobs import JOBS
from limen.workbench.jobs.wiring import rewire
from limen.workbench.lanes import Lane
from limen.workbench.uploads import Uploads

BUILD = {"task": {"kind": "logic", "text": "y = a & b"}, "options": {}}


@pytest.fixture(scope="module")
def client():
    with served() as server:
        place = urlsplit(server.address)
        assert place.hostname == "127.0.0.1"
        base, token = f"http://{place.netloc}", place.query.removeprefix("token=")
        with httpx.Client(
            base_url=base, params={"token": token}, timeout=PATIENCE, trust_env=False
        ) as own:
            yield own


def last_message(response):
    return json.loads(response.text.splitlines()[-1])


def test_its_own_page_is_answered(client):
    page = client.get("/")
    assert page.status_code == 200
    assert page.headers["content-security-policy"] == "frame-ancestors 'none'"
    reply = client.post("/jobs/build", json=BUILD, headers={"origin": str(client.base_url)})
    assert last_message(reply)["result"]["verdict"]["status"] == "proved"


@pytest.mark.parametrize(
    "change",
    [
        {"params": {"token": ""}},
        {"params": {"token": "é" * 32}},
        {"headers": {"origin": "http://example.org"}},
        {"headers": {"origin": "null"}},
        {"headers": {"origin": "http://127.0.0.1:1"}},
        {"headers": {"host": "example.org"}},
        {"headers": {"host": "example.org", "origin": "http://example.org"}},
    ],
)
def test_any_other_request_is_refused(client, change):
    for method, path in (
        ("GET", "/"),
        ("GET", "/given"),
        ("POST", "/files"),
        ("POST", "/jobs/build"),
    ):
        refused = client.request(method, path, json=BUILD, **change)
        assert refused.status_code == 403
        assert client.params["token"] not in refused.text


def test_a_job_reads_only_files_that_were_given(client, write):
    private = write("private.logic", "y = hidden")
    given = client.post("/files", params={"name": "../a.logic"}, content=b"y = a").json()["result"]
    assert "/" not in given["name"]
    for file in (
        {"id": str(private.parent), "name": private.name},
        {"id": given["id"], "name": str(private)},
        {"id": given["id"], "name": f"../../../..{private}"},
    ):
        reply = client.post("/jobs/identify", json={"file": file})
        assert "was not given" in last_message(reply)["error"]["message"]
    reply = client.post("/jobs/identify", json={"file": given})
    assert last_message(reply)["result"]["statement"] == "y = a"


def test_bad_and_large_requests_are_refused(client):
    assert client.post("/jobs/build", content=b"[1").status_code == 400
    assert client.post("/jobs/other", json={}).status_code == 404
    chunks = (bytes(1 << 20) for _ in range((limits.UPLOAD_BYTES >> 20) + 1))
    assert client.post("/files", params={"name": "a.csv"}, content=chunks).status_code == 413


def test_a_damaged_request_gets_a_result_or_one_short_error(client):
    """And gets it within PATIENCE. LIMEN_FUZZ_ROUNDS makes the search longer."""

    def given(name, content):
        return client.post("/files", params={"name": name}, content=content).json()["result"]

    whole, chance, faults = samples(given), random.Random(0), []
    assert {job for job, _ in whole} == set(JOBS)
    for job, arguments in whole:
        assert "result" in last_message(client.post(f"/jobs/{job}", json=arguments))
    for job, arguments in whole * int(os.environ.get("LIMEN_FUZZ_ROUNDS", 12)):
        body = damaged(arguments, chance)
        reply = client.post(f"/jobs/{job}", content=body)
        assert reply.status_code in (200, 400)
        if error := last_message(reply).get("error"):
            message = error["message"]
            if not 0 < len(message) < 500 or "a fault in limen" in message or "memory" in message:
                faults.append((job, body, message))
    assert not faults


def test_a_job_that_runs_too_long_is_ended_and_the_next_runs(tmp_path, monkeypatch):
    slow = {
        "kind": "function",
        "text": "sin(40*x)*cos(x^2)",
        "domain": [["x", "0", "6"]],
        "error": 1e-7,
    }

    async def run():
        lane, lines = Lane("ask", tmp_path), []

        async def relay(line):
            lines.append(json.loads(line))

        for seconds, task in ((0.1, slow), (PATIENCE, BUILD["task"])):
            monkeypatch.setattr(limits, "JOB_SECONDS", seconds)
            arguments = {"task": task, "options": {"activation": "relu"} if task is slow else {}}
            request = json.dumps({"job": "build", "arguments": arguments}).encode()
            await lane.run(request, relay, asyncio.Future())
        await lane.close()
        return [line for line in lines if "progress" not in line]

    stopped, built = asyncio.run(run())
    assert "was stopped" in stopped["error"]["message"]
    assert built["result"]["verdict"]["status"] == "proved"


def test_ctrl_c_stops_it_and_leaves_no_file(tmp_path, monkeypatch, write):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    with served(write("task.logic", "y = a")) as server:
        assert list(folder.glob("*/*/task.logic"))
        server.send_signal(signal.SIGINT)
        assert server.wait(PATIENCE) == 0
    assert not list(folder.iterdir())


def test_a_busy_port_or_an_absent_file_is_one_error(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, out, err = cli("open", "--no-browser", "--port", taken.getsockname()[1])
    assert (status, out) == (2, "")
    assert "cannot be used" in err
    status, out, err = cli("open", tmp_path / "absent.net", "--no-browser", "--port", 0)
    assert (status, out) == (2, "")
    assert "absent.net: cannot be read" in err


@pytest.mark.parametrize(
    ("edit", "details", "expected"),
    [
        ("join", {"source": 3, "target": 2}, "h = a + y[t-1] >= 1; y = 1/3*h >= 1/3 unless b"),
        (
            "join",
            {"source": 1, "target": 2, "delay": 2},
            "h = a + b[t-2] >= 1; y = 1/3*h >= 1/3 unless b",
        ),
        ("cut", {"source": 1, "target": 3, "delay": 0}, "h = a >= 1; y = 1/3*h >= 1/3"),
        ("remove", {"target": 2}, "y = 0 >= 1/3 unless b"),
        ("rename", {"target": 2, "name": "g"}, "g = a >= 1; y = 1/3*g >= 1/3 unless b"),
        ("activate", {"target": 2, "kind": "strict"}, "h = a > 1; y = 1/3*h >= 1/3 unless b"),
    ],
)
def test_an_edit_changes_only_what_it_names(tmp_path, edit, details, expected):
    def whole(units):
        return f"inputs: a, b; {units}; outputs: y"

    held = {"text": whole("h = a >= 1; y = 1/3*h >= 1/3 unless b")}
    text = rewire(Uploads(tmp_path), held, edit, details)["text"]
    assert limen.Network.parse(text) == limen.Network.parse(whole(expected))
