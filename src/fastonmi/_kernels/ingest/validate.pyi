from collections.abc import Callable, Iterable

from ..core.id_types import Ids
from ..core.incidence import IncidenceMatrix
from .flatten import RaggedArray

def validate_communities(ragged: RaggedArray, workers: int, last_row_lists_nodes: bool = False) -> IncidenceMatrix: ...
def validate_labels(
    ragged: RaggedArray, find_ignored_labels: Callable[[Ids | None, int], Iterable[int]], workers: int
) -> IncidenceMatrix: ...
