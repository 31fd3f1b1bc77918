"""From a user's file to its twin."""

import numpy as np
from playwright.sync_api import expect

from support import download

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def fitted(server, subject, text, **options):
    return server.client.post(f"/v1/fit/{subject}", content=text, params=options).json()["recipe"]


def test_a_dropped_file_of_baskets_gives_a_twin_that_outlasts_a_reload(user, page, server):
    random = np.random.default_rng(1)
    text = "".join(f"{' '.join(map(str, random.choice(400, 5, False)))}\n" for _ in range(500))
    user.visit("lucs", rows=10, columns=3)
    user.wait()
    page.evaluate(DROP, ["<b>shop.dat", text])
    user.press("baskets")
    expect(user["fit-report"]).to_contain_text("How the twin compares with <b>shop.dat")
    expect(user["fit-picture"]).to_have_js_property("naturalWidth", 1000)
    expect(user["rows"]).to_have_value("500")
    user.fill({"rows": 2000, "seed": 1})
    user.wait()
    assert "model" not in page.url
    page.reload()
    assert user.save() == download(
        "basket_twin", **fitted(server, "baskets", text) | {"rows": 2000}
    )


def test_a_refused_table_is_fitted_again_with_an_option(user, server, tmp_path):
    values = np.random.default_rng(1).integers(0, 50, (200, 2))
    lines = (f"customer {index},{age},{size}\n" for index, (age, size) in enumerate(values))
    text = "full name,age,shoe size\n" + "".join(lines)
    (tmp_path / "people.csv").write_text(text)
    user.visit("lucs", rows=10, columns=3)
    user.choose("your file")
    user.choose("table")
    user["file"].set_input_files(tmp_path / "people.csv")
    user.is_told("fit.drop", "full name")
    expect(user["download"]).to_be_disabled()

    user.fill({"fit.drop": "full name"})
    user.press("Add subspace")
    user.fill({"subspaces[0].points": 50, "subspaces[0].dimensions": "age, shoe size", "seed": 1})
    recipe = fitted(server, "table", text, drop='["full name"]')
    subspaces = [{"points": 50, "dimensions": [0, 1]}]
    assert user.save() == download("table_twin", **recipe, subspaces=subspaces)

    (tmp_path / "people.csv").unlink()
    user.fill({"fit.drop": "full name, age"})
    user.is_told("file", "people.csv has changed")
