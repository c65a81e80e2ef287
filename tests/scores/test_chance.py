"""Tests the permutation test of Comparison.chance."""

import itertools
import pickle
import statistics
import sys

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._scores.chance import generate_seed_chunks
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import EXAMPLE_X, EXAMPLE_Y, add_noise, generate_cover


@pytest.mark.parametrize("score_name", ["f1", "nmi_max", "omega", "complex_mmr"])
@pytest.mark.parametrize("n", [5, 7])
def test_chance_approximates_exhaustive_permutation_test(score_name, n):
    X, Y = [{0, 1}, {1, 2, 4}], [{0, 1, 3}, {3, 4}]
    null_scores = []
    for permutation in itertools.permutations(range(n), 5):
        permuted_y = [{permutation[node] for node in community} for community in Y]
        null_scores.append(getattr(fo.compare(X, permuted_y, universe=n), score_name))
    expected_std = statistics.pstdev(null_scores)

    draw_count = 4000
    actual = fo.compare(X, Y, universe=n).chance(score_name, draws=draw_count)
    assert actual.observed == getattr(fo.compare(X, Y, universe=n), score_name)
    assert actual.observed in null_scores
    assert actual.mean == pytest.approx(statistics.fmean(null_scores), abs=4 * expected_std / draw_count**0.5)
    assert actual.std == pytest.approx(expected_std, rel=0.08)
    expected_p_value = statistics.fmean(score >= actual.observed - 1e-12 for score in null_scores)
    assert actual.p_value == pytest.approx(expected_p_value, abs=0.03)
    assert actual.adjusted == create_score_matcher((actual.observed - actual.mean) / (1 - actual.mean))


def test_chance_of_vi_has_minimum_p_value_for_equal_partitions():
    labels = np.arange(60) % 3
    actual = fo.compare(labels, labels).chance("vi", draws=9)
    assert (actual.observed, actual.p_value, actual.adjusted) == (0, 0.1, 1)


def test_chance_handles_constant_null_distribution():
    assert fo.compare([range(5)], [range(5)]).chance("f1", draws=9) == (1, 1, 0, 1, 0)
    assert fo.compare([], [[1]]).chance("f1", draws=9) == (0, 0, 0, 1, 0)
    assert fo.compare(EXAMPLE_X, EXAMPLE_Y, universe=10**15).chance("f1", draws=9)[1:4] == (0, 0, 0.1)


def test_chance_computes_sample_statistics_of_draws():
    draw_count = 20
    actual = fo.compare([{0}], [{0}], universe=2).chance("f1", draws=draw_count)
    # Each draw scores 0 or 1, so the mean determines the number of draws that score 1.
    success_count = round(actual.mean * draw_count)
    assert 0 < success_count < draw_count
    assert actual.std == create_score_matcher(
        statistics.stdev([1] * success_count + [0] * (draw_count - success_count))
    )
    assert (actual.p_value, actual.adjusted) == ((1 + success_count) / (1 + draw_count), 1)


def test_chance_depends_on_seed_but_not_on_thread_count(monkeypatch):
    monkeypatch.setattr("fastonmi._scores.chance.MIN_PARALLEL_DRAW_SECONDS", 0)
    rng = np.random.default_rng(0)
    X = generate_cover(rng, 3000, 200, 40)
    Y = add_noise(rng, X, 3000)
    serial_results, parallel_results = (
        [fo.compare(X, Y, workers=workers).chance("f1", draws=30, seed=seed) for seed in (0, 1)] for workers in (1, 3)
    )
    assert serial_results == parallel_results
    assert serial_results[0] != serial_results[1]


def test_chance_is_independent_of_community_and_member_order():
    covers = [[[f"g{node}" for node in community] for community in cover] for cover in (EXAMPLE_X, EXAMPLE_Y)]
    reversed_covers = [[community[::-1] for community in cover[::-1]] for cover in covers]
    assert fo.compare(*covers).chance("f1") == fo.compare(*reversed_covers).chance("f1")


class Node:
    """A node ID whose repr contains its address."""


