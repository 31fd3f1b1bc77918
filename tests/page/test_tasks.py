"""Answer keys, scores and suites."""

import json

import pytest
from playwright.sync_api import expect

from support import unzip

RECIPES = {"lucs": {"rows": 50, "columns": 8}, "sequences": {"rows": 50, "items": 30}}


@pytest.mark.parametrize("generator", RECIPES)
def test_the_key_is_downloaded_and_a_pasted_result_is_scored(user, server, generator):
    recipe = RECIPES[generator] | {"seed": 1}
    user.visit(generator, **recipe)
    user["tasks"].locator("summary").first.click()
    user["task.kind"].select_option("closed")
    user["task.format"].select_option("spmf")
    user.fill({"task.top": "", "task.min_support": "30%"})
    user.press("0.3")
    key = user.save("download-key")
    options = {"kind": "closed", "min_support": 0.3, "format": "spmf"}
    assert key == server.post(f"{generator}/key", recipe=recipe, **options).content

    user.fill({"found": key.decode()})
    expect(user["score"]).to_contain_text("The result is correct.")
    user.fill({"seed": 2})
    expect(user["score"]).to_contain_text("The result is wrong.")
    user.fill({"found": key.decode() + "what (is) this?"})
    user.is_told("found", str(len(key.splitlines()) + 1))
    expect(user["score"]).to_be_empty()


def test_a_file_of_labels_is_scored(user):
    user.visit("subspace", preset="parsons", only="point_labels", header=False)
    labels = user.save()
    user["tasks"].locator("summary").first.click()
    user["found-file"].set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": labels}
    )
    ari = user["score"].get_by_role("row", name="Adjusted Rand")
    expect(ari.get_by_role("cell").first).to_have_text("1")


def test_a_suite_is_chosen(user, server):
    user.visit("subspace", points=10, dimensions=2)
    user.choose("Batch mode")
    user["suite"].select_option("noise")
    expect(user["starter"]).to_have_value("noise")
    expect(user["noise_share"]).to_have_attribute("placeholder", "varies")
    content = user.save()
    assert content == server.post("subspace/batch", suite="noise", recipe={"seed": 1}).content
    manifests = [json.loads(text) for name, text in unzip(content).items() if "manifest" in name]
    expect(user["summary"]).to_contain_text("downloads")
    expect(user["dimensions"]).to_have_value(str(manifests[0]["recipe"]["dimensions"]))
