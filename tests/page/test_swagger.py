"""Swagger UI with its examples as they come, behind nginx with a path prefix and a key."""

import re
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import RECIPES, download


@pytest.fixture(scope="module")
def swagger(browser, guarded):
    page = browser.new_page()
    page.goto(f"{guarded.url}/docs")
    page.click("button.authorize")
    page.fill(".auth-container input", guarded.key)
    page.click(".auth-btn-wrapper .authorize")
    page.click(".btn-done")
    yield page
    page.close()


@contextmanager
def opened(swagger, operation_id):
    """Closes it again, since every open operation slows all the others."""
    operation = swagger.locator(f'.opblock[id$="-{operation_id}"]')
    heading = operation.locator("button").first
    heading.dispatch_event("click")
    yield operation
    heading.dispatch_event("click")


def execute(operation):
    """Swagger UI fills the example in some time after it shows the button, and until then it
    sends nothing."""
    if "-post_" in operation.get_attribute("id"):
        expect(operation.locator("textarea.body-param__text")).to_have_value(re.compile(r"\w"))
    address = operation.locator(".request-url")
    for _ in range(10):
        operation.locator("button.execute").dispatch_event("click")
        with suppress(AssertionError):
            expect(address).to_be_attached(timeout=5000)
            return
    pytest.fail("Swagger UI sent nothing.")


def save(operation):
    execute(operation)
    expect(operation.locator(".live-responses-table .response")).to_contain_text("Download file")
    with operation.page.expect_download() as started:
        operation.get_by_text("Download file").dispatch_event("click")
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


@pytest.mark.parametrize("generator", RECIPES)
def test_a_get_example_gives_the_file_of_its_post(swagger, generator):
    with opened(swagger, f"post_{generator}_dataset") as operation:
        posted = save(operation)
    with opened(swagger, f"get_{generator}_dataset") as operation:
        expect(operation.locator("[data-param-name=seed] input")).not_to_be_empty()
        assert save(operation) == posted
        expect(operation).to_contain_text(f"/tools/kddgen/v1/datasets/{generator}?")
    assert posted[1] == download(generator, **next(iter(RECIPES[generator].examples.values())))


def test_no_default_overrides_a_preset(swagger):
    with opened(swagger, "get_quest_dataset") as operation:
        expect(operation.locator("[data-param-name=seed] input")).not_to_be_empty()
        preset = operation.locator("[data-param-name=preset] input")
        preset.fill("T20I6D1K")
        preset.blur()
        execute(operation)
        ending = re.compile(r"/quest\?preset=T20I6D1K&seed=1$")
        expect(operation.locator(".request-url pre")).to_have_text(ending)


def test_a_preview_is_shown_inline(swagger):
    with opened(swagger, "post_lucs_preview") as operation:
        execute(operation)
        picture = operation.locator(".live-responses-table img")
        expect(picture).to_have_js_property("naturalWidth", 1000)
