from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix

def write_first_occurrences(cover: IncidenceMatrix, first_indices: Array, workers: int) -> None: ...
