"""Counts and drops the communities that have the same members as an earlier community of their cover."""

from __future__ import annotations

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.overlap.deduplication import write_first_occurrences
from .builders import select_communities


def count_duplicate_communities(cover: IncidenceMatrix, workers: int) -> int:
    """Return the number of communities that drop_duplicate_communities would drop."""
    return int(np.count_nonzero(_compute_duplicate_mask(cover, workers)))


def drop_duplicate_communities(cover: IncidenceMatrix, workers: int) -> IncidenceMatrix:
    """Return the first of each set of equal communities, with its name, and all nodes of cover."""
    subcover = select_communities(cover, ~_compute_duplicate_mask(cover, workers), workers)
    return subcover.replace_metadata(positions=cover.positions)


def _compute_duplicate_mask(cover: IncidenceMatrix, workers: int) -> Array:
    if not cover.has_overlap():  # No community is empty, so equal communities share a node.
        return np.zeros(cover.community_count, bool)
    first_indices = np.empty(cover.community_count, np.int32)
    write_first_occurrences(cover, first_indices, workers)
    duplicate_mask: Array = first_indices != np.arange(cover.community_count, dtype=np.int32)
    return duplicate_mask
