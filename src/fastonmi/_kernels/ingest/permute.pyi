from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix

def permute_nodes(
    x: IncidenceMatrix, y: IncidenceMatrix, nodes_x: Array, nodes_y: Array, n: int, seed: int
) -> IncidenceMatrix: ...
