from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix

def restrict_cover(
    cover: IncidenceMatrix, node_mask: Array, use_inverted_index: bool, workers: int
) -> IncidenceMatrix: ...
def select_labels(cover: IncidenceMatrix, node_mask: Array, workers: int) -> IncidenceMatrix: ...
