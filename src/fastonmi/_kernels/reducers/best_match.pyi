from typing import NamedTuple

from ..core.id_types import Array
from .base import Reducer

class MatchArrays(NamedTuple):
    indices: Array
    overlap: Array
    gain: Array

class BestMatchReducer(Reducer):
    def is_side_complete(self, side: str) -> bool: ...
    def get_matches(self, is_y: bool) -> MatchArrays: ...
