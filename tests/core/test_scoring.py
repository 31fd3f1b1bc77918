import contextlib
import gzip
import itertools
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.cluster import KMeans, SpectralCoclustering

import kddgen
from kddgen.kinds.matrices.scoring.clustering import Clustering
from kddgen.kinds.matrices.scoring.measures import compare
from kddgen.kinds.matrices.scoring.request import ScoreRequest
from kddgen.kinds.matrices.scoring.truth import score

PERFECT = {"ce": 0, "rnia": 0, "e4sc": 1, "f1": 1, "f1_merged": 1, "ari": 1, "nmi": 1}
WORST = {name: 1 - best for name, best in PERFECT.items()}
RECIPE = {"points": 12, "dimensions": 4, "subspaces": [[5, 2, 1, 1], [4, 3, 1, 1]], "seed": 1}
LABELS = [0, 0, 1, -1, 1, 1, 0, 2, 2, -1, 0, 1]
POINTS = [[0, 1, 6, 10], [2, 4, 5, 11], [7, 8]]
DIMENSIONS = [[0, 1], [1, 2, 3], [3]]
CLUSTERS = [{"points": p, "dimensions": d} for p, d in zip(POINTS, DIMENSIONS, strict=True)]
ROWS = np.array([np.isin(range(12), points) for points in POINTS])
COLUMNS = np.array([np.isin(range(4), dimensions) for dimensions in DIMENSIONS])
TRUE = "1 1 0 0 4 0 1 6 10\n0 1 1 1 4 2 4 5 11\n0 0 0 1 2 7 8\n"


@pytest.fixture(scope="module")
def matrix():
    return kddgen.make_subspace(**RECIPE)


@pytest.fixture(scope="module")
def in_all_dimensions(matrix):
    return matrix.score([{"points": points, "dimensions": range(4)} for points in POINTS])


def scores_of(true, found, shape):
    sides = (
        Clustering.of([(i, *map(np.array, cluster)) for i, cluster in enumerate(side)], shape)
        for side in (true, found)
    )
    return compare(*sides).to_fields()


def test_the_worked_example():
    true = [([2, 3], range(4)), ([3, 4], [5, 6]), ([6, 7, 8], [3, 4, 5])]
    found = [([2, 3], [0, 1]), ([2, 3], [2, 3]), (range(4, 8), [5, 6])]
    scores = scores_of(true, found, (9, 7))
    assert [*scores.values()][:3] == pytest.approx([19 / 25, 13 / 25, 35 / 74])


def plain_merged_f1(true, found, points):
    classes = [*dict.fromkeys(map(frozenset, true))]
    noise = frozenset(range(points)).difference(*classes)
    merged = {each: set() for each in [noise, *classes] if each}
    for cluster in found:
        merged[max(merged, key=lambda c, f=cluster: len(c & f) ** 2 / len(c))] |= cluster
    return np.mean([2 * len(c & merged[c]) / (len(c) + len(merged[c])) for c in classes])


def plain_scores(true, found):
    def two_way(ps, qs):
        there, back = (
            np.mean([max(2 * len(p & q) / (len(p) + len(q)) for q in b) for p in a])
            for a, b in ((ps, qs), (qs, ps))
        )
        return 2 * there * back / (there + back) if there else 0

    cells = [[set(itertools.product(*cluster)) for cluster in side] for side in (true, found)]
    t, f = (Counter(itertools.chain(*side)) for side in cells)
    union, intersection = (t | f).total(), (t & f).total()
    few, many = sorted(cells, key=len)
    matched = max(
        sum(len(p & q) for p, q in zip(few, order, strict=False))
        for order in itertools.permutations(many)
    )
    rows = [[set(cluster[0]) for cluster in side] for side in (true, found)]
    return {
        "ce": 1 - matched / union,
        "rnia": 1 - intersection / union,
        "e4sc": two_way(*cells),
        "f1": two_way(*rows),
        "f1_merged": plain_merged_f1(*rows, 6),
    }


