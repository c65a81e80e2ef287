"""Compares the C++ scores with those of the Python package."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given

import fastonmi as fo
from tests.cpp.toolchain import (
    COMPILERS,
    INCLUDE_FLAG,
    SOURCE_DIRECTORY,
    build_executable,
    run_executable,
    skip_unless_flags_are_supported,
)
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import add_noise, convert_labels_to_cover, draw_cover_pair

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
SANITIZER_FLAGS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
BUILD_CONFIGURATIONS = [
    (COMPILERS[0], f"-std=c++11 {SANITIZER_FLAGS} -D_GLIBCXX_ASSERTIONS"),
    *((compiler, "-std=c++17 -O3 -march=native -ffp-contract=fast") for compiler in COMPILERS),
]


class Scores(NamedTuple):
    nmi_lfk: float
    nmi_max: float
    vi: float | str  # the error message if the covers are not partitions of the same nodes


@pytest.fixture(scope="module", params=BUILD_CONFIGURATIONS, ids=" ".join)
def executable(request, tmp_path_factory):
    compiler, flags = request.param
    directory = tmp_path_factory.mktemp("score_pairs")
    skip_unless_flags_are_supported(compiler, directory, *flags.split())
    return build_executable(compiler, directory, *flags.split(), INCLUDE_FLAG, SOURCE_DIRECTORY / "score_pairs.cpp")


def serialize_cover(cover):
    communities = (" ".join(map(str, [len(community), *community])) for community in cover)
    return "\n".join([str(len(cover)), *communities])


def parse_scores(line):
    nmi_lfk, nmi_max, vi = line.split(maxsplit=2)
    return Scores(float(nmi_lfk), float(nmi_max), vi if vi.startswith("fastonmi") else float(vi))


def compute_cpp_scores(executable, pairs):
    input_text = "\n".join(serialize_cover(cover) for pair in pairs for cover in pair)
    process = run_executable(executable, input_text=input_text)
    assert (process.returncode, process.stderr) == (0, "")
    scores = [parse_scores(line) for line in process.stdout.splitlines()]
    assert len(scores) == len(pairs) > 0
    return scores


def assert_scores_match_python(executable, pairs):
    for (X, Y), actual in zip(pairs, compute_cpp_scores(executable, pairs), strict=True):
        expected = fo.compare(fo.Cover.from_communities(X), fo.Cover.from_communities(Y), universe="union")
        assert actual.nmi_lfk == create_score_matcher(expected.nmi_lfk), (X, Y)
        assert actual.nmi_max == create_score_matcher(expected.nmi_max), (X, Y)
        try:
            expected_vi = expected.vi
        except ValueError:
            assert actual.vi.startswith("fastonmi: VI requires"), (X, Y)
        else:
            assert actual.vi == create_score_matcher(expected_vi), (X, Y)


def generate_noisy_pair(rng):
    """Return covers with log-uniform sizes, whose overlaps are on both sides of the size and overlap filters."""
    n = int(rng.choice([20, 100, 600, 6000]))
    max_size = max(n * rng.choice([0.05, 0.125, 0.3, 1]), 1)
    sizes = np.exp(rng.uniform(0, np.log(max_size), rng.integers(1, 60))).astype(int)
    X = [rng.choice(n, size, replace=False).tolist() for size in sizes]
    subsets = [community[: int(len(community) * rng.uniform(0.2, 1.2))] for community in X]
    Y = add_noise(rng, subsets, n, rng.choice([0, 0.1, 0.4]))
    return (X, Y) if rng.random() < 0.5 else (sort_members(Y), sort_members(X))


def sort_members(cover):
    return [sorted(community) for community in cover]


def map_node_ids(pair, node_ids):
    return [[[node_ids[node] for node in community] for community in cover] for cover in pair]


@pytest.fixture(scope="module")
def noisy_pairs():
    rng = np.random.default_rng(0)
    return [generate_noisy_pair(rng) for _ in range(200)]


@pytest.fixture(scope="module")
def edge_case_pairs():
    """The examples of draw_cover_pair, collected so that one process can score all of them."""
    pairs = []

    @given(draw_cover_pair())
    def collect_pair(pair):
        pairs.append(pair)

    collect_pair()
    return pairs


def test_scores_match_python_on_noisy_covers(executable, noisy_pairs):
    assert_scores_match_python(executable, noisy_pairs)


def test_scores_match_python_on_edge_cases(executable, edge_case_pairs):
    assert_scores_match_python(executable, edge_case_pairs)


def test_scores_match_python_on_empty_and_full_universe_communities(executable):
    covers = [[], [[]], [[0]], [[0, 1, 2]], [[0, 1, 2], [0]], [[0, 0, 1], [], [2]], [[0, 1], [0, 1]], [[5]]]
    assert_scores_match_python(executable, list(itertools.product(covers, repeat=2)))


def test_scores_match_python_on_partitions(executable):
    rng = np.random.default_rng(1)
    label_pairs = [rng.integers(label_count, size=(2, n)) for n in (1, 7, 300) for label_count in (1, 3, 50, 1000)]
    pairs = [[convert_labels_to_cover(labels.tolist()) for labels in pair] for pair in label_pairs]
    assert_scores_match_python(executable, pairs)


def test_scores_match_python_on_every_small_subset_size(executable):
    """Each subset size around the LFK constraint is tested for every community size up to n / 8."""
    n = 160
    singletons = [[node] for node in range(24, n)]
    pairs = [
        ([range(size), range(size, 24), *singletons], [range(subset_size)])
        for size in range(1, n // 8 + 2)
        for subset_size in range(1, size + 1)
    ]
    assert_scores_match_python(executable, pairs + [(Y, X) for X, Y in pairs])


def test_disjoint_pair_matches_if_one_community_exceeds_half_of_universe(executable):
    X, Y = [range(70), range(70, 100)], [{99}] * 30
    expected = fo.NMI_max(X, Y, universe="union")
    assert expected > fo.NMI_max(X, Y, universe="union", disjoint_pairs=False)
    for actual in compute_cpp_scores(executable, [(X, Y), (Y, X)]):
        assert actual.nmi_max == create_score_matcher(expected)


def test_exact_tie_satisfies_lfk_constraint(executable):
    pair = [[1, 2, 3], [4, 5, 6, 7, 8]], [[1, 4], [2, 3, 5, 6, 7, 8]]
    assert compute_cpp_scores(executable, [pair])[0].nmi_max > 0
    assert_scores_match_python(executable, [pair])


def test_nmi_is_bitwise_symmetric(executable, noisy_pairs):
    expected = compute_cpp_scores(executable, noisy_pairs)
    actual = compute_cpp_scores(executable, [(Y, X) for X, Y in noisy_pairs])
    assert [scores[:2] for scores in actual] == [scores[:2] for scores in expected]


def test_nmi_of_equal_covers_is_exactly_one(executable, noisy_pairs):
    pairs = [(cover, cover[::-1]) for cover, _ in noisy_pairs if any(cover)]
    assert {scores[:2] for scores in compute_cpp_scores(executable, pairs)} == {(1, 1)}


def test_vi_of_equal_partitions_is_exactly_zero(executable):
    partition = convert_labels_to_cover(np.random.default_rng(2).integers(30, size=500).tolist())
    assert compute_cpp_scores(executable, [(partition, partition[::-1])])[0].vi == 0


@pytest.mark.parametrize(
    "node_ids",
    [range(INT_MIN, 0), range(INT_MAX, 0, -1), range(INT_MIN, INT_MAX, 2**19), [INT_MIN, INT_MAX, *range(-9, 6000)]],
    ids=["minimum", "maximum", "strided", "both_extremes"],
)
def test_nmi_is_independent_of_node_ids(executable, noisy_pairs, node_ids):
    pairs = noisy_pairs[:40]
    expected = compute_cpp_scores(executable, pairs)
    actual = compute_cpp_scores(executable, [map_node_ids(pair, node_ids) for pair in pairs])
    assert [scores[:2] for scores in actual] == [scores[:2] for scores in expected]


@pytest.mark.parametrize(
    ("X", "Y", "expected_message"),
    [
        ([[0, 10], [10, 2]], [[0, 10, 2]], "node 10 is in 2 communities of X"),
        ([[0, INT_MIN]], [[0, INT_MIN], [INT_MIN]], "node -2147483648 is in 2 communities of Y"),
        ([[0]], [[0, 1]], "node 1 is in 0 communities of X"),
        ([[0, 1]], [[1]], "node 0 is in 0 communities of Y"),
        ([], [[]], "X and Y are empty"),
    ],
)
def test_vi_error_names_invalid_node(executable, X, Y, expected_message):
    assert compute_cpp_scores(executable, [(X, Y)])[0].vi.endswith(expected_message)
