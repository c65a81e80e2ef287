"""Tests the properties that every entry of SCORES must have."""

import json
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fastonmi as fo
from tests.utils import DATA_DIRECTORY
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import draw_cover_pair, draw_pair_for_score
from tests.utils.reference import Reference
from tests.utils.scores import COVER_SCORE_CASES, SCORE_CASES

STORED_CASES = json.loads((DATA_DIRECTORY / "cases.json").read_text())
NODE_ID_MAPPINGS = [lambda node: 200 - node, lambda node: node * 3**33 - 2**62, str, lambda node: (node, "a")]
parametrize_scores = pytest.mark.parametrize("score", SCORE_CASES.values(), ids=SCORE_CASES)


def find_id_mismatch_message(X, Y, universe):
    """Return the error message if the node ID checks reject the covers, and None otherwise."""
    try:
        fo.compare(X, Y, universe=universe)
    except ValueError as error:
        if "universe='union'" in str(error):
            return str(error)
    return None


@pytest.mark.parametrize("case", STORED_CASES, ids=lambda case: case["case"])
def test_scores_match_stored_values(case):
    for name in SCORE_CASES.keys() & case.keys():
        actual = SCORE_CASES[name].compute_actual(case["x"], case["y"], **case["options"])
        assert actual == create_score_matcher(case[name]), name


@parametrize_scores
@given(data=st.data(), disjoint_pairs=st.booleans())
def test_score_matches_reference(score, data, disjoint_pairs):
    pair = data.draw(draw_pair_for_score(score))
    X, Y = (fo.Cover(list(map(set, cover))) for cover in pair)
    if score.registry_entry.needs_nodes and not (X or Y):
        with pytest.raises(ValueError, match="no nodes to score"):
            score.compute_actual(X, Y)
        return
    actual = score.compute_actual(X, Y, universe="union", disjoint_pairs=disjoint_pairs)
    expected = score.compute_expected(Reference(X, Y, disjoint_pairs=disjoint_pairs))
    min_value, max_value = score.value_range
    assert type(actual) is float
    assert actual == create_score_matcher(expected)
    assert min_value <= actual <= max_value


@parametrize_scores
@given(data=st.data(), rng=st.randoms())
def test_score_satisfies_symmetry_relabeling_invariance_and_identity_exactly(score, data, rng):
    X, Y = (list(map(set, cover)) for cover in data.draw(draw_pair_for_score(score)))
    assume(any(X + Y))
    map_node_id = data.draw(st.sampled_from(NODE_ID_MAPPINGS))
    relabeled_x, relabeled_y = (
        [set(map(map_node_id, community)) for community in rng.sample(cover, len(cover))] for cover in (X, Y)
    )
    expected = score.compute_actual(X, Y, universe="union")
    if score.registry_entry.is_symmetric:
        assert score.compute_actual(Y, X, universe="union") == expected
    assert score.compute_actual(relabeled_x, relabeled_y, universe="union") == expected

    # PPV counts an overlapping node more than once, so it is below 1 even for equal covers.
    has_overlap = sum(map(len, X)) > len(set().union(*X))
    uses_ppv = score.registry_entry.name in ("complex_ppv", "complex_accuracy")
    if any(X) and not (has_overlap and uses_ppv):
        assert score.compute_actual(X, rng.sample(X, len(X))) == score.registry_entry.best


@given(
    draw_cover_pair(),
    st.sampled_from(["first", "intersection", 130, 1000, 10**12, 10**15]) | st.sets(st.integers(0, 140)),
)
def test_cover_scores_match_reference_with_explicit_universe(pair, universe):
    X, Y = (list(map(set, cover)) for cover in pair)
    reference = Reference(X, Y, universe)
    # Random covers can fail the node ID checks, which tests/id_checks tests.
    if error_message := find_id_mismatch_message(X, Y, universe):
        assert re.search("off by one|no node in common", error_message)
        return
    if any(X) and (any(Y) or isinstance(universe, set)) and not (reference.X or reference.Y):
        with pytest.raises(ValueError, match="no nodes to score"):
            fo.NMI_max(X, Y, universe=universe)
        return
    assert fo.compare(X, Y, universe=universe).nodes == reference.n
    for name, score in COVER_SCORE_CASES.items():
        if reference.n or not score.registry_entry.needs_nodes:
            actual = score.compute_actual(X, Y, universe=universe)
            assert actual == create_score_matcher(score.compute_expected(reference)), name
