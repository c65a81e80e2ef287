"""Exact, fast scores for comparing overlapping communities.

`compare(X, Y)` returns a `Comparison` that has each score as an attribute, and `pairwise` computes score matrices.
`NMI_max`, `NMI_LFK` and `VI` each compute one score. `read_cover` reads a cover from a file.

Scores for any two covers:
    nmi_lfk, nmi_max, nmi_min, nmi_geometric, nmi_arithmetic, nmi_joint, omega, f1, jaccard, precision, recall, f1_x,
    f1_y, bcubed_precision, bcubed_recall, bcubed_f, overlapping_node_precision, overlapping_node_recall,
    overlapping_node_f, complex_precision, complex_recall, complex_f, complex_mmr, complex_sensitivity, complex_ppv,
    complex_accuracy

Scores for two partitions of the same nodes:
    vi, vi_split, vi_merge, ari, partition_nmi, ami, homogeneity, completeness, pair_precision, pair_recall, purity,
    matched_accuracy, element_centric

`help(fastonmi.Comparison)` describes each score.
"""

from typing import TYPE_CHECKING

from ._comparison import Comparison, compare
from ._cover import Cover
from ._functions import NMI, NMI_LFK, VI, NMI_max
from ._pairwise import pairwise
from ._plot import heatmap
from ._read import FORMATS, read_cover
from ._scores import SCORES

__version__ = "0.5.0"
__all__ = [
    "FORMATS",
    "NMI",
    "NMI_LFK",
    "SCORES",
    "VI",
    "Comparison",
    "Cover",
    "NMI_max",
    "compare",
    "heatmap",
    "pairwise",
    "read_cover",
]

if not TYPE_CHECKING:  # A type checker would accept every attribute name of a module that defines __getattr__.

    def __getattr__(name: str) -> object:
        message = f"module {__name__!r} has no attribute {name!r}"
        if name.lower() in SCORES:
            message += f". Each score is an attribute of a Comparison: use fastonmi.compare(X, Y).{name.lower()}"
        raise AttributeError(message)
