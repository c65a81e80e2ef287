from fractions import Fraction

from ..core.id_types import Array
from ..core.incidence import IncidenceMatrix

def has_min_coverage(
    container_cover: IncidenceMatrix,
    container_indices: Array,
    min_coverages: Array,
    candidate_cover: IncidenceMatrix,
    threshold: Fraction,
    workers: int,
) -> Array: ...
