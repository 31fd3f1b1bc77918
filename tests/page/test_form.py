"""The form shows what is asked for, and loses nothing."""

import json

from playwright.sync_api import expect

from support import download, unzip, wait_for


def test_the_download_is_what_was_previewed_and_the_address_restores_it(viewer, page):
    page.goto(viewer.url)
    viewer.fill({"rows": "2e3", "columns": 12, "density": "", "seed": ""})
    viewer.press("Add rule")
    rule = {"antecedent": "1, 2", "consequent": 3, "count": 5, "antecedent_count": 9}
    viewer.fill({f"planted[0].{name}": value for name, value in rule.items()})
    content, seed = viewer.save(), int(viewer["seed"].get_attribute("placeholder"))
    planted = [rule | {"antecedent": [1, 2], "consequent": [3]}]
    assert content == download("lucs", rows=2000, columns=12, planted=planted, seed=seed)
    expect(viewer["preview"]).to_have_js_property("naturalWidth", 1000)

    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(viewer["planted[0].antecedent"]).to_have_value("1, 2")
    expect(viewer["summary"]).to_contain_text(f"Seed {seed}, about 2")
    viewer.press("New seed")
    assert viewer.save() != content


def test_what_a_preset_implies_follows_the_other_fields(user):
    user.visit("subspace", preset="clique")
    expect(user["points"]).to_have_value("5000")
    user.fill({"points": 50_000})
    expect(user["noise_points"]).to_have_value("5000")
    user.fill({"points": 2500})
    expect(user["subspaces[4].points"]).to_have_value("450")
    assert user.save() == download("subspace", preset="clique", points=2500)

    user["starter"].select_option("figure1")
    user["more"].locator("summary").click()
    user.fill({"value_range": "0, 1"})
    expect(user["std"]).to_have_value("0.005")
    expect(user["subspaces[0].std"]).to_have_attribute("placeholder", "0.005")
    user["multi_membership"].uncheck()
    user.is_told("subspaces[2]", "tick Multi membership")

    user["starter"].select_option("null")
    user.press("New seed")
    expect(user["subspaces"]).to_contain_text("There are no subspaces.")
    expect(user["subspaces"]).not_to_contain_text("drawn")


def test_a_preset_is_edited_as_rows_and_chosen_again(user):
    user.visit("subspace", preset="parsons", seed=7)
    expect(user["subspaces[1].dimensions"]).to_have_value("[1, 2]")
    expect(user["starter"].locator(":checked")).to_contain_text("parsons: ")
    user.press("Remove Subspace 1")
    user.press("List clusters one by one")
    user.fill({"subspaces[0].clusters[1].center": "7 -8", "subspaces[0].std": "1, 5"})
    [subspace] = json.loads(unzip(user.save())["manifest.json"])["truth"]["subspaces"]
    assert [cluster["std"] for cluster in subspace["clusters"]] == [[1, 5], [1, 5]]
    assert subspace["clusters"][1]["center"] == [7, -8]

    expect(user["starter"].locator(":checked")).to_have_text("parsons, edited")
    user["starter"].select_option("parsons")
    assert user.save() == download("subspace", preset="parsons", seed=7)


def test_a_shorthand_preset_is_spelled_out_when_it_is_edited(user):
    user.visit("quest", preset="T5I2D1K")
    user.fill({"rows": 200})
    assert user.save() == download("quest", rows=200, mean_length=5, mean_pattern_length=2)
    expect(user["mean_length"]).to_have_value("5")


def test_a_form_survives_another_generator_back_and_a_reload(user, page):
    page.goto(user.url)
    user.press("Add itemset")
    user.fill({"planted[0].items": "1 2"})
    user.choose("quest")
    user.fill({"items": 77})
    user.choose("lucs")
    expect(user["planted[0].items"]).to_have_value("1 2")
    user["starter"].select_option("Heavy-tailed baskets")
    expect(user["planted[0].items"]).to_have_count(0)
    page.go_back()
    expect(user["planted[0].items"]).to_have_value("1 2")
    page.go_back()
    expect(user["items"]).to_have_value("77")
    page.reload()
    user.choose("lucs")
    expect(user["planted[0].items"]).to_have_value("1 2")


def test_a_failed_plan_is_asked_for_again(user, page):
    page.route("**/plan", lambda route: route.abort())
    user.visit("subspace", preset="rail")
    expect(user["problem"]).to_contain_text("cannot be reached")
    expect(user["starter"]).to_have_value("rail")
    page.unroute("**/plan")
    expect(user["points"]).to_have_value("1500")
    expect(user["problem"]).to_be_hidden()


def test_a_slow_answer_never_overwrites_a_newer_one(user, page):
    held = []
    page.route("**/lucs?dry_run=true", lambda route: held.append(route), times=1)
    user.visit("lucs", rows=10, columns=3, seed=1)
    wait_for(lambda: page.wait_for_timeout(20) or held)
    user.fill({"seed": 2})
    user.wait()
    held[0].continue_()
    assert user.save() == download("lucs", rows=10, columns=3, seed=2)
    expect(user["snippet-curl"]).to_contain_text("lucs-2.txt")


def test_all_that_an_address_brings_is_shown_as_text(user, page):
    markup = '"><img id=injected src=x>'
    user.visit("lucs", rows=markup, columns=3, format="xls", header="maybe")
    user.is_told("rows", "<img id=injected")
    for name, value in {"rows": markup, "format": "xls", "header": "maybe"}.items():
        expect(user[name]).to_have_value(value)
    assert user["injected"].count() == 0

    user.visit("subspace", points=10, dimensions=3, subspaces=[[5, 2, 1, 0.5]], colour="red")
    expect(user["subspaces[0].std"]).to_have_value("0.5")
    user.is_told("colour", "is not a field")
    user.fill({"colour": ""})
    user.wait()

    page.goto(f"{user.url}/#generator=lucs&recipe=%7Bbroken")
    expect(user["notice"]).to_contain_text("damaged")
    user.press("New seed")
    expect(user["notice"]).to_have_count(0)


def test_by_keyboard_at_phone_width_in_the_dark(viewer, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    viewer.visit("subspace", preset="rail")
    expect(viewer["preview"]).to_be_visible()
    expect(viewer["download"]).to_be_in_viewport(ratio=1)
    expect(page.locator("html")).to_have_css("background-color", "rgb(20, 24, 30)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert viewer["preview"].bounding_box()["width"] >= 900
    viewer.wait()
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "download":
            break
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "subspace-1.zip"
