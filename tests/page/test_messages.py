"""A message sits by its box, in the form's words, in view, for as long as it is true."""

from playwright.sync_api import expect

from support import download

QUESTIONS = [
    ("rows", "1.000", ["1000", "1"]),
    ("rows", "5,000", ["5000", "5"]),
    ("rows", "1 000 000", ["1000000"]),
    ("density", "2,5", ["2.5"]),
    ("density", "30%", ["30"]),
    ("planted[0].items", "2, 1.000", ["2, 1000", "2, 1"]),
]


def test_a_number_that_can_be_read_in_two_ways_is_asked_about(user):
    user.visit("lucs", rows=10, columns=3, planted=[{"items": [1], "count": 1}])
    for name, text, readings in QUESTIONS:
        user.fill({name: text})
        expect(user[f"{name}-error"].get_by_role("button")).to_have_text(readings)
        expect(user["download"]).to_be_disabled()
        user.press(readings[0])
        expect(user[name]).to_have_value(readings[0])

    user.visit("subspace", points=10, dimensions=2, subspaces=[[5, 2, 1, 1]])
    user.fill({"subspaces[0].std": "1,5"})
    expect(user["subspaces[0].std-error"].get_by_role("button")).to_have_text(["1.5", "[1, 5]"])


def test_nothing_is_offered_for_a_refused_form(user, page):
    user.visit("lucs", rows=10, columns=3)
    user.wait()
    user.fill({"density": 150})
    expect(page.get_by_label("Copy the curl line")).to_be_disabled(timeout=1)
    user.is_told("density", "Density is 150, but it must be at most 100.")
    expect(page.get_by_label("Copy the curl line")).to_be_disabled()
    user.fill({"density": 50, "rows": "1e13"})
    expect(user["problem"]).to_contain_text("KDDGEN_MAX_OUTPUT_BYTES")
    expect(user["download"]).to_be_disabled()
    user.sees_marked()


def test_a_new_rule_is_asked_for_its_own_fields_and_its_boxes_stay(user):
    user.visit("lucs", rows=10, columns=3, zipf_exponent=2)
    expect(user["zipf_exponent-error"]).to_be_visible()
    user.fill({"zipf_exponent": ""})
    user.press("Add rule")
    expect(user["problem"]).to_have_text(
        "Rule 1: Fill in Antecedent, Consequent, Count and Antecedent count. Show"
    )
    expect(user["planted[0].antecedent-help"]).to_be_visible()

    def places():
        row, count = (user[name].bounding_box() for name in ("planted[0]", "planted[0].count"))
        return count["x"] - row["x"], count["y"] - row["y"], count["width"]

    before = places()
    rule = {"antecedent": "1, 0", "consequent": 2, "antecedent_count": 4, "count": 5}
    user.fill({f"planted[0].{name}": text for name, text in rule.items()})
    user.is_told("planted[0].antecedent", "Value 2 of Antecedent is 0")
    user.fill({"planted[0].antecedent": 1})
    user.is_told("planted[0].count", "raise Antecedent count")
    assert places() == before


def test_rows_are_named_by_their_titles(user):
    user.visit("subspace", points=10, dimensions=3, subspaces=[[4, 2, 2, 1], [5, 2, 2, 1]])
    user.fill({"subspaces[1].dimensions": 4})
    expect(user["problem"]).to_contain_text("Subspace 2: Dimensions is 4, but there are only 3")
    user.fill({"subspaces[1].dimensions": 1, "subspaces[1].points": 11})
    user.is_told("subspaces[1]", "Subspace 2 needs 11 points")

    user["more"].locator("summary").click()
    user.fill({"subspaces[1].points": 5, "separation": 900})
    user.is_told("separation", "fits")
    user.sees_marked("separation")
    offer = user["separation-error"].inner_text().split(" fits")[0].split()[-1]
    user.fill({"separation": offer})
    user.wait()


def test_a_batch_marks_the_box_that_is_wrong_in_view(user):
    user.visit("lucs", rows=10, columns=3)
    user.choose("Batch mode")
    right = {"sweep.rows.start": 10, "sweep.rows.end": 30, "sweep.rows.step": 10, "repeats": 2}
    right |= {"sweep.density.start": 50, "sweep.density.end": 100, "sweep.density.step": 50}
    user.fill(right)
    expect(user["rows"]).to_be_disabled()
    for name, text, words in [
        ("sweep.rows.end", "5,000", "Do you mean"),
        ("sweep.rows.step", "30%", "Step is '30%'"),
        ("sweep.rows.step", "", "Fill in Step."),
        ("sweep.rows.start", 0, "Rows is 0"),
        ("sweep.density.end", 150, "Density is 150"),
        ("repeats", 0, "Repeats is 0"),
    ]:
        user.fill({name: text})
        user.is_told(name, words)
        user.sees_marked(name)
        for shown in (f"{name}-error", "problem", "download"):
            expect(user[shown]).to_be_in_viewport(ratio=0.9)
        user.fill({name: right[name]})
    user.wait()


def test_a_failed_download_is_told_until_its_cause_is_gone(user, page):
    user.visit("lucs", rows=10, columns=3)
    user.wait()
    page.route("**/v1/**", lambda route: route.abort())
    user.press("Download")
    expect(user["problem"]).to_contain_text("cannot be reached")
    page.unroute("**/v1/**")
    expect(user["problem"]).to_be_hidden()

    busy = {"status": 503, "body": '{"detail": "It is at capacity."}', "content_type": "text/plain"}
    page.route("**/datasets/lucs", lambda route: route.fulfill(**busy), times=1)
    user.press("Download")
    expect(user["problem"]).to_have_text("The download did not start. It is at capacity.")
    assert user.save() == download("lucs", rows=10, columns=3)
    expect(user["problem"]).to_be_hidden()
