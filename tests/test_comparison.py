"""Tests compare, its options, and Comparison."""

import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo
from tests.utils import DATA_DIRECTORY
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import EXAMPLE_X, EXAMPLE_Y, draw_cover_pair
from tests.utils.reference import Reference

UNIVERSES = st.sampled_from(["union", "first", "intersection", 140, set(range(0, 150, 2))])


def build_format_1_comparison():
    """Return the comparison that comparison-format-1.pickle stores."""
    X, Y = ([[f"n{node}" for node in community] for community in cover] for cover in (EXAMPLE_X, EXAMPLE_Y))
    named_x = fo.Cover.from_communities(dict(zip("abc", X, strict=True)))
    universe = [f"n{node}" for node in range(1, 12)]
    return fo.compare(named_x, [[], *Y], universe=universe, min_size=2, singletons=True)


def collect_outputs(result):
    match_columns = [column.tolist() for column in result.matches().values()]
    return result.to_dict(), repr(result), result.chance(draws=5), match_columns


def compare_and_cache_scores(X, Y):
    result = fo.compare(X, Y)
    result.to_dict(["omega", "f1"])
    return result


@given(draw_cover_pair())
def test_comparison_counts_shared_and_exclusive_nodes(pair):
    X, Y = ([set(community) for community in cover if community] for cover in pair)
    result = fo.compare(X, Y, universe="union")
    nodes_x, nodes_y = set().union(*X), set().union(*Y)
    assert result.only_x == len(nodes_x - nodes_y)
    assert result.only_y == len(nodes_y - nodes_x)
    assert result.shared_nodes == len(nodes_x & nodes_y)


def test_repr_reports_community_and_node_counts():
    X = [range(10), range(10, 20), range(20, 25), range(25, 30), range(30, 40)]
    Y = [range(9), range(10, 15), range(15, 20), range(20, 30), [30, 0, 1, 2]]
    expected_prefix = "<Comparison of 5 with 5 communities on 40 nodes (10 only in X, 0 only in Y)"
    assert repr(fo.compare(X, Y)).startswith(expected_prefix)


@pytest.mark.parametrize(
    ("X", "Y", "expected"),
    [
        ([[0, 1], [1, 0], [2], [0, 1]], [[0, 1], [2]], "of 4 (2 duplicates) with 2 communities"),
        ([[0, 1], [2]], [[0, 1], [2], [2]], "of 2 with 3 (1 duplicate) communities"),
    ],
)
def test_repr_reports_duplicate_counts(X, Y, expected):
    assert expected in repr(fo.compare(X, Y))


@pytest.mark.parametrize("name", [*fo.SCORES, "ARI", "Omega"])
def test_score_name_on_package_raises_error_with_valid_hint(name):
    with pytest.raises(AttributeError, match=r"use fastonmi\.compare") as error_info:
        getattr(fo, name)
    hint = str(error_info.value).partition("use ")[2]
    actual = eval(hint, {"fastonmi": fo, "X": [0, 0, 1], "Y": [5, 5, 7]})
    assert actual == create_score_matcher(fo.SCORES[name.lower()].best)


def test_unknown_name_on_package_raises_standard_attribute_error():
    with pytest.raises(AttributeError, match=r"^module 'fastonmi' has no attribute 'compre'$"):
        fo.compre  # noqa: B018


