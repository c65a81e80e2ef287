"""Defines pairwise, which computes score matrices."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from .._adapters.dataframes import get_columns
from .._adapters.ids import has_type_attribute
from .._alignment.pair import PairOptions
from .._alignment.universe import Universe
from .._cover import Cover, convert_to_incidence, wrap_incidence
from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .._prepare import read_universe
from .._scores.registry import UNIVERSE_SIZE_SCORE, select_scores
from .._utils.param_validation import (
    BOOLEAN_CONSTRAINT,
    COUNT_CONSTRAINT,
    PAIR_CONSTRAINTS,
    SCORE_CONSTRAINTS,
    Constraint,
    normalize_workers,
    validate_params,
)
from .blocks import Block, NamedCover, ScoringTask, compute_score_matrices

if TYPE_CHECKING:
    from concurrent.futures import Executor

EXECUTOR_CONSTRAINT = Constraint(
    "a concurrent.futures executor (pass workers= to set the thread count)", lambda value: hasattr(value, "submit")
)


@overload
def pairwise(
    covers: Iterable[Any], others: Iterable[Any] | None = ..., *, score: str = ..., **options: Any
) -> Array: ...
@overload
def pairwise(
    covers: Iterable[Any], others: Iterable[Any] | None = ..., *, score: list[str] | tuple[str, ...], **options: Any
) -> dict[str, Array]: ...
@validate_params(
    **PAIR_CONSTRAINTS,
    **SCORE_CONSTRAINTS,
    min_size=COUNT_CONSTRAINT,
    singletons=BOOLEAN_CONSTRAINT,
    executor=EXECUTOR_CONSTRAINT.allow_none(),
    progress=BOOLEAN_CONSTRAINT,
)
def pairwise(
    covers: Iterable[Any],
    others: Iterable[Any] | None = None,
    *,
    score: str | Sequence[str] = "nmi_max",
    universe: Universe = None,
    min_size: int = 1,
    singletons: bool = False,
    disjoint_pairs: bool = True,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    **options: Any,
) -> Array | dict[str, Array]:
    """Score all pairs of `covers`, or each of `covers` against each of `others`.

    Args:
        covers: The covers of the rows: a list of covers, a dict of name to cover, or a DataFrame with one column of
            labels per cover.
        others: The covers of the columns, in one of the same forms. The default is `covers`.
        score: A name from `SCORES`, or a list of names. The additional name "nodes" selects n, the universe size.
        universe: The nodes to compare in each pair. The default is the nodes of either cover, after a check for
            mismatched IDs. Other values are "union" (the same nodes, without that check), "first" (the nodes with a
            community in X), "intersection" (the nodes with a community in both), a node count, or a collection of
            nodes. Pass "intersection" for subsamples, and all nodes if an algorithm omitted some.
        min_size: Communities with fewer nodes in the universe are removed from both covers. This does not change n.
        singletons: Whether to add a singleton community to a cover for each node of the universe that has no
            community in it. This is applied after `min_size`.
        disjoint_pairs: Whether a community can be matched to one with which it shares no node. False excludes such
            pairs from the overlapping entropies, as `onmi` and NetworKit do.
        workers: The maximum number of threads. By default, large inputs use all cores, up to OMP_NUM_THREADS and the
            cgroup CPU quota.
        executor: A `concurrent.futures` executor that computes blocks of the matrix. Each block uses one thread
            unless `workers` is set.
        progress: Whether to show a progress bar if stderr is a terminal.
        **options: Options for the scores that accept them. `threshold` is the overlap score above which two complexes
            match. `base` is the logarithm base of `vi`, `vi_split` and `vi_merge`. `normalized=True` divides `vi`
            by log n, and `overlapping=True` computes it from best matches, for any two covers.

    Returns:
        An array whose entry [i, j] is the score with the i-th row cover as X and the j-th column cover as Y. If
        `score` is a list, a dict of score name to array.

    Example:
        >>> fo.pairwise({"slpa": [[0, 1], [2, 3]], "demon": [[0, 1]]}, score=["nmi_max", "f1"])["f1"].tolist()
        [[1.0, 0.75], [0.75, 1.0]]
    """
    score_names = list(score) if np.iterable(score) and not isinstance(score, str) else [score]
    scores = select_scores([name for name in score_names if name != UNIVERSE_SIZE_SCORE.name], options)
    if UNIVERSE_SIZE_SCORE.name in score_names:
        scores.append(UNIVERSE_SIZE_SCORE)
    if not scores:
        raise ValueError(f"score must contain at least one score name; got {score!r}")

    thread_count = normalize_workers(workers)
    block_thread_count = 1 if executor is not None and workers is None else thread_count
    parsed_universe = read_universe(universe, thread_count)
    # An executor may pickle the task, which requires a Cover instead of an IncidenceMatrix.
    task_universe = wrap_incidence(parsed_universe) if isinstance(parsed_universe, IncidenceMatrix) else parsed_universe
    task = ScoringTask(scores, task_universe, PairOptions(disjoint_pairs, block_thread_count, min_size, singletons))

    rows = _read_covers(covers, "covers", thread_count)
    columns = None if others is None else _read_covers(others, "others", thread_count)
    matrices = compute_score_matrices(Block(0, rows, 0, columns), task, executor, progress)
    return matrices[score] if isinstance(score, str) else matrices


def _read_covers(covers: Any, parameter_name: str, workers: int) -> list[NamedCover]:
    """Convert each item of covers, and raise TypeError if covers is probably a single cover."""
    named_covers = []
    # If covers is a single cover, each of its communities is read as a label vector without duplicate labels.
    is_ambiguous = not has_type_attribute(covers, "columns")
    for key, source in _get_cover_items(covers, parameter_name):
        cover_name = f"{parameter_name}[{key!r}]"
        try:
            cover = convert_to_incidence(source, workers)
        except TypeError as error:
            raise TypeError(f"{cover_name}: {error}") from error
        except ValueError as error:
            hint = f"If {parameter_name} is a single cover, wrap it in a list of covers"
            raise TypeError(f"{cover_name}: {error}. {hint}") from error
        named_covers.append(NamedCover(cover_name, wrap_incidence(cover)))
        is_label_vector = not isinstance(source, Cover) and cover.positions and cover.positions.key == "position"
        is_ambiguous &= bool(is_label_vector) and cover.max_community_size <= 1
    # Partitions into singletons have no duplicate labels either, but they all use the same set of labels.
    if is_ambiguous and len({frozenset(named_cover.cover.names) for named_cover in named_covers}) > 1:
        raise TypeError(
            f"{parameter_name} must be a list of covers; got {len(named_covers):,} sequences that appear to be the"
            " communities of one cover. Wrap it in a list, or call Cover.from_labels on each sequence of labels"
        )
    return named_covers


def _get_cover_items(covers: Any, parameter_name: str) -> Iterable[tuple[Any, Any]]:
    """Return (key, cover) tuples, in which key is a dict key, a column name or a list index."""
    if isinstance(covers, Mapping):
        return covers.items()
    if has_type_attribute(covers, "columns"):
        return get_columns(covers)
    covers = convert_to_numpy(covers)
    if isinstance(covers, (Cover, str)) or not np.iterable(covers):
        raise TypeError(
            f"{parameter_name} must be a list of covers, a dict or a DataFrame; got {type(covers).__name__}"
        )
    shape = tuple(getattr(covers, "shape", ()))
    if len(shape) == 2 and shape[0] == shape[1] > 1:
        raise ValueError(
            f"{parameter_name} must not be a square array, because either axis could index the runs; got shape {shape}."
            f" Pass list({parameter_name}) for one run per row, or list({parameter_name}.T) for one run per column, as"
            " in the result of scipy.cluster.hierarchy.cut_tree"
        )
    return enumerate(covers)
