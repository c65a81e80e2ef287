from typing import final

from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix
from .best_match import BestMatchReducer

@final
class EntropyMatchReducer(BestMatchReducer):
    entropy_x: float
    entropy_y: float
    x_given_y: float
    y_given_x: float
    mutual_information: float
    mean_normalized_conditional_entropy: float
    def __init__(self, x: IncidenceMatrix, y: IncidenceMatrix, n: int, disjoint_pairs: bool) -> None: ...
    def get_normalized_conditional_entropies(self, is_y: bool) -> Array: ...