NODE_FACTORIES = {
    "object": lambda k: Node(),
    "tuple_of_object": lambda k: (Node(), k),
    "frozenset": lambda k: frozenset([f"a{k}", f"b{k}", Node()]),
    "mixed": lambda k: Node() if k % 2 else k,
    "integer": lambda k: 7 * k,
    "sparse_integer": lambda k: 10**12 - k * 10**9,
    "string": lambda k: f"g{k}",
}


def build_random_comparison(create_node, **options):
    rng = np.random.default_rng(0)
    nodes = [create_node(k) for k in range(60)]
    X, Y = ([{nodes[k] for k in rng.integers(60, size=12).tolist()} for _ in range(6)] for _ in range(2))
    return fo.compare(X, Y, **options)


@pytest.mark.parametrize("node_type", NODE_FACTORIES)
@pytest.mark.parametrize(
    "options", [{"universe": "union"}, {"universe": "intersection"}, {"universe": 80, "singletons": True}]
)
def test_chance_is_identical_after_pickling(node_type, options):
    comparison = build_random_comparison(NODE_FACTORIES[node_type], **options)
    unpickled_comparison = pickle.loads(pickle.dumps(comparison))
    for score_name in ("nmi_max", "f1", "omega", "bcubed_f"):
        assert unpickled_comparison.chance(score_name, draws=10) == comparison.chance(score_name, draws=10)


def test_chance_is_independent_of_object_addresses():
    comparisons = [build_random_comparison(NODE_FACTORIES["object"]) for _ in range(3)]
    assert len({comparison.chance("f1", draws=10) for comparison in comparisons}) == 1


@pytest.mark.parametrize(
    ("create_node", "expected_mean"),
    [(int, 0.5432142857142856), (lambda k: f"g{7 * k}", 0.5679960317460317), (lambda k: ("n", -k), 0.5679960317460317)],
    ids=["integer", "string", "tuple"],
)
def test_chance_reproduces_release_0_4_0(create_node, expected_mean):
    X, Y = ([list(map(create_node, community)) for community in cover] for cover in (EXAMPLE_X, EXAMPLE_Y))
    assert fo.compare(X, Y).chance("f1", draws=20, seed=3).mean == expected_mean


def test_chance_shows_progress_on_terminal_unless_disabled(monkeypatch, capsys):
    monkeypatch.setattr("fastonmi._utils.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    fo.compare(EXAMPLE_X, EXAMPLE_Y).chance(draws=7, progress=False)
    assert capsys.readouterr().err == ""
    fo.compare(EXAMPLE_X, EXAMPLE_Y).chance(draws=7)
    assert "0/7" in capsys.readouterr().err


def test_p_value_counts_ties_when_lower_score_is_better():
    assert fo.compare([0, 0, 0], [0, 1, 1]).chance("vi", draws=9).p_value == 1


@pytest.mark.parametrize(
    ("digits_x", "digits_y"), [("221220001000", "110221220021"), ("01220202000212", "02211111202222")]
)
def test_p_value_counts_ties_despite_rounding_errors(digits_x, digits_y):
    result = fo.compare(list(map(int, digits_x)), list(map(int, digits_y)))
    # Permutations preserve the community sizes, so these three scores rank the draws identically.
    p_values = {result.chance(name, draws=100).p_value for name in ("vi", "partition_nmi", "ami")}
    assert len(p_values) == 1


@pytest.mark.parametrize(("seed", "draw_count"), [(0, 2), (7, 4096), (2**70, 10_001)])
def test_draw_seeds_match_numpy_seed_sequence(seed, draw_count):
    expected = np.random.SeedSequence(seed).generate_state(draw_count, np.uint64)
    assert np.array_equal(np.concatenate(list(generate_seed_chunks(seed, draw_count))), expected)


def test_draw_seeds_are_unique_beyond_first_million():
    seeds = np.concatenate(list(generate_seed_chunks(3, 2_000_005)))
    assert np.array_equal(seeds[: 10**6], np.random.SeedSequence(3).generate_state(10**6, np.uint64))
    assert len(np.unique(seeds)) == len(seeds) == 2_000_005
