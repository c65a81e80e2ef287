"""Runs the permutation test, which compares a score with its distribution under random node permutations."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .._adapters.ids import get_longest_ids, take_ids
from .._alignment.pair import CoverPair
from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.core.parallel import get_default_thread_count, map_tasks_in_parallel
from .._kernels.ingest.permute import permute_nodes
from .._kernels.ingest.string_sort import argsort_strings
from .._utils.progress import show_progress_bar
from .registry import Score

# Draws with a duration in this range run in parallel. Faster draws would contend for the GIL. Slower draws are
# multithreaded internally, and running them in parallel would delay KeyboardInterrupt and multiply the memory use.
MIN_PARALLEL_DRAW_SECONDS = 2e-4
MAX_PARALLEL_DRAW_SECONDS = 0.05
PARALLEL_BATCH_SECONDS = 0.1
DRAWS_PER_CHUNK = 4096  # The seeds of a chunk are stored in one array, and its scores in another.
DRAWS_PER_SEED_SEQUENCE = 10**6
TIE_TOLERANCE = 1e-12  # Mathematically equal scores can differ by rounding errors.
LITERAL_TYPES = frozenset({int, str, bytes, float, bool, type(None)})


class Chance(NamedTuple):
    """The result of `Comparison.chance`."""

    observed: float
    mean: float
    std: float
    p_value: float
    adjusted: float


def generate_seed_chunks(seed: int, draw_count: int) -> Iterator[Array]:
    """Yield one seed per draw, in arrays of at most DRAWS_PER_CHUNK."""
    # generate_state returns all its values in one array, so several sequences are used to bound the memory use.
    for sequence_index, first_draw in enumerate(range(0, draw_count, DRAWS_PER_SEED_SEQUENCE)):
        seed_sequence = np.random.SeedSequence(seed, spawn_key=[sequence_index] if sequence_index else [])
        seeds = seed_sequence.generate_state(min(DRAWS_PER_SEED_SEQUENCE, draw_count - first_draw), np.uint64)
        yield from np.split(seeds, range(DRAWS_PER_CHUNK, len(seeds), DRAWS_PER_CHUNK))


def _sort_covered_nodes(*covers: IncidenceMatrix) -> list[Array]:
    """Return the covered nodes of each cover, in an order that is reproducible across processes and pickling.

    Node indices follow the input order, which depends on hash randomization for sets of strings. The covers must be
    aligned, so that one sort of the IDs serves all of them.
    """
    covered_masks = np.zeros((len(covers), max(cover.node_index_bound for cover in covers)), bool)
    for covered_mask, cover in zip(covered_masks, covers, strict=True):
        covered_mask[: cover.node_index_bound] = cover.get_node_mask(covered=True)
    node_indices = np.flatnonzero(covered_masks.any(axis=0)).astype(np.int32)
    ids = take_ids(get_longest_ids(covers), node_indices)
    if not isinstance(ids, list):
        node_indices = node_indices[np.argsort(ids, kind="stable")]
    elif LITERAL_TYPES.issuperset(map(type, ids)) or all(map(_has_stable_repr, ids)):
        node_indices = node_indices[argsort_strings(list(map(repr, ids)))]
    elif len(covers) > 1:
        return [_sort_covered_nodes(cover)[0] for cover in covers]
    else:  # Nodes with equal posting lists are interchangeable, so the order of ties does not affect any score.
        posting_lists = _build_posting_lists(covers[0])
        node_indices = node_indices[sorted(range(len(ids)), key=posting_lists.__getitem__)]
    return [node_indices[covered_mask[node_indices]] for covered_mask in covered_masks]


def _has_stable_repr(node_id: object) -> bool:
    """Return whether repr(node_id) is known to depend only on its value, and not on an address or a hash order."""
    if type(node_id) is tuple:
        return all(map(_has_stable_repr, node_id))
    return type(node_id) in LITERAL_TYPES or isinstance(node_id, np.generic)


def _build_posting_lists(cover: IncidenceMatrix) -> list[list[int]]:
    """Return the ascending community indices of each covered node, in order of node index."""
    _, members = cover.convert_to_csr_arrays()
    community_indices = np.repeat(np.arange(cover.community_count), cover.get_sizes())
    postings = community_indices[np.argsort(members, kind="stable")].tolist()
    degrees = np.bincount(members)
    offsets = [0, *np.cumsum(degrees[degrees > 0]).tolist()]
    return [postings[start:stop] for start, stop in pairwise(offsets)]


class _PermutationSampler:
    """Scores pair.x against random node permutations of pair.y."""

    def __init__(self, pair: CoverPair, score: Score) -> None:
        self.pair = pair
        self.score = score
        self.thread_count = pair.workers or get_default_thread_count()
        self.nodes_x, self.nodes_y = _sort_covered_nodes(pair.x, pair.y)
        self.is_first_draw = True
        self.seconds_per_draw = math.inf

    def score_permutation(self, seed: int, workers: int) -> float:
        pair = self.pair
        permuted_y = permute_nodes(pair.x, pair.y, self.nodes_x, self.nodes_y, pair.n, seed)
        return self.score.function(CoverPair(pair.x, permuted_y, pair.n, pair.options._replace(workers=workers)))

    def score_next_batch(self, seeds: Array) -> list[float]:
        """Return the scores for a nonempty prefix of seeds."""
        if self.thread_count > 1 and MIN_PARALLEL_DRAW_SECONDS < self.seconds_per_draw < MAX_PARALLEL_DRAW_SECONDS:
            batch_size = min(len(seeds), self.thread_count * math.ceil(PARALLEL_BATCH_SECONDS / self.seconds_per_draw))
            return map_tasks_in_parallel(
                lambda k: self.score_permutation(int(seeds[k]), 1), batch_size, self.thread_count
            )
        start_time = time.perf_counter()
        value = self.score_permutation(int(seeds[0]), self.pair.workers)
        if not self.is_first_draw:  # The first draw is slower because it also builds the inverted index of X.
            self.seconds_per_draw = time.perf_counter() - start_time
        self.is_first_draw = False
        return [value]


def run_permutation_test(pair: CoverPair, score: Score, draw_count: int, seed: int, progress: bool) -> Chance:
    observed_score = score.function(pair)
    sampler = _PermutationSampler(pair, score)
    score_chunks = []
    with show_progress_bar(draw_count, "draw", enabled=progress) as advance_progress:
        for seeds in generate_seed_chunks(seed, draw_count):
            chunk_scores: list[float] = []
            while len(chunk_scores) < len(seeds):
                batch_scores = sampler.score_next_batch(seeds[len(chunk_scores) :])
                chunk_scores += batch_scores
                advance_progress(len(batch_scores))
            score_chunks.append(np.array(chunk_scores))
    return _summarize_draws(observed_score, score_chunks, draw_count, score.best)


def _summarize_draws(observed_score: float, score_chunks: list[Array], draw_count: int, best_score: float) -> Chance:
    min_score = min(float(chunk.min()) for chunk in score_chunks)
    max_score = max(float(chunk.max()) for chunk in score_chunks)
    mean = math.fsum(chain.from_iterable(chunk.tolist() for chunk in score_chunks)) / draw_count
    mean = min(max(mean, min_score), max_score)  # Clamping makes the mean of identical scores exact.
    sum_of_squares = math.fsum(chain.from_iterable(((chunk - mean) ** 2).tolist() for chunk in score_chunks))
    std = math.sqrt(sum_of_squares / (draw_count - 1))

    if best_score == 0:  # The score is a distance, so lower values are better.
        extreme_count = sum(int((chunk <= observed_score + TIE_TOLERANCE).sum()) for chunk in score_chunks)
    else:
        extreme_count = sum(int((chunk >= observed_score - TIE_TOLERANCE).sum()) for chunk in score_chunks)
    p_value = (1 + extreme_count) / (1 + draw_count)
    adjusted_score = 0.0 if mean in (best_score, observed_score) else (observed_score - mean) / (best_score - mean)
    return Chance(observed_score, mean, std, p_value, adjusted_score)
