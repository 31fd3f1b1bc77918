"""Downloads in Firefox, behind nginx with a path prefix and a key."""

import pytest
from marionette_driver.marionette import Marionette

from support import download, free_port, need_program, wait_for

# The page has checked its request by the time of a click. So that the service refuses it all the
# same, as it does when it is busy or has been set up anew, this changes it on its way out.
SPOIL_THE_REQUEST = """
const submit = HTMLFormElement.prototype.submit;
HTMLFormElement.prototype.submit = function () {
    this.elements.json.value = '{"rows": 1e13, "columns": 3}';
    submit.call(this);
};
"""


@pytest.fixture
def firefox(tmp_path):
    (tmp_path / "downloads").mkdir()
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path / "downloads"),
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.trr.mode": 5,
    }
    driver = Marionette(
        bin=need_program("firefox-esr"),
        app="fxdesktop",
        port=free_port(),
        headless=True,
        prefs=preferences,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    driver.start_session()
    driver.timeout.implicit = 30
    yield driver
    driver.cleanup()


def test_a_download_and_a_refused_one(firefox, guarded, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def saved():
        return {file.name: file.read_bytes() for file in (tmp_path / "downloads").iterdir()}

    firefox.navigate(f"{guarded.url}/")
    find("#key").send_keys(guarded.key)
    find("#download:enabled").click()
    wait_for(lambda: "downloads" in find("#summary").text, 30)
    expected = {"lucs-1.txt": download("lucs", rows=1000, columns=30, density=10)}
    wait_for(lambda: saved() == expected)

    firefox.execute_script(SPOIL_THE_REQUEST, sandbox=None)
    find("#download").click()
    assert "KDDGEN_MAX_OUTPUT_BYTES" in find("#problem p").text
    assert saved() == expected