INDEXES = st.lists(st.integers(0, 5), min_size=1, max_size=6)
CLUSTERINGS = st.lists(st.tuples(INDEXES, INDEXES), min_size=1, max_size=4)


@given(CLUSTERINGS, CLUSTERINGS)
def test_scores_match_their_definitions(true, found):
    scores, expected = scores_of(true, found, (6, 6)), plain_scores(true, found)
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores_of(true, true[::-1], (6, 6)) == PERFECT


@given(CLUSTERINGS, st.lists(st.integers(-1, 3), min_size=6, max_size=6))
def test_ari_and_nmi_are_scikit_learns_on_the_lowest_ids(true, labels):
    lowest = [next((i for i, c in enumerate(true) if point in c[0]), -1) for point in range(6)]
    found = [(np.flatnonzero(np.equal(labels, label)), [0]) for label in range(4)]
    scores = scores_of(true, found, (6, 6))
    assert scores["ari"] == pytest.approx(metrics.adjusted_rand_score(lowest, labels))
    assert scores["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(lowest, labels))


@pytest.mark.parametrize(
    "fields",
    [{"preset": "mdcgen"}, {"points": 900, "dimensions": 9, "multi_membership": True, "parts": 3}],
)
def test_the_labels_score_perfectly(fields):
    dataset = kddgen.make_subspace(**fields, seed=1)
    masks = [dataset.cluster_labels == id_ for id_ in np.unique(dataset.cluster_labels)[1:]]
    found = [{"points": mask.any(axis=1), "dimensions": mask.any(axis=0)} for mask in masks]
    assert dataset.score(found[::-1]) == PERFECT
    assert kddgen.score_subspace(dataset.manifest["recipe"], found) == PERFECT


def test_nothing_found_and_nothing_to_find():
    null, cluster = {"preset": "null", "seed": 1}, {"points": [0], "dimensions": [0]}
    assert kddgen.score_subspace(null, []) == PERFECT
    assert kddgen.score_subspace(null, [cluster]) == WORST
    assert kddgen.score_subspace({"preset": "figure1", "seed": 1}, []) == WORST


WORDS = ["abc"[label] if label >= 0 else "noise" for label in LABELS]


@pytest.mark.parametrize(
    ("found", "noise"),
    [
        (LABELS, None),
        (np.array(LABELS, np.int8), None),
        (np.array(LABELS, float)[:, None], None),
        (pd.Series(LABELS, dtype="Int64"), None),
        (pd.DataFrame({"cluster": LABELS}), None),
        ([10**12 * label for label in LABELS], None),
        ([*LABELS[:3], -2, *LABELS[4:]], None),
        (np.array(LABELS).astype(str), None),
        (np.array(LABELS) + 1, 0),
        (np.array(LABELS) + 1, "0"),
        ([str(label).replace("-", "\N{MINUS SIGN}") for label in LABELS], None),
        ([label if label >= 0 else "none" for label in LABELS], "none"),
        (WORDS, "noise"),
        (pd.Series(WORDS, dtype="category"), "noise"),
        (POINTS, None),
        ([set(points) for points in POINTS], None),
        (map(np.nonzero, ROWS), None),
        ([{"points": points} for points in POINTS], None),
        (dict(zip("abc", POINTS, strict=True)), None),
        (ROWS, None),
        (ROWS.T, None),
        (ROWS.astype(int).tolist(), None),
        (sparse.csr_array(ROWS.T), None),
        ([*ROWS, np.zeros(12, bool)], None),
    ],
)
def test_forms_without_dimensions(matrix, in_all_dimensions, found, noise):
    assert matrix.score(found, noise=noise) == pytest.approx(in_all_dimensions)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "form",
    [
        lambda rows, columns: (rows, columns),
        lambda rows, columns: [rows.tolist(), columns.tolist()],
        lambda rows, columns: (rows.astype(int), columns.astype(int)),
        lambda rows, columns: [*zip(rows, columns, strict=True)],
        lambda rows, columns: [*zip(POINTS, DIMENSIONS, strict=True)][: len(rows)],
        lambda rows, columns: [
            {"points": (1 * r).tolist(), "dimensions": (1 * c).tolist()}
            for r, c in zip(rows, columns, strict=True)
        ],
    ],
)
def test_forms_with_dimensions(matrix, form, count):
    assert matrix.score(form(ROWS[:count], COLUMNS[:count])) == matrix.score(CLUSTERS[:count])


