import json
import os
import subprocess

import pytest

from support import KDDGEN, download

ROUTE = "/v1/datasets/lucs"
BODY = '{\r\n  "rows": 1e2,\r\n  "columns": "9",\r\n  "seed": 1.0,\r\n  "density": null\r\n}\r\n'


def problem(answer, status):
    assert (answer.status_code, answer.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert answer.json().keys() == {"type", "title", "status", "detail", "errors"}
    assert answer.json()["status"] == status
    return answer.json()["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_bodies_as_people_send_them(server, kind, encoding):
    answer = server.client.post(
        ROUTE, content=BODY.encode(encoding), headers={"content-type": kind} if kind else {}
    )
    assert answer.content == download("lucs", rows=100, columns=9)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"rows": NaN, "columns": 1}', "rows is nan"),
        ('{"rows": 1, "columns": 1, "density": 1e999}', "density is inf"),
        ('{"rows": 1, "columns": 1, "density": 1' + "0" * 400 + "}", "density is 1000"),
        ('{"rows": ' + "9" * 5000 + "}", "not valid JSON"),
        ('{"\\ud800": 1}', "is not a field"),
        ('{"rows": "\\ud800", "columns": 1}', "rows is"),
        ('{"rows": ' + "[" * 900 + "]" * 900 + "}", "rows is [[["),
        ("[" * 200_000, "nested too deeply"),
        ("[1]", "must be an object"),
        ("null", "must be an object"),
        ("", "is empty"),
        ("{'rows': 1}", "double quotes"),
    ],
    ids=range(12),
)
def test_bad_bodies(server, body, words):
    assert words in problem(server.client.post(ROUTE, content=body), 422)


def test_bad_addresses(server):
    assert "more than once" in problem(server.client.get(f"{ROUTE}?rows=1&rows=2&columns=1"), 422)
    assert "Did you mean 'rows'" in problem(server.client.get(f"{ROUTE}?row=1"), 422)
    assert "'planted' is not valid JSON" in problem(server.client.get(f"{ROUTE}?planted=[1"), 422)
    assert "'seed' is in the address" in problem(
        server.client.post(f"{ROUTE}?seed=1", content=BODY), 422
    )
    assert "/docs" in problem(server.client.get("/v1/datasets/other"), 404)
    assert "GET, HEAD, POST" in problem(server.client.put(ROUTE), 405)


def test_errors_are_listed_by_field(server):
    errors = server.post("subspace", points=0, dimensions=2, subspaces=[[5, 1, 1, -1]]).json()[
        "errors"
    ]
    assert [error["field"] for error in errors] == ["points", "subspaces[0].std"]


@pytest.mark.parametrize(
    ("route", "fields", "setting"),
    [
        ("lucs", {"rows": 1e12, "columns": 1, "density": 0}, "OUTPUT_BYTES"),
        ("lucs", {"rows": 1, "columns": 1e8}, "PLAN_SIZE"),
        ("lucs/preview", {"rows": 1, "columns": 1e8}, "PLAN_SIZE"),
        ("quest", {"rows": 1e9, "mean_length": 900}, "WORK"),
        ("quest/plan", {"rows": 1, "patterns": 1e7}, "PLAN_SIZE"),
        ("subspace/plan", {"points": 1e15, "dimensions": 2}, "PLAN_SIZE"),
        (
            "subspace",
            {"points": 1e8, "dimensions": 1, "subspaces": [[1e8, 1, 1e8, 1]]},
            "PLAN_SIZE",
        ),
        ("subspace", {"points": 9, "dimensions": 1e4, "rotate": True}, "PLAN_SIZE"),
        ("lucs/batch", {"recipe": {"rows": 1, "columns": 1}, "repeats": 1e5}, "BATCH_DATASETS"),
        ("lucs/batch", {"recipe": {"columns": 9}, "sweep": {"rows": [1, 1e12]}}, "OUTPUT_BYTES"),
    ],
)
def test_requests_that_are_small_to_write_and_huge_to_run(server, route, fields, setting):
    assert f"KDDGEN_MAX_{setting}" in problem(server.post(route, **fields), 422)


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("lucs", {"rows": 1e10, "columns": 1, "density": 0}),
        ("lucs", {"rows": 3000, "columns": 1e6}),
        ("quest", {"rows": 3e8, "bundle": True}),
        ("subspace", {"points": 100_000, "dimensions": 10_000}),
        ("subspace", {"points": 1e5, "dimensions": 1e4, "subspaces": [[1e5, 100, 1e4, 1]]}),
        ("subspace", {"points": 1e5, "dimensions": 50, "subspaces": [[10, 5, 1, 1]] * 10_000}),
    ],
)
def test_real_use_lies_below_the_limits(server, route, fields):
    with server.client.stream("POST", f"/v1/datasets/{route}", json=fields) as answer:
        assert answer.status_code == 200
        assert next(answer.iter_bytes())


def test_configured_limits(start_server):
    server = start_server(max_body_bytes="1kB", max_output_bytes=100_000)
    assert "1,000 bytes" in problem(server.client.post(ROUTE, content=b" " * 1001), 413)
    assert "1,000 bytes" in problem(server.client.post(ROUTE, content=iter([b" " * 600] * 2)), 413)
    assert server.post("lucs", rows=600, columns=100).is_success
    assert "limit is 100,000" in problem(server.post("lucs", rows=800, columns=100), 422)
    batch = server.post("lucs/batch", recipe={"columns": 100}, sweep={"rows": [400, 410]})
    assert "With rows=410" in problem(batch, 422)


def test_api_key_and_cors(server, start_server):
    origin = {"Origin": "https://notebook.example"}
    assert (
        "access-control-allow-origin" not in server.client.get("/healthz", headers=origin).headers
    )
    guarded = start_server(
        api_key="sesame", cors_origins="https://a.example, https://notebook.example"
    )
    for route in [*json.loads(guarded.client.get("/openapi.json").text)["paths"]]:
        if route.startswith("/v1"):
            assert "needs an API key" in problem(guarded.client.post(route, content=BODY), 401)
    assert "is wrong" in problem(
        guarded.client.get(ROUTE, headers={"Authorization": "Bearer no"}), 401
    )
    for form in ({"json": BODY}, {"access_token": "no", "json": BODY}):
        refused = guarded.client.post(ROUTE, data=form)
        assert (refused.status_code, refused.json()["status"]) == (401, 401)
        assert refused.headers["content-type"].startswith("text/plain")  # Firefox shows no other.
    answer = guarded.client.post(
        ROUTE, content=BODY, headers={"Authorization": "Bearer sesame"} | origin
    )
    assert (
        answer.content
        == guarded.client.post(ROUTE, data={"access_token": "sesame", "json": BODY}).content
    )
    assert answer.headers["cache-control"].startswith("private")
    again = guarded.client.get(
        answer.headers["content-location"], headers={"Authorization": "Bearer sesame"}
    )
    assert "Authorization" in again.headers["vary"]
    assert "X-Seed" in answer.headers["access-control-expose-headers"]
    assert "sesame" not in guarded.log


@pytest.mark.parametrize(
    ("name", "value"), [("KDDGEN_MAX_DOWNLOADS", "many"), ("KDDGEN_API_KEY", "")]
)
def test_a_bad_setting_stops_the_start(name, value):
    done = subprocess.run(
        [KDDGEN, "serve"],
        env=os.environ | {name: value},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert name in done.stderr
