from typing import final

from ..core.incidence import IncidenceMatrix
from .base import Reducer

@final
class ContingencySumReducer(Reducer):
    entropy_x: float
    entropy_y: float
    joint_entropy: float
    def __init__(self, x: IncidenceMatrix, y: IncidenceMatrix) -> None: ...
    def get_pair_counts(self) -> tuple[int, int, int]: ...
