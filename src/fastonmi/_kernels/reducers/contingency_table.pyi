from typing import final

from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix
from .base import Reducer

@final
class ContingencyTable(Reducer):
    indptr: Array
    columns: Array
    overlaps: Array
    def __init__(
        self, x: IncidenceMatrix, y: IncidenceMatrix, threshold: float, counting_pass: ContingencyTable | None = None
    ) -> None: ...
    def compute_scaled_scores(self, scale: float) -> Array: ...
