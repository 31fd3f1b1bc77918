import json
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

DOCUMENT = json.loads((ROOT / "openapi" / "openapi.json").read_text())
OPERATIONS = [
    (path, method)
    for path, methods in DOCUMENT["paths"].items()
    for method in methods
    if not path.startswith("/v1/fit/")  # Those take a file; see test_questions.py.
]


def test_the_exported_document_is_current(server):
    assert server.client.get("/openapi.json").json() == DOCUMENT, "run: make openapi"


def test_every_field_is_described():
    for name, schema in DOCUMENT["components"]["schemas"].items():
        assert all(field.get("description") for field in schema["properties"].values()), name


@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_every_example_works(server, path, method):
    operation = DOCUMENT["paths"][path][method]
    if method == "get":
        given = [each for each in operation.get("parameters", []) if "examples" in each]
        requests = [
            {"params": {p["name"]: next(iter(p["examples"].values()))["value"] for p in given}}
        ]
    else:
        examples = operation["requestBody"]["content"]["application/json"]["examples"]
        requests = [{"json": example["value"]} for example in examples.values()]
    assert requests
    for request in requests:
        answer = server.client.request(method, path, **request)
        assert answer.status_code == 200
        assert (
            answer.headers["content-type"].partition(";")[0]
            in operation["responses"]["200"]["content"]
        )


def test_schemathesis_finds_no_fault(start_server, tmp_path):
    server = start_server(max_output_bytes="2MB", max_plan_size=200_000, max_batch_datasets=20)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_headers_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--seed=1", "--max-examples=15", "--phases=examples,fuzzing", f"--checks={checks}"]
    command += ["--generation-database=none", "--suppress-health-check=all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]
    assert server.metric("kddgen_requests_total") > 500
    assert "outcome=failed" not in server.log
