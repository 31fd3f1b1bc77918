"""A real browser, someone who uses the page in it, and a proxy to put the service behind."""

import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from support import Server, free_port, need_program, wait_for

expect.set_options(timeout=30_000)

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SMALL_LAPTOP = {"width": 1366, "height": 657}
HURRY = """{
    const [later, get] = [setTimeout, fetch];
    setTimeout = (work, ms, ...more) => later(work, ms / 5, ...more);
    fetch = (url, options) => url.endsWith("/preview") ? new Promise(() => {}) : get(url, options);
}"""


@pytest.fixture(scope="module")
def browser():
    program = need_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a policy violation or a request to another host."""
    context, faults = browser.new_context(viewport=SMALL_LAPTOP), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on(
        "request", lambda r: re.match(r"data:|(blob:)?http://127\.", r.url) or faults.append(r.url)
    )
    yield page
    context.close()
    assert faults == []


class User:
    """Boxes are named by their path in the request, such as `subspaces[0].std`."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    def __getitem__(self, name):
        return self.page.locator(f'[id="{name}"]')

    def visit(self, generator, batch=None, **recipe):
        fields = {"generator": generator, "recipe": json.dumps({"seed": 1} | recipe)}
        fields |= {"batch": json.dumps(batch)} if batch else {}
        self.page.goto(f"{self.url}/#{urlencode(fields)}")

    def choose(self, label):
        self.page.get_by_label(label, exact=True).check()

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).first.click()

    def fill(self, texts):
        for name, text in texts.items():
            self[name].fill(str(text))

    def is_told(self, name, text):
        expect(self[f"{name}-error"]).to_contain_text(text)

    def sees_marked(self, *names):
        expect(self.page.locator("[aria-invalid]")).to_have_count(len(names))
        for name in names:
            expect(self[name]).to_have_attribute("aria-invalid", "true")

    def wait(self, button="download"):
        expect(self[button]).to_be_enabled()

    def save(self, button="download"):
        self.wait(button)
        with self.page.expect_download() as started:
            self[button].click()
        self.file_name = started.value.suggested_filename
        return Path(started.value.path()).read_bytes()


@pytest.fixture
def viewer(page, server):
    """Someone who waits for the page as it is."""
    return User(page, server.url)


@pytest.fixture
def user(viewer):
    """Someone for whom pauses are short and no preview is drawn, which take most of the time."""
    viewer.page.add_init_script(HURRY)
    return viewer


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """A service with a key, behind nginx and a path prefix."""
    program, port, folder = need_program("nginx"), free_port(), tmp_path_factory.mktemp("nginx")
    key = "open sesame&+"
    server = Server(folder, ready=("warming", "warm"), api_key=key, root_path="/tools/kddgen")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    site = f"listen 127.0.0.1:{port}; location /tools/kddgen/ {{ proxy_pass {server.url}/; }}"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths} server {{ {site} }} }}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        wait_for((folder / "pid").exists)
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}/tools/kddgen", key=key)
        nginx.terminate()
    server.stop()
