from enum import IntEnum
from typing import TypeVar

from ..reducers.base import Reducer

_ReducerT = TypeVar("_ReducerT", bound=Reducer)

class Strategy(IntEnum):
    INVERTED_INDEX = 0
    MAJORITY_LABEL = 1
    BITSET = 2
    DENSE_TABLE = 3
    BEST_MATCH_SEARCH = 4
    SIMILARITY_JOIN = 5
    PACKED_WORDS = 6

def count_overlaps(reducer: _ReducerT, workers: int) -> _ReducerT: ...
def count_overlaps_batch(reducers: list[Reducer], workers: int) -> None: ...
