"""Pairs each score with its reference implementation."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import NamedTuple

import fastonmi as fo
from tests.utils.reference import Reference, compute_harmonic_mean, compute_mean

# Each function takes a Reference and returns the expected score.
REFERENCE_FUNCTIONS = {
    "nmi_lfk": Reference.compute_nmi_lfk,
    **{
        f"nmi_{normalization}": partial(Reference.compute_nmi, normalization=normalization)
        for normalization in ("max", "min", "geometric", "arithmetic", "joint")
    },
    "omega": Reference.compute_omega,
    "f1": partial(Reference.compute_best_match, measure="f1"),
    "jaccard": partial(Reference.compute_best_match, measure="jaccard"),
    "precision": partial(Reference.compute_best_match, measure="precision", side="y"),
    "recall": partial(Reference.compute_best_match, measure="recall", side="x"),
    "f1_x": partial(Reference.compute_best_match, measure="f1", side="x"),
    "f1_y": partial(Reference.compute_best_match, measure="f1", side="y"),
    "bcubed_precision": partial(Reference.compute_bcubed, side="y"),
    "bcubed_recall": partial(Reference.compute_bcubed, side="x"),
    "bcubed_f": lambda reference: compute_harmonic_mean(reference.compute_bcubed("x"), reference.compute_bcubed("y")),
    **{
        f"overlapping_node_{field}": lambda reference, index=index: reference.compute_overlapping_node_scores()[index]
        for index, field in enumerate(["precision", "recall", "f"])
    },
    "vi": Reference.compute_vi,
    "vi_split": Reference.compute_vi_split,
    "vi_merge": Reference.compute_vi_merge,
    "homogeneity": partial(Reference.compute_uncertainty_coefficient, side="x"),
    "completeness": partial(Reference.compute_uncertainty_coefficient, side="y"),
    "purity": Reference.compute_purity,
    "pair_precision": partial(Reference.compute_shared_pair_fraction, side="y"),
    "pair_recall": partial(Reference.compute_shared_pair_fraction, side="x"),
    "ari": Reference.compute_omega,
    "partition_nmi": Reference.compute_partition_nmi,
    "ami": Reference.compute_ami,
    "matched_accuracy": Reference.compute_matched_accuracy,
    "element_centric": lambda reference: compute_mean(reference.compute_node_agreement().values()),
    **{
        f"complex_{field}": lambda reference, index=index: reference.compute_complex_scores()[index]
        for index, field in enumerate(["precision", "recall", "f", "mmr", "sensitivity", "ppv", "accuracy"])
    },
}
VALUE_RANGES = {
    "omega": (-inf, 1),
    "ari": (-1, 1),
    "ami": (-inf, 1),
    "vi": (0, inf),
    "vi_split": (0, inf),
    "vi_merge": (0, inf),
}
PUBLIC_FUNCTIONS = {"nmi_lfk": fo.NMI_LFK, "nmi_max": fo.NMI_max, "vi": fo.VI}


class ScoreCase(NamedTuple):
    """A score under test: call `compute_actual(X, Y, **options)` and `compute_expected(reference)`."""

    compute_actual: Callable
    compute_expected: Callable
    registry_entry: tuple

    @property
    def value_range(self):
        return VALUE_RANGES.get(self.registry_entry.name, (0, 1))


def build_score_case(name):
    """Return a ScoreCase that calls the public function of the score `name`, or `compare` if there is none."""

    def compute_score(X, Y, **options):
        return getattr(fo.compare(X, Y, **options), name)

    return ScoreCase(PUBLIC_FUNCTIONS.get(name, compute_score), REFERENCE_FUNCTIONS[name], fo.SCORES[name])


SCORE_CASES = {name: build_score_case(name) for name in fo.SCORES}
SCORE_CASES["overlapping_vi"] = ScoreCase(
    partial(fo.VI, overlapping=True), Reference.compute_overlapping_vi, fo.SCORES["vi"]._replace(needs_partitions=False)
)
COVER_SCORE_CASES = {name: case for name, case in SCORE_CASES.items() if not case.registry_entry.needs_partitions}