def test_0_and_1_in_two_dimensions_are_read_as_the_points_are():
    flat = kddgen.make_subspace(points=12, dimensions=2, subspaces=[[5, 1, 1, 1]], seed=1)
    both, second = (flat.score([(POINTS[0], chosen)]) for chosen in ([True, True], [1]))
    assert flat.score([(POINTS[0], [0, 1])]) == both != second
    assert flat.score([(1 * ROWS[0], [0, 1])]) == second


def test_fitted_estimators_and_one_mask(matrix):
    means = KMeans(2, random_state=1).fit(matrix.data)
    assert matrix.score(means)["ari"] == pytest.approx(
        metrics.adjusted_rand_score(matrix.point_labels, means.labels_)
    )
    model = SpectralCoclustering(2, random_state=1).fit(abs(matrix.data))
    assert matrix.score(model) == matrix.score([model.get_indices(i) for i in range(2)])
    assert matrix.score(ROWS[0]) == matrix.score([{"points": POINTS[0]}])


def test_matches(matrix):
    points = np.flatnonzero(matrix.point_labels == 1)
    dimensions = matrix.manifest["truth"]["subspaces"][0]["dimensions"]
    other, noise = min({0, 1, 2, 3} - {*dimensions}), np.flatnonzero(matrix.point_labels == 0)
    found = [([], [0]), (points[:1], dimensions), ([*points[1:], noise[0]], [dimensions[0], other])]
    first, second = matrix.score(found, matches=True)["matches"]
    assert first == {
        "cluster": 1,
        "found": 2,
        "f1": 2 * 4 / (10 + 10),
        "shared_points": 4,
        "missing_points": 1,
        "extra_points": 1,
        "missing_dimensions": dimensions[1:],
        "extra_dimensions": [other],
    }
    assert (second["cluster"], second["found"], second["missing_points"]) == (2, None, 4)


@pytest.mark.parametrize(
    ("found", "fields", "words"),
    [
        ([([12], [0])], {}, "found[0].points has the index 12, but the dataset's points run from"),
        ([([0], [4])], {}, "found[0].dimensions has the index 4"),
        ([([0, -1], [0])], {}, "found[0].points has the index -1"),
        ([([0], [0, 1, 1, 0, 0])], {}, "is a mask of 5 dimensions, but the dataset has 4"),
        ([([0], [])], {}, "found[0].dimensions is empty"),
        ([([3, True], [0])], {}, "mixes numbers with true or false"),
        ([{"points": [0], "dims": [0]}], {}, "'dims' is not a field"),
        ([{"dimensions": [0]}], {}, "found[0].points is required"),
        ([{"points": 3}], {}, "it must be a list"),
        (LABELS[1:], {}, "found has 11 labels, but the dataset has 12 points"),
        ([0.5] * 12, {}, "found has 0.5 where a whole number belongs"),
        ([None, *LABELS[1:]], {}, "found has null where a whole number belongs"),
        ([None, *WORDS[1:]], {}, "found has null where a label belongs"),
        (np.arange(48).reshape(12, 4) % 3, {}, "has 4 numbers for each point"),
        (LABELS, {"noise": "noise"}, "the labels are numbers"),
        (LABELS, {"noise": 1.5}, "noise is 1.5, but it must be a whole number or a name"),
        ([*LABELS[1:], "(1)"], {}, "has '(1)' among labels that are numbers"),
        (CLUSTERS, {"noise": 0}, "noise names a label, but found has none"),
        (LABELS, {"points": 13}, "points is 13, but the dataset has 12"),
        (7, {}, "found is 7, but it must be a label for each point"),
        ("absent.txt", {}, "absent.txt cannot be read"),
        ("1\nNA\n1\n", {}, "has 'NA' where the label of point 1 belongs"),
        ("0,1\n2,1\n1,0\n", {}, "has '2 1' where the label of point 1 belongs"),
        ("DIM=4\n1 1 0 0 3 5 6\n", {}, "Line 2 of found announces 3 rows, but lists 2"),
        ("DIM=4 1 1 0 0 3 5 6\n", {}, "Line 1 of found announces 3 rows, but lists 2"),
        ("DIM=4\n1 1 0 x 1 5\n", {}, "Line 2 of found has 'x' where a whole number belongs"),
        ("DIM=3\n1 1 0 1 5\n", {}, "is a mask of 3 dimensions, but the dataset has 4"),
        ("# Cluster: c\n# Cluster size: 2\nID=1 0.5\n", {}, "announces 2 points, but lists 1"),
        ("# Cluster: c\nID=0 0.5\n", {}, "has the index 0, but the dataset's points run from 1"),
    ],
)
def test_refusals(matrix, found, fields, words):
    with pytest.raises(kddgen.RecipeError) as caught:
        matrix.score(found, **fields)
    assert words in str(caught.value)


