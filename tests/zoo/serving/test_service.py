"""A real `zoo serve` on the loopback address, and real clients."""

import asyncio
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoo
from preprocess.sentences import sentences
from zoo.serving.batcher import Batcher
from zoo.serving.refusal import Refusal

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")
pytestmark = pytest.mark.xdist_group("serving")

KEY, ANALYZE = "open-sesame", "/v1alpha1/comments:analyze"
ASKED = {"requestedAttributes": {"INSULT": {}}}


@pytest.fixture(scope="module")
def service(network, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "stderr"
    command = [sys.executable, "-m", "zoo", "serve", network, "--port=0", "--api-key", KEY]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*command, "--attribute=TOXICITY=insult"],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            url = server.stdout.readline().split()[-1]
            with httpx.Client(
                base_url=url, params={"key": KEY}, timeout=60, trust_env=False
            ) as http:
                yield SimpleNamespace(url=url, http=http, model=zoo.load(network))
        finally:
            server.terminate()
        assert server.stdout.read() + log.read_text() == ""  # no text, no key and no traceback


def test_concurrent_requests_each_get_their_own_scores(service, data):
    assert service.url.startswith("http://127.0.0.1:")
    texts = [*data.later.text, "", "fool \ud83d", "page " * 15_000]
    calls = [texts[start::9] for start in range(9)] + [texts * 20, []]

    def call(texts):
        return service.http.post("/predict", content=json.dumps({"texts": texts})).json()["results"]

    expected = service.model.predict(texts, decisions=True).set_axis(range(len(texts)))
    with ThreadPoolExecutor(len(calls)) as pool:
        for sent, results in zip(calls, pool.map(call, calls), strict=True):
            for text, result in zip(sent, results, strict=True):
                row = expected.loc[texts.index(text)]
                assert result["scores"] == pytest.approx(dict(row[["insult", "threat"]]), abs=1e-5)
                assert result["decisions"]["insult"] == row.insult_flag


def test_googles_client_works_with_only_another_address(service):
    from googleapiclient import discovery, errors

    def client(key):
        address = f"{service.url}/$discovery/rest?version=v1alpha1"
        options = {"developerKey": key, "discoveryServiceUrl": address, "static_discovery": False}
        return discovery.build("commentanalyzer", "v1alpha1", **options).comments()

    text = "😀 map page. You idiot!\nbook"
    body = {
        "comment": {"text": text},
        "requestedAttributes": {"TOXICITY": {}, "THREAT": {"scoreThreshold": 0.99}},
        "spanAnnotations": True,
        "languages": ["en-GB"],
        "clientToken": "t1",
        "context": {"entries": []},
        "sessionId": "s",
        "doNotStore": True,
    }
    answer = client(KEY).analyze(body=body).execute()
    assert (answer["languages"], answer["clientToken"]) == (["en-GB"], "t1")
    [(name, scores)] = answer["attributeScores"].items()
    expected = service.model.scores([text, "😀 map page. ", "You idiot!\n", "book"])[:, 0]
    assert name == "TOXICITY"
    assert scores["summaryScore"] == {
        "value": pytest.approx(expected[0], abs=1e-5),
        "type": "PROBABILITY",
    }
    spans = scores["spanScores"]
    assert [(span["begin"], span["end"]) for span in spans] == [(0, 13), (13, 24), (24, 28)]
    assert [span["score"]["value"] for span in spans] == pytest.approx(expected[1:], abs=1e-5)
    with pytest.raises(errors.HttpError, match="API key not valid"):
        client("wrong").analyze(body=body).execute()


