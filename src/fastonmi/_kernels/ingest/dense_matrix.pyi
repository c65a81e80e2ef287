from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix

def read_dense_matrix(
    matrix: Array, threshold: float | None, nodes_are_rows: bool, workers: int
) -> IncidenceMatrix | None: ...