WORD = st.sampled_from(
    [*'01 \n,;"#[]', "DIM=4", "1 1 0 0 ", "# Cluster: c\n", "ID=", "x", "9" * 30, "²"]
)
TEXT = st.lists(WORD, max_size=30).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.integers() | st.floats() | TEXT,
    lambda inner: (
        st.lists(inner, max_size=4)
        | inner.map(lambda value: [value] * 12)
        | st.dictionaries(st.sampled_from(["points", "dimensions", "found", "recipe"]), inner)
    ),
    max_leaves=12,
)


@given(VALUES)
def test_any_request_is_scored_or_refused(matrix, found):
    with contextlib.suppress(kddgen.RecipeError):
        scores = score(matrix.plan, ScoreRequest.parse({"found": found, "matches": True}))
        assert 0 <= scores.rnia <= scores.ce <= 1


def test_any_name_reaches_the_answer(matrix):
    request = ScoreRequest.parse({"found": ["\ud800"] * 12, "matches": True})
    answer = b"".join(matrix.plan.kind.scorer.answer(matrix, request).file.chunks())
    assert json.loads(answer)["matches"][0]["found"] == "\ud800"


def test_a_score_needs_the_seed():
    with pytest.raises(kddgen.RecipeError, match="seed is required"):
        kddgen.score_subspace({"preset": "figure1"}, [])


@pytest.mark.parametrize(
    "text",
    [
        "DIM=4;FILE=data 2.arff\n" + TRUE,
        "DIM=4;FILE=run 2\n" + TRUE,
        "DIM=4 " + TRUE,
        "dim = 4;" + TRUE,
        "DIM=4;FILE=data.arff " + TRUE,
        "GLASS TRUE CLUSTER\n" + TRUE,
        TRUE,
        "\ufeff\nDIM=4\n" + TRUE.replace("\n", " \r\n\r\n") + "1 1 1 1 0\n",
        json.dumps(CLUSTERS),
        json.dumps({"algorithm": "mine", "found": "DIM=4\n" + TRUE}),
    ],
)
def test_files_of_clusters(matrix, tmp_path, text):
    (tmp_path / "found").write_text(text, encoding="utf-8")
    assert matrix.score(tmp_path / "found") == matrix.score(CLUSTERS)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("l.txt", lambda path: np.savetxt(path, LABELS)),
        ("l.txt.gz", lambda path: np.savetxt(path, LABELS, "%d", header="labels")),
        ("l.npy", lambda path: np.save(path, LABELS)),
        ("l.csv", lambda path: pd.Series(LABELS).to_csv(path)),
        ("l.csv", lambda path: pd.Series(LABELS, name="my label").to_csv(path, index=False)),
        ("l.csv", lambda path: pd.Series(LABELS, range(1, 13)).to_csv(path, sep=";", quoting=1)),
        ("l.txt", lambda path: path.write_text(", ".join(map(str, LABELS)), "utf-16")),
        ("l.json", lambda path: path.write_text(json.dumps({"found": WORDS, "noise": "noise"}))),
    ],
)
def test_files_of_labels(matrix, in_all_dimensions, tmp_path, name, write):
    write(tmp_path / name)
    assert matrix.score(str(tmp_path / name)) == pytest.approx(in_all_dimensions)