@pytest.mark.parametrize("is_terminal", [True, False])
def test_to_dict_shows_score_names_only_on_terminal(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr("fastonmi._utils.progress.KERNEL_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    labels = np.arange(10_000) // 10
    assert fo.compare(labels, labels).to_dict(["omega", "f1"]) == {"omega": 1, "f1": 1}
    assert re.findall(r"(\w+): +0%", capsys.readouterr().err) == (["omega", "f1"] if is_terminal else [])


def test_comparison_has_type_annotation_for_every_score():
    assert list(fo.Comparison.__annotations__) == list(fo.SCORES)


@pytest.mark.parametrize("documented_object", [fo, fo.compare], ids=["package", "compare"])
@pytest.mark.parametrize(
    ("heading", "needs_partitions"),
    [("Scores for any two covers", False), ("Scores for two partitions of the same nodes", True)],
)
def test_docstring_lists_registered_scores(documented_object, heading, needs_partitions):
    section = inspect.getdoc(documented_object).partition(f"{heading}:\n")[2].partition("\n\n")[0]
    expected = [name for name, score in fo.SCORES.items() if score.needs_partitions == needs_partitions]
    assert re.findall(r"\w+", section) == expected


def test_compare_runs_without_docstrings():
    program = "import fastonmi as fo; print(fo.compare.__doc__, fo.compare([0, 0, 1], [0, 0, 1]).f1)"
    assert subprocess.check_output([sys.executable, "-OO", "-c", program], text=True).split() == ["None", "1.0"]


def test_to_dict_defaults_to_applicable_scores():
    partition_result = fo.compare([0, 0, 1, 1], [0, 1, 0, 1])
    assert partition_result.to_dict() == {name: getattr(partition_result, name) for name in fo.SCORES}
    cover_result = fo.compare([[0, 1], [1, 2]], [[0, 1, 2]])
    assert list(cover_result.to_dict()) == [name for name, score in fo.SCORES.items() if not score.needs_partitions]


def test_to_dict_forwards_score_options():
    partition_result = fo.compare([0, 0, 1, 1], [0, 1, 0, 1])
    actual = partition_result.to_dict(["vi", "complex_mmr"], normalized=True, threshold=0.2)
    assert actual == {"vi": 1, "complex_mmr": 0.25}
    assert fo.compare([[0, 1], [1, 2]], [[0, 1, 2]]).to_dict(overlapping=True)["vi"] > 0


@pytest.mark.parametrize(
    ("call_method", "message"),
    [
        (lambda result: result.best_match("dice"), "measure must be"),
        (lambda result: result.best_match(side="left"), "side must be"),
        (lambda result: result.best_match(weighted="size"), "weighted must be"),
        (lambda result: result.complexes(1), "threshold must be"),
        (lambda result: result.complexes(float("nan")), "threshold must be"),
        (lambda result: result.to_dict(["nmi"]), "score must be"),
        (lambda result: result.chance("nmi"), "score must be"),
        (lambda result: result.chance("vi"), "require X and Y to be partitions"),
        (lambda result: result.chance(draws=1), "draws must be"),
        (lambda result: result.chance(draws=10**12), "from 2 to 100,000,000"),
        (lambda result: result.chance(seed=-1), "seed must be"),
        (lambda result: result.nmi("sum"), "normalization must be"),
    ],
)
def test_comparison_methods_reject_invalid_arguments(call_method, message):
    with pytest.raises(ValueError, match=message):
        call_method(fo.compare([[0, 1], [1, 2]], [[0, 1, 2]]))


def test_matches_preserves_community_names_after_universe_restriction():
    X = fo.Cover.from_memberships({1: "a", 2: "a", 3: "excluded", 4: "b", 5: "b"})
    matches = fo.compare(X, [[], [9], [4, 5], [1, 2]], universe="intersection").matches()
    assert (matches["community"].tolist(), matches["match"].tolist()) == (["a", "b"], [3, 2])


@given(draw_cover_pair(), UNIVERSES, st.integers(1, 3), st.booleans())
def test_match_positions_index_input_covers(pair, universe, min_size, singletons):
    X, Y = (fo.Cover([set(), {0}, *map(set, cover)]) for cover in pair)
    result = fo.compare(X, Y, universe=universe, min_size=min_size, singletons=singletons)
    matches = result.matches()
    for name_column, position_column, cover in (("community", "position", X), ("match", "match_position", Y)):
        for name, position in zip(matches[name_column], matches[position_column], strict=True):
            if position is None:
                assert name is None or name.startswith("singleton")
            else:
                assert cover.names[position] == name
    match_positions = sorted(set(matches["match_position"]) - {None})
    matched_cover = result.matched()
    assert list(matched_cover) == [Y[k] for k in match_positions]
    assert matched_cover.names == [Y.names[k] for k in match_positions]
    assert set(matched_cover.nodes) == {node for k in match_positions for node in Y[k]}


def test_matched_recovers_partial_ground_truth_on_real_data(data_directory):
    full_cover = fo.read_cover(data_directory / "pairs/dblp-full-copra/truth.json.gz")
    partial_cover = fo.Cover.from_communities([community for community in full_cover if len(community) < 100][:5000])
    result = fo.compare(partial_cover, full_cover)
    assert result.f1_x == 1
    assert result.nmi_max < 0.2
    assert fo.NMI_max(partial_cover, result.matched()) > 0.99


@pytest.mark.parametrize("universe", ["first", "intersection", ["a", "c", "d"]])
def test_node_agreement_and_chance_ignore_nodes_outside_universe(universe):
    x, y = {"a": 0, "b": None, "c": 0, "d": 1}, {"a": 0, "b": None, "c": 1, "d": 1}
    result = fo.compare(x, y, universe=universe)
    assert result.node_agreement()["node"].tolist() == ["a", "c", "d"]
    assert result.chance("f1") == fo.compare([["a", "c"], ["d"]], [["a"], ["c", "d"]]).chance("f1")


def test_cover_as_universe_includes_unassigned_nodes():
    universe = fo.Cover({"a": 0, "b": None, "c": 0, "d": 1})
    assert fo.compare([["a"]], [["b"]], universe=universe).matches("y")["size"].tolist() == [1]


@given(draw_cover_pair(), st.sampled_from(["union", "first", "intersection"]), st.integers(2, 6))
def test_min_size_applies_after_universe(pair, universe, min_size):
    X, Y = ([set(community) | {0} for community in cover] for cover in pair)
    reference = Reference(X, Y, universe)
    reference.X = [x for x in reference.X if len(x) >= min_size]
    reference.Y = [y for y in reference.Y if len(y) >= min_size]
    result = fo.compare(X, Y, universe=universe, min_size=min_size)
    assert (result.nodes, result.nmi_max) == (reference.n, create_score_matcher(reference.compute_nmi("max")))
    assert fo.pairwise([X], [Y], universe=universe, min_size=min_size).item() == result.nmi_max
    matches = result.matches()
    for community_index, size in zip(matches["community"], matches["size"], strict=True):
        assert len(X[community_index]) >= size >= min_size


@given(draw_cover_pair(), UNIVERSES, st.integers(1, 3), st.sampled_from([int, str, lambda node: 10**9 * node]))
def test_singletons_apply_after_universe_and_min_size(pair, universe, min_size, map_node_id):
    X, Y = ([set(map(map_node_id, community)) for community in [[0], *cover]] for cover in pair)
    universe = set(map(map_node_id, universe)) if isinstance(universe, set) else universe
    reference = Reference(X, Y, universe)
    nodes = universe if isinstance(universe, set) else set().union(*reference.X, *reference.Y)
    # An integer universe has nodes that occur in neither cover. Negative IDs represent them.
    nodes |= {-1 - k for k in range(reference.n - len(nodes))}
    for cover in (reference.X, reference.Y):
        cover[:] = [community for community in cover if len(community) >= min_size]
        cover += [{node} for node in nodes.difference(*cover)]

    options = {"universe": universe, "min_size": min_size, "singletons": True}
    result = fo.compare(X, Y, **options)
    assert result.nodes == reference.n
    assert result.f1 == create_score_matcher(reference.compute_best_match("f1"))
    assert result.omega == create_score_matcher(reference.compute_omega())
    assert fo.pairwise([X], [Y], score="f1", **options).item() == result.f1


def test_comparison_loads_format_1_pickle():
    actual = pickle.loads((DATA_DIRECTORY / "comparison-format-1.pickle").read_bytes())
    assert collect_outputs(actual) == collect_outputs(build_format_1_comparison())


def test_reduce_emits_format_1_option_keys():
    result = fo.compare(EXAMPLE_X, EXAMPLE_Y, disjoint_pairs=False, workers=3, min_size=2, singletons=True)
    _, (_, _, _, stored_options, _) = result.__reduce__()
    assert stored_options == {"disjoint_pairs": False, "workers": 3, "min_size": 2, "singletons": True}


def test_unpickling_skips_id_checks(monkeypatch):
    X, Y = [[7, 8], [9]], [["7", "8"], ["9"]]
    with monkeypatch.context() as patch:
        patch.setattr("fastonmi._prepare.find_mismatch", lambda *arguments: None)
        pickled_result = pickle.dumps(fo.compare(X, Y))
    with pytest.raises(TypeError, match="different types"):
        fo.compare(X, Y)
    assert pickle.loads(pickled_result).nodes == 6


@given(draw_cover_pair(), UNIVERSES)
def test_pickle_round_trip_preserves_comparison(pair, universe):
    X, Y = ([{0}, *map(set, cover)] for cover in pair)
    result = fo.compare(X, Y, universe=universe)
    assert collect_outputs(pickle.loads(pickle.dumps(result))) == collect_outputs(result)


def test_comparison_from_worker_process_retains_cached_scores():
    joblib = pytest.importorskip("joblib")
    [actual] = joblib.Parallel(2)([joblib.delayed(compare_and_cache_scores)(EXAMPLE_X, EXAMPLE_Y)])
    expected = fo.compare(EXAMPLE_X, EXAMPLE_Y)
    assert (actual.omega, actual.f1) == (expected.omega, expected.f1)
    # An empty kernel result cache shows that neither score was recomputed.
    assert not actual._pair.cache


def test_compare_imports_no_dependency_except_numpy():
    program = """
import sys, numpy
initial_modules = set(sys.modules)
import fastonmi
fastonmi.compare([0, 1], {0: 1, 1: 1}).matches()
print(*{name.partition(".")[0] for name in set(sys.modules) - initial_modules} - sys.stdlib_module_names)"""
    imported_packages = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    # Cython registers its runtime modules under top-level names.
    assert {name for name in imported_packages if not re.search("cython|_cyutility", name)} <= {"fastonmi", "numpy"}


def test_cover_describe_returns_size_statistics():
    cover = fo.Cover.from_memberships({"a": [1, 2], "b": [2], "c": [2, 3, 4], "d": []})
    assert list(cover.describe().values()) == [4, 4, 3, 2, 6, 1, 1, 3, 1]
    assert set(fo.Cover([]).describe().values()) == {0}


def test_from_labels_matches_integer_ignore_to_string_label():
    assert list(fo.Cover.from_labels(["0", "-1", "0"], ignore=-1)) == [[0, 2]]
