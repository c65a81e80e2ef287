from typing import final

from ..core.incidence import IncidenceMatrix
from ..core.parallel import Job

@final
class BCubedJob(Job):
    has_split: bool
    has_masks: bool
    def __init__(self, x: IncidenceMatrix, y: IncidenceMatrix, workers: int) -> None: ...
    def compute_sums(self) -> tuple[float, float]: ...