def test_a_request_never_names_a_file(matrix, tmp_path):
    (tmp_path / "found.json").write_text(json.dumps(CLUSTERS))
    with pytest.raises(kddgen.RecipeError, match="has 1 labels"):
        score(matrix.plan, ScoreRequest.parse({"found": str(tmp_path / "found.json")}))


def test_a_result_for_other_data_is_refused(matrix, tmp_path):
    def scored(recipe):
        (tmp_path / "found.json").write_text(json.dumps({"recipe": recipe, "found": CLUSTERS}))
        return matrix.score(tmp_path / "found.json")

    assert scored(RECIPE | {"format": "arff"}) == matrix.score(CLUSTERS)
    assert scored(matrix.manifest["recipe"]) == matrix.score(CLUSTERS)
    for name, value in {"seed": 2, "points": 13, "parts": 2, "rows": 5}.items():
        with pytest.raises(kddgen.RecipeError, match=f"not the dataset's.*{name}"):
            scored(RECIPE | {name: value})


def elki_cluster(name, points, dimensions=None, is_noise="false"):
    head = f"# Cluster: {name}\n# Cluster noise flag: {is_noise}\n# Cluster size: {len(points)}\n"
    if dimensions is not None:
        head += f"# Subspace: Dimensions: {[index + 1 for index in dimensions]}\n"
    return head + "".join(f"ID={point + 1} 0.5 1\n" for point in points)


def test_elkis_noise_is_no_cluster(matrix, tmp_path):
    texts = [elki_cluster(f"c{i}", *cluster.values()) for i, cluster in enumerate(CLUSTERS)]
    texts += [elki_cluster("root", [3], []), elki_cluster("Noise", [9], is_noise="true")]
    for index, text in enumerate([*texts, "# Pair counting measures\nARI 1.0\n"]):
        (tmp_path / f"cluster_{index}.txt.gz").write_bytes(gzip.compress(text.encode()))
    assert matrix.score(tmp_path) == matrix.score(CLUSTERS)
    assert matrix.score("# Settings:\n" + "".join(texts)) == matrix.score(CLUSTERS)


@pytest.mark.parametrize("title", ["DIM=4;FILE=t.arff\n", "A TITLE\n", ""])
def test_a_true_file_as_the_truth(tmp_path, title):
    (tmp_path / "t.true").write_text(title + TRUE)
    truth, two = kddgen.read_clusters(tmp_path / "t.true"), CLUSTERS[:2]
    assert truth.score((ROWS, COLUMNS)) == PERFECT
    assert truth.score(LABELS + [-1] * 8)["ari"] == 1

    def ari(points):
        labels = np.array(LABELS + [-1] * (points - 12))
        return pytest.approx(metrics.adjusted_rand_score(labels, np.where(labels > 1, -1, labels)))

    with pytest.warns(UserWarning, match="last of 12 points"):
        assert truth.score(two)["ari"] == ari(12)
    assert truth.score(two, points=30)["ari"] == ari(30)
    (tmp_path / "t.arff").write_text("% note\n@relation t\n@data\n" + "1,2,3,4,a\n" * 20)
    assert truth.score(two)["ari"] == ari(20)
