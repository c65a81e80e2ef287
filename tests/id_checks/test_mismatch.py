"""Tests the detection of ID offsets, disjoint IDs, incompatible positions and headers parsed as labels."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_labels_to_cover
from tests.utils.reference import Reference

LABELS = [0, 0, 1, 1, 2, 2, 2, 0, 1, 1]
PARTITION = convert_labels_to_cover(LABELS)
ONE_BASED_COVER = [range(start, start + 30) for start in range(1, 301, 30)]
PARTIAL_ZERO_BASED_COVER = [range(start, start + 25) for start in range(0, 300, 30)]


@pytest.fixture
def label_series():
    return pytest.importorskip("pandas").Series(np.arange(50) // 10)


@pytest.fixture
def numeric_header_path(tmp_path):
    """The path of a file that contains the header "0", followed by LABELS."""
    path = tmp_path / "labels"
    path.write_text("0\n" + "".join(f"{label}\n" for label in LABELS))
    return path


def build_matrix_cover(node_count):
    return fo.Cover.from_matrix(np.eye(5)[np.arange(node_count) % 5], nodes="rows")


def split_into_communities(nodes, community_size=10):
    nodes = list(nodes)
    return [nodes[start : start + community_size] for start in range(0, len(nodes), community_size)]


def is_offset_detected(X, Y, **options):
    try:
        fo.NMI_max(X, Y, **options)
    except ValueError as error:
        return "off by one" in str(error)
    return False


def capture_vi_error_message(X, Y, **options):
    with pytest.raises((TypeError, ValueError)) as exc_info:
        fo.VI(X, Y, **options)
    return str(exc_info.value)


# ID offsets


def test_offset_check_rejects_zero_based_against_one_based_ids():
    zero_based_cover, one_based_cover = [range(10), range(10, 20)], [range(1, 11), range(11, 21)]
    with pytest.raises(ValueError, match=r"0\.\.19 in the first .* 1\.\.20 in the second.*shift=-1"):
        fo.NMI_max(zero_based_cover, one_based_cover)
    expected = create_score_matcher(Reference(zero_based_cover, one_based_cover).compute_nmi("max"))
    assert fo.NMI_max(zero_based_cover, one_based_cover, universe="union") == expected


def test_offset_check_rejects_one_based_float_ids_against_label_vector():
    one_based_cover = split_into_communities(map(float, range(1, 21)))
    with pytest.raises(ValueError, match="shift=1"):
        fo.NMI_max(one_based_cover, [0] * 10 + [1] * 10)


@pytest.mark.parametrize("universe", [None, "first", "intersection"])
@pytest.mark.parametrize("id_type", [int, float])
def test_offset_check_rejects_shifted_partial_cover(universe, id_type):
    partial_cover = [list(map(id_type, community)) for community in PARTIAL_ZERO_BASED_COVER]
    for X, Y, shift in ((ONE_BASED_COVER, partial_cover, 1), (partial_cover, ONE_BASED_COVER, -1)):
        with pytest.raises(ValueError, match=f"Add {shift} to the IDs of Y.*universe='union'"):
            fo.NMI_max(X, Y, universe=universe)
        assert fo.NMI_max(X, Y, universe="union") == create_score_matcher(Reference(X, Y).compute_nmi("max"))
        shifted_cover = [{node + shift for node in community} for community in Y]
        assert fo.compare(X, shifted_cover).shared_nodes == 250


@pytest.mark.parametrize(
    ("X", "Y", "universe"),
    [
        ([[node for node in community if node != 17] for community in ONE_BASED_COVER], [[17, 40, 52]], None),
        (ONE_BASED_COVER, PARTIAL_ZERO_BASED_COVER, 301),
        (ONE_BASED_COVER, PARTIAL_ZERO_BASED_COVER, range(301)),
        (ONE_BASED_COVER, [[0, 5, 300]], None),
    ],
)
def test_offset_check_accepts_inconclusive_ids_or_explicit_universe(X, Y, universe):
    assert fo.NMI_max(X, Y, universe=universe) == create_score_matcher(Reference(X, Y, universe).compute_nmi("max"))


@pytest.mark.parametrize(("gap_count", "expected"), [(4, False), (5, True)])
def test_offset_check_requires_five_unmatched_nodes(gap_count, expected):
    missing_nodes = range(10, 10 * gap_count + 1, 10)
    full_cover = split_into_communities(range(1, 81))
    X = [[node for node in community if node not in missing_nodes] for community in full_cover]
    Y = [[node - 1 for node in community if node > 1] for community in X]
    assert is_offset_detected(X, Y) == is_offset_detected(Y, X) == expected


@pytest.mark.parametrize(("node_count", "community_size", "expected"), [(20_000, 10_000, False), (200, 100, True)])
def test_offset_check_requires_min_nmi_gain(node_count, community_size, expected):
    one_based_cover = split_into_communities(range(1, node_count + 1), community_size)
    zero_based_cover = split_into_communities(range(node_count), community_size)
    assert is_offset_detected(one_based_cover, zero_based_cover, universe="intersection") == expected


def test_offset_check_applies_only_if_all_ids_are_numeric():
    one_based_cover = split_into_communities(range(1, 41))
    float_id_cover = fo.Cover.from_labels({float(node): node // 10 for node in range(40)} | {39.0: None})
    mixed_id_cover = [*split_into_communities(map(float, range(39))), ["x"]]
    assert is_offset_detected(one_based_cover, float_id_cover)
    assert not is_offset_detected(one_based_cover, mixed_id_cover)


def test_pairwise_offset_error_reports_cover_index():
    covers = [[range(k, k + 10) for k in range(start, start + 50, 10)] for start in [0] * 20 + [1]]
    with ThreadPoolExecutor(2) as thread_pool:
        for executor in (None, thread_pool):
            with pytest.raises(ValueError, match=r"against covers\[20\]: node IDs appear to be off by one"):
                fo.pairwise(covers, executor=executor)


def test_offset_error_suggests_valid_universe_for_subsamples(label_series):
    x, y = label_series.drop(0), label_series.drop(49)
    assert "If the IDs are correct, pass universe='union' or 'intersection'" in capture_vi_error_message(x, y)
    assert "universe='intersection' if a cover is a subsample" in capture_vi_error_message(x, y, universe="union")
    assert fo.VI(x, y, universe="intersection") == 0


def test_offset_error_suggests_valid_shift_and_explicit_universe(label_series):
    shifted_series = label_series.set_axis(range(1, 51))
    message = capture_vi_error_message(label_series, shifted_series, universe="intersection")

    assert "Add -1 to the IDs of Y" in message
    assert fo.VI(label_series, shifted_series.set_axis(shifted_series.index - 1)) == 0

    assert "pass the shared nodes as universe" in message
    reference = Reference(convert_labels_to_cover(label_series[1:]), convert_labels_to_cover(label_series[:-1]))
    assert fo.VI(label_series, shifted_series, universe=range(1, 50)) == create_score_matcher(reference.compute_vi())


@pytest.mark.parametrize("id_type", [int, float])
@pytest.mark.parametrize("community_size", [30, 25], ids=["complete", "partial"])
@pytest.mark.parametrize(("first_node", "shift"), [(0, -1), (1, 1)])
def test_offset_check_rejects_cover_shifted_out_of_universe(first_node, shift, community_size, id_type):
    universe = range(first_node, first_node + 300)
    # Each community omits interior nodes, so that the first and last node of universe are always covered.
    cover = [{*range(start, start + community_size - 1), start + 29} for start in universe[::30]]
    shifted_cover = [{id_type(node - shift) for node in community} for community in cover]
    for X, Y, side, flag in (
        (shifted_cover, cover, "first", f"{shift},0"),
        (cover, shifted_cover, "second", f"0,{shift}"),
    ):
        with pytest.raises(ValueError, match=f"off by one.*Add {shift} to the IDs of the {side}.*--shift={flag}"):
            fo.NMI_max(X, Y, universe=universe)
    assert fo.NMI_max([{node + shift for node in c} for c in shifted_cover], cover, universe=universe) == 1

    restricted_cover = [community.intersection(universe) for community in shifted_cover]
    expected = create_score_matcher(Reference(shifted_cover, cover, universe).compute_nmi("max"))
    assert fo.NMI_max(restricted_cover, cover, universe=universe) == expected


def test_offset_check_rejects_two_covers_shifted_out_of_universe():
    assert is_offset_detected(ONE_BASED_COVER, ONE_BASED_COVER, universe=range(300))


def test_offset_check_accepts_universe_with_removed_nodes():
    rng = np.random.default_rng(0)
    for _ in range(300):
        universe = np.delete(np.arange(60), rng.choice(60, rng.integers(1, 4), replace=False))
        X = split_into_communities(range(60))
        Y = [{node for node in community if rng.random() < 0.7} for community in X]
        assert not is_offset_detected(X, Y, universe=universe)


# Swapped nodes and communities


@pytest.mark.parametrize("universe", [None, "first", 100, range(30)], ids=repr)
@pytest.mark.parametrize("community_names", ["abc", range(3)], ids=["string keys", "integer keys"])
def test_transposition_check_rejects_communities_passed_as_memberships(community_names, universe):
    truth = split_into_communities(range(30))
    weights = {
        name: {node: 0.9 if node in members else 0.1 for node in range(30)}
        for name, members in zip(community_names, truth, strict=True)
    }
    transposed_cover = fo.Cover.from_memberships(weights, threshold=0.5)
    for X, Y, side in ((truth, transposed_cover, "second"), (transposed_cover, truth, "first")):
        with pytest.raises(ValueError, match=rf"{side} cover.*swapped.*from_communities\(weights, threshold=\.\.\.\)"):
            fo.NMI_max(X, Y, universe=universe)
    expected = create_score_matcher(Reference(truth, transposed_cover).compute_nmi("max"))
    assert fo.NMI_max(truth, transposed_cover, universe="union") == expected


def test_transposition_error_suggests_valid_from_communities_threshold():
    weights = {k: dict.fromkeys(range(10), 0.1) | dict.fromkeys(members, 0.9) for k, members in enumerate(PARTITION)}
    with pytest.raises(ValueError, match="from_communities"):
        fo.NMI_max(PARTITION, fo.Cover.from_memberships(weights, threshold=0.5))
    assert fo.NMI_max(PARTITION, fo.Cover.from_communities(weights, threshold=0.5)) == 1


def test_transposition_error_suggests_valid_constructors_for_lists_and_matrices():
    members_by_name = dict(enumerate(PARTITION))
    frame = pytest.importorskip("pandas").DataFrame(np.eye(3)[LABELS])
    communities_by_node = {node: [label] for node, label in enumerate(LABELS)}
    for transposed_cover, hint, corrected_cover in (
        (fo.Cover.from_memberships(members_by_name), "without threshold", fo.Cover.from_communities(members_by_name)),
        (
            fo.Cover.from_communities(communities_by_node),
            "from_memberships",
            fo.Cover.from_memberships(communities_by_node),
        ),
        (fo.Cover.from_matrix(frame, nodes="columns"), "nodes='rows'", fo.Cover.from_matrix(frame, nodes="rows")),
    ):
        with pytest.raises(ValueError, match=f"swapped.*{hint}"):
            fo.NMI_max(PARTITION, transposed_cover)
        assert fo.NMI_max(PARTITION, corrected_cover) == 1


def test_transposition_check_accepts_integer_names_that_equal_node_ids():
    rng = np.random.default_rng(0)
    for _ in range(300):
        node_count = rng.integers(10, 40)
        truth = rng.integers(5, size=node_count * rng.integers(2, 6))
        communities = {k: set(rng.choice(node_count, 3)) for k in range(len(truth))}
        assert fo.compare(truth, fo.Cover.from_communities(communities)).nodes == len(truth)


# Disjoint IDs and incompatible positions


@pytest.mark.parametrize(
    ("X", "Y", "message"),
    [
        ([["ann", "bo"], ["cy"]], [0, 0, 1], "different types; got 'ann' in the first .* 0 in the second"),
        ([[(0, 1), (1, 2)]], [[0, 1, 2]], r"different types; got \(0, 1\) in the first"),
        ([{f"a{k}"} for k in range(10)], [{f"A{k}"} for k in range(10)], "no node in common"),
        (build_matrix_cover(200), build_matrix_cover(150), "node count; got 200 and 150"),
        (pickle.loads(pickle.dumps(build_matrix_cover(200))), np.arange(150) % 5, "node count; got 200 and 150"),
    ],
)
def test_mismatched_node_sets_require_union_universe(X, Y, message):
    with pytest.raises((TypeError, ValueError), match=f"{message}.*universe='union'"):
        fo.NMI_max(X, Y)
    assert fo.NMI_max(X, Y, universe="union") == create_score_matcher(
        Reference(fo.Cover(X), fo.Cover(Y)).compute_nmi("max")
    )


def test_nmi_max_accepts_small_covers_with_disjoint_string_ids():
    assert fo.NMI_max([["a"], ["b"]], [["c"], ["d"]]) == 0


def test_edge_community_error_suggests_valid_conversion():
    node_communities, edge_communities = [[0, 1, 2], [2, 3]], [[(0, 1), (1, 2)], [(2, 3)]]
    with pytest.raises(TypeError, match="communities of edges") as exc_info:
        fo.NMI_max(node_communities, edge_communities)
    hint_expression = str(exc_info.value).partition("convert them with ")[2].partition(", where")[0]
    assert fo.NMI_max(node_communities, eval(hint_expression, {"communities": edge_communities})) == 1


def test_nmi_max_rejects_label_vectors_of_different_lengths():
    with pytest.raises(ValueError, match="length; got 5 and 4"):
        fo.NMI_max([0, 0, 1, 1, 1], [0, 0, 1, 1])


def test_label_image_is_compatible_with_flat_vector_but_not_with_transpose():
    image = np.arange(24).reshape(2, 3, 4) // 5
    cover = pickle.loads(pickle.dumps(fo.Cover.from_labels(np.asfortranarray(image), ignore=0)))
    assert list(cover) == convert_labels_to_cover(image.ravel())[1:]
    assert fo.VI(cover, image.ravel(), universe="first") == 0
    with pytest.raises(ValueError, match=r"shape; got \(2, 3, 4\) and \(4, 3, 2\)"):
        fo.NMI_max(cover, fo.Cover.from_labels(image.T))


def test_shuffled_series_is_ambiguous_only_against_matrix_of_equal_length():
    pd = pytest.importorskip("pandas")
    series = pd.Series(np.arange(40) // 10).sample(frac=1, random_state=0)
    cover_by_position = fo.Cover.from_matrix(np.eye(4)[series], nodes="rows")
    cover_by_index = fo.Cover.from_matrix(np.eye(4)[series.sort_index()], nodes="rows")
    message = capture_vi_error_message(series, cover_by_position)
    assert "series.to_dict() to align by index, or series.to_numpy()" in message
    assert fo.VI(series.to_dict(), cover_by_index) == fo.VI(series.to_numpy(), cover_by_position) == 0
    assert fo.VI(series[:30], cover_by_index, universe="first") == 0


def test_shuffled_frame_is_ambiguous_against_label_vector():
    frame = pytest.importorskip("pandas").DataFrame(np.eye(3)[LABELS]).sample(frac=1, random_state=0)
    message = capture_vi_error_message(LABELS, fo.Cover.from_matrix(frame, nodes="rows"))
    assert "ids=frame.index or frame.to_numpy()" in message
    assert fo.VI(LABELS, fo.Cover.from_matrix(frame, nodes="rows", ids=frame.index)) == 0
    assert fo.VI(np.take(LABELS, frame.index), fo.Cover.from_matrix(frame.to_numpy(), nodes="rows")) == 0


# Headers parsed as labels


def test_header_check_suggests_valid_comment_prefix(numeric_header_path):
    cover = fo.read_cover(numeric_header_path)
    with pytest.raises(ValueError, match=r"11 labels.*header, start it with #"):
        fo.NMI_max(PARTITION, cover)
    assert fo.compare(PARTITION, cover, universe="union").nodes == 11
    numeric_header_path.write_text("#" + numeric_header_path.read_text())
    assert fo.NMI_max(PARTITION, fo.read_cover(numeric_header_path)) == 1


def test_header_check_requires_contiguous_zero_based_ids(numeric_header_path):
    cover = fo.read_cover(numeric_header_path)
    with pytest.raises(ValueError, match=r"nodes 0\.\.9\. "):
        fo.NMI_max(cover, PARTITION)
    one_based_partition = [[10 if node == 0 else node for node in community] for community in PARTITION]
    assert fo.compare(cover, one_based_partition).nodes == 11


def test_header_check_accepts_cover_without_last_node(tmp_path):
    path = tmp_path / "labels"
    path.write_text("0\n0\n0\n1\n1\n1\n1\n")
    assert fo.VI(fo.read_cover(path), [[0, 1, 2], [3, 4, 5]], universe="intersection") == 0


# False positives: a single rejection of valid input would abort a loop over many comparisons.


def test_id_checks_accept_all_leave_one_out_pairs(label_series):
    for i, j in np.ndindex(50, 50):
        assert fo.VI(label_series.drop(i), label_series.drop(j), universe="intersection") == 0


@pytest.mark.parametrize("seed", range(4))
def test_id_checks_accept_random_subsamples(seed):
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(seed)
    subsamples = [pd.Series(rng.integers(3, size=40)).drop(rng.choice(40, rng.integers(1, 4))) for _ in range(100)]
    with ThreadPoolExecutor(2) as thread_pool:
        executor = thread_pool if seed else None
        score_matrix = fo.pairwise(subsamples, score="vi", universe="intersection", executor=executor)
    x, y = subsamples[0].align(subsamples[1], join="inner")
    assert score_matrix[0, 1] == create_score_matcher(
        Reference(convert_labels_to_cover(x), convert_labels_to_cover(y)).compute_vi()
    )


@pytest.mark.parametrize("universe", [None, 1000, "first"])
def test_id_checks_accept_sparse_random_covers(universe):
    rng = np.random.default_rng(0)
    for _ in range(300):
        X, Y = ([rng.choice(1000, 3, replace=False).tolist() for _ in range(10)] for _ in "xy")
        assert fo.compare(X, Y, universe=universe).f1 == create_score_matcher(
            Reference(X, Y, universe).compute_best_match("f1")
        )
