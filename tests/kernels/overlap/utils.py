"""Compares the results of the overlap counting strategies."""

import fastonmi as fo
from fastonmi._kernels.core.cpu_dispatch import INSTRUCTION_SETS
from fastonmi._kernels.overlap.planner import Strategy
from fastonmi._kernels.reducers.base import Reducer
from tests.utils.tuning import override_tuning

# A configuration is a strategy and its tuning overrides.
COVER_CONFIGURATIONS = [
    (Strategy.INVERTED_INDEX, {}),
    (Strategy.INVERTED_INDEX, {"min_bucket_sort_size": 0, "min_deduplication_cost_ratio": 0}),
    (Strategy.PACKED_WORDS, {}),
    (Strategy.BEST_MATCH_SEARCH, {}),
    (Strategy.BEST_MATCH_SEARCH, {"search_budget_factor": 0, "min_deduplication_cost_ratio": 1e9}),
    (Strategy.BEST_MATCH_SEARCH, {"search_budget_factor": 1e9, "min_deduplication_cost_ratio": 1e9}),
    (Strategy.SIMILARITY_JOIN, {"search_budget_factor": 1e9}),
    *(
        (Strategy.SIMILARITY_JOIN, {"instructions": k, "min_deduplication_cost_ratio": 1e9})
        for k in range(len(INSTRUCTION_SETS))
    ),
    *((Strategy.BITSET, {"instructions": k}) for k in range(len(INSTRUCTION_SETS))),
]
LABEL_CONFIGURATIONS = [
    *COVER_CONFIGURATIONS,
    (Strategy.MAJORITY_LABEL, {"min_deduplication_cost_ratio": 1e9}),
    (Strategy.DENSE_TABLE, {"min_deduplication_cost_ratio": 1e9}),
]
# These strategies compute only best matches. The similarity join also requires communities of similar size, and
# otherwise falls back to the best-match search.
SEARCH_STRATEGIES = (Strategy.BEST_MATCH_SEARCH, Strategy.SIMILARITY_JOIN)
# These strategies start one thread per worker for every pair of nonempty covers.
FULLY_PARALLEL_STRATEGIES = (
    Strategy.INVERTED_INDEX,
    Strategy.BEST_MATCH_SEARCH,
    Strategy.SIMILARITY_JOIN,
    Strategy.MAJORITY_LABEL,
    Strategy.PACKED_WORDS,
)


def get_reducers(result):
    return [value for value in result._pair.cache.values() if isinstance(value, Reducer)]


def collect_best_match_outputs(result):
    scores = [result.nmi_lfk, result.nmi_max, result.f1, result.jaccard]
    scores += [result.best_match(measure, weighted=True) for measure in ("cosine", "precision", "recall")]
    return scores, [column.tolist() for side in "xy" for column in result.matches(side).values()]


def collect_contingency_outputs(result):
    partition_scores = [result.vi, result.ari, result.partition_nmi] if result.are_partitions else []
    return partition_scores, result.complex_f, [column.tolist() for column in result.overlap_table()]


def collect_outputs(result, strategy):
    """Return the outputs of `result` that `strategy` can compute."""
    if strategy in SEARCH_STRATEGIES:
        return collect_best_match_outputs(result)
    return collect_best_match_outputs(result), collect_contingency_outputs(result)


def assert_strategies_agree(X, Y, configurations=COVER_CONFIGURATIONS, **options):
    """Assert that each configuration, with 1 and 3 workers, gives exactly the outputs of the default tuning."""
    default_result = fo.compare(X, Y, workers=1, **options)
    has_community_pairs = default_result._pair.x.community_count * default_result._pair.y.community_count > 0
    for strategy, overrides in configurations:
        expected = collect_outputs(default_result, strategy)
        expected_strategies = {strategy, Strategy.BEST_MATCH_SEARCH} if strategy in SEARCH_STRATEGIES else {strategy}
        for workers in (1, 3):
            with override_tuning(strategy=strategy, **overrides):
                result = fo.compare(X, Y, workers=workers, **options)
                actual = collect_outputs(result, strategy)
            assert actual == expected, (strategy, overrides, workers)
            assert {reducer.strategy for reducer in get_reducers(result)} == expected_strategies
            if strategy in FULLY_PARALLEL_STRATEGIES and has_community_pairs:
                assert {reducer.used_thread_count for reducer in get_reducers(result)} == {workers}
