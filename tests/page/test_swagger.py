"""Swagger UI, with its examples as they come."""

from pathlib import Path

from playwright.sync_api import expect

from support import download


def execute(page, operation_id):
    operation = page.locator(f'.opblock[id$="-{operation_id}"]')
    operation.locator("button").first.click()
    operation.locator("button.execute").click()
    return operation


def save(page, operation):
    with page.expect_download() as started:
        operation.get_by_text("Download file").click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def test_every_get_example_gives_the_file_of_its_post(page, server):
    paths = server.client.get("/openapi.json").json()["paths"]
    datasets = [path for name, path in paths.items() if name.startswith("/v1/") and "get" in path]
    assert len(datasets) >= 3
    page.goto(f"{server.url}/docs")
    for path in datasets:
        get, post = (save(page, execute(page, path[way]["operationId"])) for way in ("get", "post"))
        assert get == post


def test_a_preset_typed_into_the_get_form_is_not_overridden(page, server):
    page.goto(f"{server.url}/docs")
    for generator, preset in [("subspace", "rail"), ("quest", "T20I6D1K")]:
        operation = execute(page, f"get_{generator}_dataset")
        boxes = operation.locator("tr[data-param-name]:not([data-param-name=seed])")
        for box in boxes.locator(":is(input, select):not(.examples-select *)").all():
            is_select = box.evaluate("box => box.tagName == 'SELECT'")
            is_preset = box.evaluate("box => box.closest('tr').dataset.paramName == 'preset'")
            if is_preset:
                (box.select_option if is_select else box.fill)(preset)
        with page.expect_response(lambda response: "preset=" in response.url) as answered:
            operation.locator("button.execute").click()
        assert answered.value.body() == download(generator, preset=preset)


def test_it_authorises_behind_a_prefix(page, guarded):
    page.goto(f"{guarded.url}/docs")
    page.click("button.authorize")
    page.fill(".auth-container input", guarded.key)
    page.click(".auth-btn-wrapper .authorize")
    page.click(".btn-done")
    for way in ("post", "get"):
        operation = execute(page, f"{way}_lucs_dataset")
        expect(operation).to_contain_text("/tools/kddgen/v1/datasets/lucs?")
        assert save(page, operation)[1] == download("lucs", rows=1000, columns=30, density=10)


def test_it_shows_a_preview_inline(page, server):
    page.goto(f"{server.url}/docs")
    picture = execute(page, "post_subspace_preview").locator(".live-responses-table img")
    expect(picture).to_have_js_property("naturalWidth", 1000)