@pytest.mark.parametrize(
    ("path", "body", "code", "words"),
    [
        (ANALYZE, {"comment": {"text": ""}, **ASKED}, 400, "COMMENT_EMPTY"),
        (ANALYZE, {"comment": {"text": "é" * 11_000}, **ASKED}, 400, "COMMENT_TOO_LONG"),
        (ANALYZE, {"comment": {"text": "a"}}, 400, "NO_REQUESTED_ATTRIBUTES"),
        (ANALYZE, {"comment": {"text": "a"}, "requested_attributes": {"SPAM": {}}}, 400, "SPAM"),
        (ANALYZE, {"comment": {"text": "a"}, "languages": ["fr"], **ASKED}, 400, "LANGUAGE_NOT"),
        (ANALYZE, {"comment": "a", **ASKED}, 400, "comment"),
        ("/predict", {"texts": ["a", 3]}, 400, "texts.1"),
        ("/predict", {"texts": ["a"] * 5001}, 400, "5000"),
        ("/predict", {"texts": ["a" * 100_001]}, 413, "100,000"),
        ("/predict", b"{", 400, "not JSON"),
        pytest.param("/predict", b"[" * 100_000, 400, "not JSON", id="deep"),
        ("/nowhere", {}, 404, "NOT_FOUND"),
    ],
)
def test_errors_have_googles_shape(service, path, body, code, words):
    response = service.http.post(
        path, content=body if isinstance(body, bytes) else json.dumps(body)
    )
    error = response.json()["error"]
    assert response.status_code == error["code"] == code
    assert error["message"] and error["status"].isupper() and words in response.text


def test_an_oversized_body_is_refused_before_it_is_sent(service):
    address = httpx.URL(service.url)
    with socket.create_connection((address.host, address.port), 20) as line:
        head = f"POST /predict?key={KEY} HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n"
        line.sendall(head.encode())
        assert line.recv(100).startswith(b"HTTP/1.1 413")
    unannounced = (b" " * 1_000_000 for _ in range(6))
    assert service.http.post("/predict", content=unannounced).status_code == 413


def test_the_key_guards_scoring_and_nothing_else(service):
    with httpx.Client(base_url=service.url, trust_env=False) as http:
        for headers, code in (
            ({}, 401),
            ({"X-API-Key": "é".encode()}, 401),
            ({"X-API-Key": KEY}, 200),
            ({"Authorization": f"Bearer {KEY}"}, 200),
        ):
            assert http.post("/predict", json={"texts": ["a"]}, headers=headers).status_code == code
        assert http.get("/health").json()["labels"] == ["insult", "threat"]
        described = http.get("/openapi.json")
        assert "scoreThreshold" in described.text and "$defs" not in described.text


def test_the_page_scores_a_text(service, browser_page):
    browser_page.goto(service.url)
    browser_page.get_by_label("Comment").fill("idiot <script>alert(1)</script>")
    browser_page.get_by_role("button").click()
    browser_page.get_by_label("API key").fill(KEY)
    browser_page.get_by_role("button").click()
    shown = browser_page.locator("tr", has_text="insult").locator("td").nth(1).inner_text()
    assert shown == f"{service.model.scores(['idiot <script>alert(1)</script>'])[0, 0]:.3f}"


def test_mistakes_stop_it_before_it_serves(service, network, zoo_cli):
    port = httpx.URL(service.url).port
    assert "--port" in zoo_cli("serve", network, "--port", port, status=2).err
    assert "empty" in zoo_cli("serve", network, "--api-key=", status=2).err
    assert "empty" in zoo_cli("serve", network, "--host=", status=2).err


def test_requests_share_a_batch_and_a_failure_stays_with_its_own(caplog):
    batches = []

    def score(texts):
        batches.append(texts)
        return np.array([[float(text)] for text in texts])

    async def requests(*texts):
        batcher = Batcher(score)
        return await asyncio.gather(*(batcher.scores([t]) for t in texts), return_exceptions=True)

    bad = "".join(reversed("etavirp"))
    first, failed, last = asyncio.run(requests("1", bad, "3"))
    assert batches[0] == ["1", bad, "3"]
    assert (first, last) == ([1], [3]) and isinstance(failed, Refusal)
    assert "ValueError" in caplog.text and bad not in caplog.text


@settings(derandomize=True)
@given(st.text(' \n.!?a😀。"', min_size=1))
def test_sentences_add_up_to_the_text(text):
    parts = sentences(text)
    assert "".join(parts) == text
    assert all(part.strip() for part in parts) or not text.strip()
