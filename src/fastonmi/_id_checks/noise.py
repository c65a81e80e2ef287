"""Detects noise labels that singletons=True would score as a community."""

from __future__ import annotations

import numpy as np

from .._adapters.ids import convert_to_list, get_community_names
from .._kernels.core.incidence import IncidenceMatrix

# DBSCAN assigns -1 to noise. The HDBSCAN of scikit-learn also assigns -2 and -3 to infinite and missing values.
NOISE_LABELS = (-1, -2, -3)


def check_no_noise_label(cover: IncidenceMatrix, cover_name: str) -> None:
    """Raise ValueError if cover has a community with the label -1 or "-1", unless its labels are just -1 and 1."""
    if cover.community_names is None:
        return
    names = get_community_names(cover)
    if isinstance(names, np.ndarray) and -1 not in names:
        return
    labels = set(convert_to_list(names))
    noise_labels = [label for label in NOISE_LABELS if label in labels or str(label) in labels]
    if -1 not in noise_labels or labels in ({-1, 1}, {"-1", "1"}):
        return
    flags = " ".join(f"--ignore={label}" for label in noise_labels)
    raise ValueError(
        f"singletons=True applies only to nodes with no community, but the noise label -1 is a community of"
        f" {cover_name}. Pass Cover.from_labels(labels, ignore={-1 if len(noise_labels) == 1 else noise_labels})"
        f" ({flags}). If -1 is not noise, replace it with another label"
    )
