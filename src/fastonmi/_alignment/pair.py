"""Defines CoverPair, the input of every score function."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.overlap.planner import count_overlaps
from .._kernels.reducers.base import Reducer

ReducerT = TypeVar("ReducerT", bound=Reducer)
ResultT = TypeVar("ResultT")

# Error messages identify a cover both by position, for the command line, and by parameter name.
COVER_X_NAME = "the first cover (X)"
COVER_Y_NAME = "the second cover (Y)"
NO_NODES_MESSAGE = "no nodes to score"


class PairOptions(NamedTuple):
    disjoint_pairs: bool = True
    workers: int = 0  # 0 selects the default thread count.
    min_size: int = 1
    singletons: bool = False


class InputNodeCounts(NamedTuple):
    """The numbers of nodes in both input covers and in only one, before the universe is applied."""

    shared: int
    only_x: int
    only_y: int


class CoverPair:
    """Two aligned covers on a universe of n nodes, with a cache of intermediate results.

    apply_universe derives x, y and n from input_covers and universe, and shared_node_count refers to input_covers.
    A temporary pair, such as one with permuted nodes, omits these three arguments.
    """

    __slots__ = ("cache", "input_covers", "n", "options", "shared_node_count", "universe", "workers", "x", "y")

    def __init__(
        self,
        x: IncidenceMatrix,
        y: IncidenceMatrix,
        n: int,
        options: PairOptions,
        input_covers: tuple[IncidenceMatrix, IncidenceMatrix] | None = None,
        universe: object = None,
        shared_node_count: int = 0,
    ) -> None:
        self.x = x
        self.y = y
        self.n = n
        self.options = options
        self.workers = options.workers
        self.input_covers = input_covers or (x, y)
        self.universe = universe
        self.shared_node_count = shared_node_count
        self.cache: dict[object, Any] = {}

    @property
    def input_node_counts(self) -> InputNodeCounts:
        # This is computed on access because most pairs are scored without reading it.
        input_x, input_y = self.input_covers
        shared_count = self.shared_node_count
        return InputNodeCounts(shared_count, input_x.node_count - shared_count, input_y.node_count - shared_count)

    def run_reducer(self, reducer_factory: Callable[[CoverPair], ReducerT]) -> ReducerT:
        """Return the reducer of reducer_factory after count_overlaps, which runs only once for each factory."""
        reducer: ReducerT | None = self.cache.get(reducer_factory)
        if reducer is None:
            reducer = self.cache[reducer_factory] = count_overlaps(reducer_factory(self), self.workers)
        return reducer

    def get_or_compute_result(self, function: Callable[..., ResultT], *arguments: Hashable) -> ResultT:
        """Return function(self, *arguments), which is called only once for each function and arguments."""
        if (function, arguments) not in self.cache:
            self.cache[function, arguments] = function(self, *arguments)
        result: ResultT = self.cache[function, arguments]
        return result

    def is_partition_pair(self) -> bool:
        """Return whether the universe is nonempty and each of its nodes has exactly one community in each cover."""
        x, y = self.x, self.y
        return x.covered_node_count == y.covered_node_count == self.n > 0 and not (x.has_overlap() or y.has_overlap())

    def check_nonempty_universe(self) -> None:
        """Raise ValueError if n is 0, for which some score formulas would return their best value."""
        if not self.n:
            raise ValueError(
                f"{NO_NODES_MESSAGE}: universe is empty (n=0). This occurs if an algorithm labels every node as noise"
            )
