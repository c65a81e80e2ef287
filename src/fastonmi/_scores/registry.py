"""Defines Score and the registry SCORES.

To add a score, add an entry here, an annotation in `Comparison`, its name in the docstrings of `fastonmi` and
`compare`, and its definition in docs/scores.md.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import attrgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from .._alignment.pair import CoverPair
from .._kernels.reducers.base import Reducer
from . import best_match, complexes, nmi, node_level, omega, partitions

ScoreFunction = Callable[..., float]


class Score(NamedTuple):
    """One entry of `SCORES`.

    >>> fo.SCORES["vi"].best, fo.SCORES["vi"].needs_partitions
    (0.0, True)
    """

    name: str
    summary: str
    function: ScoreFunction  # It takes a CoverPair, and the keywords in option_names.
    # The factory of the reducer that function runs. pairwise uses it to count many pairs in one batch.
    reducer_factory: Callable[[CoverPair], Reducer] | None = None
    needs_partitions: bool = False
    best: float = 1.0
    is_symmetric: bool = True
    option_names: tuple[str, ...] = ()
    needs_nodes: bool = False  # True if the formula would return the best value for an empty universe.
    reference: str = ""
    see_also: str = ""

    def supports_pair(self, pair: CoverPair) -> bool:
        if self.needs_partitions:
            return pair.is_partition_pair()
        return pair.n > 0 or not self.needs_nodes


def _create_scores(*entries: tuple[str, str, ScoreFunction], **common_fields: Any) -> list[Score]:
    """Return a Score with common_fields for each (name, summary, function) in entries."""
    return [Score(*entry, **common_fields) for entry in entries]


def _bind_normalization(normalization: str) -> ScoreFunction:
    return partial(nmi.compute_nmi, normalization=normalization)


def _bind_measure(measure: str, side: str = "both") -> ScoreFunction:
    return partial(best_match.compute_mean_similarity, measure=measure, side=side)


_PARTITION_FIELDS: dict[str, Any] = {"needs_partitions": True, "needs_nodes": True}
_CONTINGENCY_FIELDS: dict[str, Any] = {**_PARTITION_FIELDS, "reducer_factory": partitions.create_contingency_reducer}
_BCUBED_FIELDS: dict[str, Any] = {"reference": "Amigó, Gonzalo, Artiles and Verdejo (2009)", "see_also": "omega"}
_OVERLAPPING_NODE_FIELDS: dict[str, Any] = {
    "reference": "Xie, Kelley and Szymanski (2013)",
    "see_also": "Cover.describe",
}
_MEILA_REFERENCE = "Meilă (2007), Comparing clusterings: an information based distance"
_VINH_REFERENCE = "Vinh, Epps and Bailey (2010), Information theoretic measures for clusterings comparison"
_HUBERT_REFERENCE = "Hubert and Arabie (1985), Comparing partitions"

# The names are public and are stored in pickles, so each is a literal.
_SCORE_LIST = [
    Score(
        "nmi_lfk",
        "Overlapping NMI as defined by Lancichinetti, Fortunato and Kertész",
        nmi.compute_nmi_lfk,
        reducer_factory=nmi.create_entropy_reducer,
        reference="Lancichinetti, Fortunato and Kertész (2009), New Journal of Physics 11, 033015",
        see_also="nmi_max",
    ),
    *_create_scores(
        ("nmi_max", "Overlapping NMI, normalized by max(H(X), H(Y))", _bind_normalization("max")),
        ("nmi_min", "Overlapping NMI, normalized by min(H(X), H(Y))", _bind_normalization("min")),
        ("nmi_geometric", "Overlapping NMI, normalized by sqrt(H(X) H(Y))", _bind_normalization("geometric")),
        ("nmi_arithmetic", "Overlapping NMI, normalized by (H(X) + H(Y)) / 2", _bind_normalization("arithmetic")),
        ("nmi_joint", "Overlapping NMI, normalized by the joint entropy", _bind_normalization("joint")),
        reducer_factory=nmi.create_entropy_reducer,
        reference="McDaid, Greene and Hurley (2011), arXiv:1110.2515",
        see_also="nmi_lfk, partition_nmi",
    ),
    Score(
        "omega",
        "The Omega index: the agreement on node pairs, adjusted for chance",
        omega.compute_omega,
        needs_nodes=True,
        reference="Collins and Dent (1988)",
        see_also="ari",
    ),
    *_create_scores(
        ("f1", "The mean F1 score of the best matches", _bind_measure("f1")),
        ("jaccard", "The mean Jaccard index of the best matches", _bind_measure("jaccard")),
        reducer_factory=best_match.create_f1_reducer,
        reference="Yang and Leskovec (2013), BigCLAM",
        see_also="best_match, chance",
    ),
    Score(
        "precision",
        "The mean, over the communities of Y, of the largest fraction that one community of X contains",
        _bind_measure("precision", "y"),
        reducer_factory=best_match.CONTAINMENT_FACTORIES["y"],
        is_symmetric=False,
        see_also="f1_x, f1_y, best_match",
    ),
    Score(
        "recall",
        "The mean, over the communities of X, of the largest fraction that one community of Y contains",
        _bind_measure("recall", "x"),
        reducer_factory=best_match.CONTAINMENT_FACTORIES["x"],
        is_symmetric=False,
        see_also="f1_x, f1_y, best_match",
    ),
    *_create_scores(
        ("f1_x", "The mean F1 score of the best matches of the communities of X", _bind_measure("f1", "x")),
        ("f1_y", "The mean F1 score of the best matches of the communities of Y", _bind_measure("f1", "y")),
        reducer_factory=best_match.create_f1_reducer,
        is_symmetric=False,
        see_also="f1, matched",
    ),
    *_create_scores(
        ("bcubed_precision", "The precision of extended BCubed", node_level.compute_bcubed_precision),
        ("bcubed_recall", "The recall of extended BCubed", node_level.compute_bcubed_recall),
        is_symmetric=False,
        **_BCUBED_FIELDS,
    ),
    Score("bcubed_f", "The F score of extended BCubed", node_level.compute_bcubed_f_score, **_BCUBED_FIELDS),
    *_create_scores(
        (
            "overlapping_node_precision",
            "The precision of detecting the nodes that have several communities",
            node_level.compute_overlapping_node_precision,
        ),
        (
            "overlapping_node_recall",
            "The recall of detecting the nodes that have several communities",
            node_level.compute_overlapping_node_recall,
        ),
        is_symmetric=False,
        **_OVERLAPPING_NODE_FIELDS,
    ),
    Score(
        "overlapping_node_f",
        "The F score of detecting the nodes that have several communities",
        node_level.compute_overlapping_node_f_score,
        **_OVERLAPPING_NODE_FIELDS,
    ),
    Score(
        "vi",
        "The variation of information, in bits",
        partitions.compute_vi,
        **_CONTINGENCY_FIELDS,
        best=0.0,
        option_names=("base", "normalized", "overlapping"),
        reference=_MEILA_REFERENCE,
        see_also="vi_split, vi_merge, partition_entropies",
    ),
    *_create_scores(
        ("vi_split", "H(Y|X), the term of VI that measures splits of X's communities", partitions.compute_vi_split),
        ("vi_merge", "H(X|Y), the term of VI that measures merges of X's communities", partitions.compute_vi_merge),
        **_CONTINGENCY_FIELDS,
        best=0.0,
        is_symmetric=False,
        option_names=("base",),
        reference=_MEILA_REFERENCE,
        see_also="vi, homogeneity, completeness",
    ),
    Score(
        "ari",
        "The adjusted Rand index",
        partitions.compute_ari,
        **_CONTINGENCY_FIELDS,
        reference=_HUBERT_REFERENCE,
        see_also="ami, omega",
    ),
    Score(
        "partition_nmi",
        "The standard NMI, normalized by (H(X) + H(Y)) / 2",
        partitions.compute_partition_nmi,
        **_CONTINGENCY_FIELDS,
        reference=_VINH_REFERENCE,
        see_also="ami",
    ),
    Score(
        "ami",
        "The adjusted mutual information",
        partitions.compute_ami,
        **_PARTITION_FIELDS,
        reference=_VINH_REFERENCE,
        see_also="ari",
    ),
    *_create_scores(
        ("homogeneity", "I / H(X), which is 1 if Y merges no communities of X", partitions.compute_homogeneity),
        ("completeness", "I / H(Y), which is 1 if Y splits no community of X", partitions.compute_completeness),
        **_CONTINGENCY_FIELDS,
        is_symmetric=False,
        reference="Rosenberg and Hirschberg (2007), V-Measure",
        see_also="partition_nmi, purity",
    ),
    *_create_scores(
        (
            "pair_precision",
            "The fraction of the intra-community node pairs of Y that are also intra-community pairs of X",
            partitions.compute_pair_precision,
        ),
        (
            "pair_recall",
            "The fraction of the intra-community node pairs of X that are also intra-community pairs of Y",
            partitions.compute_pair_recall,
        ),
        **_CONTINGENCY_FIELDS,
        is_symmetric=False,
        reference=_HUBERT_REFERENCE,
        see_also="ari",
    ),
    Score(
        "purity",
        "The fraction of nodes whose label in X is the most frequent one in their community of Y",
        partitions.compute_purity,
        **_PARTITION_FIELDS,
        reducer_factory=best_match.CONTAINMENT_FACTORIES["y"],
        is_symmetric=False,
        see_also="matched_accuracy, homogeneity",
    ),
    Score(
        "matched_accuracy",
        "The fraction of correctly labeled nodes under the optimal one-to-one matching of communities",
        partitions.compute_matched_accuracy,
        **_PARTITION_FIELDS,
        see_also="purity, complex_mmr",
    ),
    Score(
        "element_centric",
        "The element-centric similarity: the mean of `node_agreement`",
        partitions.compute_element_centric_similarity,
        **_PARTITION_FIELDS,
        reference="Gates, Wood, Hetrick and Ahn (2019)",
        see_also="node_agreement",
    ),
    *_create_scores(
        ("complex_precision", "The fraction of the complexes of Y that match one of X", complexes.compute_precision),
        ("complex_recall", "The fraction of the complexes of X that match one of Y", complexes.compute_recall),
        ("complex_f", "The harmonic mean of `complex_precision` and `complex_recall`", complexes.compute_f_score),
        ("complex_mmr", "The maximum matching ratio", complexes.compute_mmr),
        ("complex_sensitivity", "The clustering-wise sensitivity", complexes.compute_sensitivity),
        ("complex_ppv", "The clustering-wise positive predictive value", complexes.compute_ppv),
        ("complex_accuracy", "The geometric mean of the sensitivity and the PPV", complexes.compute_accuracy),
        is_symmetric=False,
        option_names=("threshold",),
        reference="Brohée and van Helden (2006); Nepusz, Yu and Paccanaro (2012)",
        see_also="complexes",
    ),
]
SCORES: Mapping[str, Score] = MappingProxyType({score.name: score for score in _SCORE_LIST})
UNIVERSE_SIZE_SCORE = Score("nodes", "The size of the universe", attrgetter("n"))
SCORE_OPTION_NAMES = ("base", "normalized", "overlapping", "threshold")


def select_scores(names: Iterable[str], options: Mapping[str, Any]) -> list[Score]:
    """Return the Score for each of names, with the options that it accepts bound to its function."""
    if unknown_options := options.keys() - SCORE_OPTION_NAMES:
        raise TypeError(f"a score option must be one of {', '.join(SCORE_OPTION_NAMES)}; got {min(unknown_options)!r}")
    if not isinstance(names, Iterable):
        raise TypeError(f"scores must be a list of score names; got {names!r}")
    scores = []
    for name in names:
        if not isinstance(name, str) or name not in SCORES:
            raise ValueError(f"score must be one of {', '.join(SCORES)}; got {name!r}")
        score = SCORES[name]
        score_options = {option: options[option] for option in score.option_names if options.get(option) is not None}
        if score_options:
            score = score._replace(function=partial(score.function, **score_options))
        if score_options.get("overlapping"):
            score = score._replace(reducer_factory=nmi.create_entropy_reducer, needs_partitions=False)
        scores.append(score)
    return scores
