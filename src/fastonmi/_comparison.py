"""Defines compare, Comparison and its pickle format."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from ._adapters.duplicates import count_duplicate_communities
from ._alignment.encoding import align_node_indices
from ._alignment.pair import CoverPair, PairOptions
from ._alignment.universe import NodeSet, Universe
from ._cover import Cover, convert_to_incidence, wrap_incidence
from ._kernels.core.id_types import Array
from ._kernels.core.incidence import IncidenceMatrix
from ._plot import check_matplotlib_installed
from ._prepare import build_pair, create_pair_options, prepare_pair, read_universe
from ._scores import best_match, complexes, nmi, partitions
from ._scores.chance import Chance, run_permutation_test
from ._scores.match_status import build_match_columns, select_matched_communities
from ._scores.registry import SCORES, Score, select_scores
from ._scores.table import OverlapTable, build_named_overlap_table
from ._utils.param_validation import (
    BASE_CONSTRAINT,
    BOOLEAN_CONSTRAINT,
    COUNT_CONSTRAINT,
    DRAW_COUNT_CONSTRAINT,
    PAIR_CONSTRAINTS,
    SCORE_CONSTRAINTS,
    SIDE_CONSTRAINT,
    THRESHOLD_CONSTRAINT,
    Constraint,
    create_choice_constraint,
    validate_params,
)
from ._utils.progress import show_kernel_progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


PLOT_KINDS = ("matches", "table")
# Every score of a smaller pair is fast, so the setup of a progress bar would dominate its time.
MIN_PROGRESS_MEMBERSHIP_COUNT = 20_000
# The order is that of the fields of Complexes.
_COMPLEX_SCORE_NAMES = (
    "complex_precision",
    "complex_recall",
    "complex_f",
    "complex_mmr",
    "complex_sensitivity",
    "complex_ppv",
    "complex_accuracy",
)
COVER_NAMES_CONSTRAINT = Constraint(
    "a tuple or list of two names, for X and Y", lambda names: isinstance(names, (tuple, list)) and len(names) == 2
)


class Comparison:
    """The result of `compare`. X is the ground truth, and Y is the detected cover.

    Each name in `SCORES` is an attribute that is computed on first access. Entropies are in bits.

    >>> result = fo.compare([[0, 1, 2], [3, 4]], [[0, 1], [3, 4]])
    >>> result.f1
    0.9
    """

    # These annotations serve editors and type checkers. The loop after the class defines a property for each.
    nmi_lfk: float
    nmi_max: float
    nmi_min: float
    nmi_geometric: float
    nmi_arithmetic: float
    nmi_joint: float
    omega: float
    f1: float
    jaccard: float
    precision: float
    recall: float
    f1_x: float
    f1_y: float
    bcubed_precision: float
    bcubed_recall: float
    bcubed_f: float
    overlapping_node_precision: float
    overlapping_node_recall: float
    overlapping_node_f: float
    vi: float
    vi_split: float
    vi_merge: float
    ari: float
    partition_nmi: float
    ami: float
    homogeneity: float
    completeness: float
    pair_precision: float
    pair_recall: float
    purity: float
    matched_accuracy: float
    element_centric: float
    complex_precision: float
    complex_recall: float
    complex_f: float
    complex_mmr: float
    complex_sensitivity: float
    complex_ppv: float
    complex_accuracy: float

    def __init__(self, pair: CoverPair) -> None:
        self._pair = pair
        self._score_cache: dict[str, float] = {}

    def _get_score(self, score: Score) -> float:
        """Return the value of score, which is cached unless score has bound options."""
        if score is not SCORES[score.name]:
            return score.function(self._pair)
        if score.name not in self._score_cache:
            self._score_cache[score.name] = score.function(self._pair)
        return self._score_cache[score.name]

    def _get_score_with_progress(self, score: Score) -> float:
        with show_kernel_progress(score.name):
            return self._get_score(score)

    def __reduce__(self) -> tuple[Any, ...]:
        # This is pickle format 1. It includes the cached scores, so that a worker's results are not recomputed.
        x, y = self._pair.input_covers
        universe, options = self._pair.universe, self._pair.options
        stored_universe = wrap_incidence(universe.nodes) if isinstance(universe, NodeSet) else universe
        stored_options = {
            "disjoint_pairs": options.disjoint_pairs,
            "workers": options.workers,
            "min_size": options.min_size,
            "singletons": options.singletons,
        }
        return _load, (wrap_incidence(x), wrap_incidence(y), stored_universe, stored_options, dict(self._score_cache))

    @property
    def nodes(self) -> int:
        """The number of nodes in the universe, n.

        >>> fo.compare([[0, 1, 2]], [[2, 3]]).nodes
        4
        """
        return self._pair.n

    @property
    def shared_nodes(self) -> int:
        """The number of nodes in both input covers, regardless of the universe.

        >>> fo.compare([[0, 1, 2]], [[2, 3]]).shared_nodes
        1
        """
        return self._pair.input_node_counts.shared

    @property
    def only_x(self) -> int:
        """The number of nodes in X but not in Y, regardless of the universe.

        >>> fo.compare([[0, 1, 2]], [[2, 3]]).only_x
        2
        """
        return self._pair.input_node_counts.only_x

    @property
    def only_y(self) -> int:
        """The number of nodes in Y but not in X, regardless of the universe.

        >>> fo.compare([[0, 1, 2]], [[2, 3]]).only_y
        1
        """
        return self._pair.input_node_counts.only_y

    @property
    def are_partitions(self) -> bool:
        """Whether each node of the universe has exactly one community in each cover.

        >>> fo.compare([0, 0, 1], [[0, 1], [1, 2]]).are_partitions
        False
        """
        return self._pair.is_partition_pair()

    @property
    def entropy_x(self) -> float:
        """H(X) of the overlapping NMI: the sum of the entropies of the communities of X.

        For the Shannon entropies of two partitions, see `partition_entropies`.

        >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).entropy_x
        1.0
        """
        return nmi.convert_entropy(self._pair, self._pair.run_reducer(nmi.create_entropy_reducer).entropy_x)

    @property
    def entropy_y(self) -> float:
        """H(Y) of the overlapping NMI: the sum of the entropies of the communities of Y.

        For the Shannon entropies of two partitions, see `partition_entropies`.

        >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).entropy_y
        2.0
        """
        return nmi.convert_entropy(self._pair, self._pair.run_reducer(nmi.create_entropy_reducer).entropy_y)

    @property
    def entropy_x_given_y(self) -> float:
        """H(X|Y) of the overlapping NMI: the summed entropy of each community of X, given its best match.

        For the Shannon entropies of two partitions, see `partition_entropies`.

        >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).entropy_x_given_y
        0.0
        """
        return nmi.convert_entropy(self._pair, self._pair.run_reducer(nmi.create_entropy_reducer).x_given_y)

    @property
    def entropy_y_given_x(self) -> float:
        """H(Y|X) of the overlapping NMI: the summed entropy of each community of Y, given its best match.

        For the Shannon entropies of two partitions, see `partition_entropies`.

        >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).entropy_y_given_x
        1.0
        """
        return nmi.convert_entropy(self._pair, self._pair.run_reducer(nmi.create_entropy_reducer).y_given_x)

    @property
    def mutual_information(self) -> float:
        """The mutual information that is the numerator of the overlapping NMI.

        For the Shannon entropies of two partitions, see `partition_entropies`.

        >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).mutual_information
        1.0
        """
        return nmi.convert_entropy(self._pair, self._pair.run_reducer(nmi.create_entropy_reducer).mutual_information)

    @validate_params(base=BASE_CONSTRAINT)
    def partition_entropies(self, base: float = 2) -> partitions.PartitionEntropies:
        """Return the Shannon entropies and the mutual information of two partitions.

        Args:
            base: The logarithm base: 2 for bits, or `math.e` for nats, which scikit-learn uses.

        Returns:
            A named tuple of x, y, joint, mutual, x_given_y and y_given_x.

        See Also:
            `entropy_x` and `mutual_information`, which belong to the overlapping NMI and have different values.

        Example:
            >>> entropies = fo.compare([0, 0, 1, 1], [0, 1, 2, 3]).partition_entropies()
            >>> round(entropies.y, 9), round(entropies.mutual, 9)
            (2.0, 1.0)
        """
        return partitions.compute_partition_entropies(self._pair, base)

    @validate_params(normalization=create_choice_constraint(nmi.DENOMINATORS))
    def nmi(self, normalization: Literal["max", "min", "geometric", "arithmetic", "joint"] = "max") -> float:
        """Return the overlapping NMI with the selected normalization.

        Args:
            normalization: The function of H(X) and H(Y) by which the mutual information is divided.

        Returns:
            The score, from 0 to 1.

        References:
            McDaid, Greene and Hurley (2011), arXiv:1110.2515.

        See Also:
            `nmi_lfk`; `partition_nmi`, the NMI of scikit-learn.

        Example:
            >>> fo.compare([[0, 1]], [[0, 1], [2, 3]]).nmi("min")
            1.0
        """
        return nmi.compute_nmi(self._pair, normalization)

    @validate_params(
        measure=create_choice_constraint(best_match.MEASURES),
        side=create_choice_constraint(best_match.SIDES),
        weighted=BOOLEAN_CONSTRAINT,
    )
    def best_match(
        self,
        measure: Literal["f1", "jaccard", "cosine", "precision", "recall"] = "f1",
        *,
        side: Literal["x", "y", "both", "harmonic"] = "both",
        weighted: bool = False,
    ) -> float:
        """Return the mean similarity of each community to its best match, such as the average F1 score.

        Args:
            measure: The similarity of a community of X and a community of Y. "f1" is 2 * overlap / (size_x + size_y),
                "jaccard" is overlap / (size_x + size_y - overlap), "cosine" is overlap / sqrt(size_x * size_y),
                "precision" is overlap / size_y, and "recall" is overlap / size_x.
            side: "x" or "y" averages over the communities of that cover. "both" returns the arithmetic mean of these
                two averages, and "harmonic" returns their harmonic mean.
            weighted: Whether to weight each community by its size.

        Returns:
            The score, from 0 to 1.

        References:
            Yang and Leskovec (2013), BigCLAM.

        See Also:
            `matches`, which lists the best matches; `chance`, because random communities score above 0.

        Example:
            >>> fo.compare([[0, 1, 2], [3]], [[0, 1, 2]]).best_match("recall", side="x", weighted=True)
            0.75
        """
        return best_match.compute_mean_similarity(self._pair, measure, side, bool(weighted))

    @validate_params(threshold=THRESHOLD_CONSTRAINT.allow_none())
    def complexes(self, threshold: float | None = None) -> complexes.Complexes:
        """Return the standard scores of protein complex prediction.

        Args:
            threshold: Two communities match if their overlap score, overlap² / (size_x * size_y), is above this value.
                The default is 0.2 for mmr and 0.25 for precision, recall and f, as in ClusterONE's script.

        Returns:
            A named tuple of precision, recall, f, mmr, sensitivity, ppv and accuracy.

        References:
            Brohée and van Helden (2006); Nepusz, Yu and Paccanaro (2012).

        See Also:
            `min_size` of `compare`, which is conventionally 3 for protein complexes.

        Example:
            >>> fo.compare([[0, 1], [2, 3]], [[1, 2], [0, 3]]).complexes(threshold=0.2).mmr
            0.25
        """
        scores = self.to_dict(_COMPLEX_SCORE_NAMES, threshold=threshold)
        return complexes.Complexes(*scores.values())

    @validate_params(**SCORE_CONSTRAINTS)
    def to_dict(self, scores: Iterable[str] | None = None, **options: Any) -> dict[str, float]:
        """Return several scores as a dict, which can serve as one row of a table.

        If stderr is a terminal, a slow score shows its name and a progress bar.

        Args:
            scores: Names from `SCORES`. The default is all scores that apply to the pair.
            **options: Options for the scores that accept them. `threshold` is the overlap score above which two
                complexes match. `base` is the logarithm base of `vi`, `vi_split` and `vi_merge`. `normalized=True`
                divides `vi` by log n, and `overlapping=True` computes it from best matches, for any two covers.

        Returns:
            A dict of score name to value.

        Example:
            >>> fo.compare([[0, 1, 2, 3]], [[0, 1]]).to_dict(["precision", "recall"])
            {'precision': 1.0, 'recall': 0.5}
        """
        if scores is None:
            selected_scores = [score for score in select_scores(SCORES, options) if score.supports_pair(self._pair)]
        else:
            selected_scores = select_scores([scores] if isinstance(scores, str) else scores, options)
        is_large = self._pair.x.membership_count + self._pair.y.membership_count >= MIN_PROGRESS_MEMBERSHIP_COUNT
        get_score = self._get_score_with_progress if is_large else self._get_score
        return {score.name: get_score(score) for score in selected_scores}

    @validate_params(
        draws=DRAW_COUNT_CONSTRAINT, seed=COUNT_CONSTRAINT, progress=BOOLEAN_CONSTRAINT, **SCORE_CONSTRAINTS
    )
    def chance(
        self, score: str = "nmi_max", *, draws: int = 200, seed: int = 0, progress: bool = True, **options: Any
    ) -> Chance:
        """Run a permutation test of a score. Each draw randomly permutes the nodes of Y within the universe.

        Args:
            score: A name from `SCORES`.
            draws: The number of permutations, at least 2.
            seed: The random seed. The result for a seed does not depend on the number of threads or on pickling.
            progress: Whether to show a progress bar if stderr is a terminal.
            **options: Options for the scores that accept them. `threshold` is the overlap score above which two
                complexes match. `base` is the logarithm base of `vi`, `vi_split` and `vi_merge`. `normalized=True`
                divides `vi` by log n, and `overlapping=True` computes it from best matches, for any two covers.

        Returns:
            A named tuple of the `observed` score, the `mean` and `std` of the draws, the `p_value`, and the
            `adjusted` score, which is 0 at the mean and 1 at the best value.

        Example:
            >>> cover = [range(20), range(20, 40)]
            >>> result = fo.compare(cover, cover).chance("f1", draws=99)
            >>> round(result.mean, 1), result.p_value, result.adjusted
            (0.6, 0.01, 1.0)
        """
        return run_permutation_test(self._pair, select_scores([score], options)[0], int(draws), int(seed), progress)

    @validate_params(side=SIDE_CONSTRAINT)
    def matches(self, side: Literal["x", "y"] = "x") -> dict[str, Array]:
        """Return the best match of each community, and its status: found, split, shrunk, merged, grown or missed.

        Args:
            side: The cover whose communities are the rows, "x" or "y".

        Returns:
            A dict of columns, which `pandas.DataFrame` accepts. `match` is the community with the highest Jaccard
            index, or None if no community overlaps. `unexplained` is H(x|Y) / H(x), and `explained_by` is the
            community that minimizes it. `community` and `match` are names, and `position` and `match_position` are
            the corresponding indices for `cover[k]`. `f1` is 2 * overlap / (size + match_size), which is 0 without a
            match. Its mean is `f1_x`, or `f1_y` for side "y".

        Example:
            >>> fo.compare([[0, 1, 2, 3], [4, 5]], [[0, 1], [2, 3], [4, 5]]).matches()["status"].tolist()
            ['split', 'found']
        """
        return build_match_columns(self._pair, side == "y")

    def matched(self) -> Cover:
        """Return the communities of Y that are the best match of a community of X, for a partial ground truth.

        Returns:
            A cover of those communities with their original order, names and members, regardless of the universe.

        See Also:
            `f1_x`. Both favor a Y with very many communities, so also report its community count.

        Example:
            >>> list(fo.compare([[0, 1, 2]], [[0, 1], [2, 3, 4], [5, 6]]).matched())
            [[0, 1]]
        """
        return wrap_incidence(select_matched_communities(self._pair))

    def node_agreement(self) -> dict[str, Array]:
        """Return the agreement of two partitions at each node.

        Returns:
            The columns `node` and `agreement`, which is the overlap of the node's two communities divided by the size
            of the larger one.

        References:
            Gates, Wood, Hetrick and Ahn (2019).

        See Also:
            `element_centric`, which is the mean agreement.

        Example:
            >>> fo.compare([0, 0, 1], [0, 1, 2]).node_agreement()["agreement"].tolist()
            [0.5, 0.5, 1.0]
        """
        return partitions.compute_node_agreement(self._pair)

    def overlap_table(self) -> OverlapTable:
        """Return the sparse contingency table, which stores one cell for each pair of communities that share a node.

        Returns:
            A named tuple of arrays: `x`, `y` and `overlap` for the cells, and the margins `sizes_x` and `sizes_y`.
            Its `to_frame()` returns a pandas DataFrame that is labeled with the community names.

        Example:
            >>> fo.compare([[0, 1, 2]], [[0, 1], [2, 3]]).overlap_table().overlap.tolist()
            [2, 1]
        """
        return build_named_overlap_table(self._pair)

    @validate_params(kind=create_choice_constraint(PLOT_KINDS), names=COVER_NAMES_CONSTRAINT, side=SIDE_CONSTRAINT)
    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        kind: Literal["matches", "table"] = "matches",
        names: tuple[str, str] = ("X", "Y"),
        side: Literal["x", "y"] = "x",
        figsize: tuple[float, float] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Plot the match statuses or the contingency table.

        Args:
            path: The file to which the figure is saved, in the format of its extension. An existing file is replaced
                atomically. PDF and PostScript files embed TrueType fonts. None saves no file.
            kind: "matches" plots the status from `matches` for each community of X and of Y. "table" plots the
                contingency table of the largest communities, with the best matches on the diagonal.
            names: The display names of X and Y.
            side: The cover that is plotted first, or as the rows of the table.
            figsize: The width and height of a new figure in inches, such as (7, 4). The table has only as many rows
                and columns as are legible at that size. By default, the size depends on the content.
            ax: Existing matplotlib axes on which to draw the table, or only the scatter plot for `side`.

        Returns:
            The matplotlib figure. The `plot` extra installs matplotlib.

        Example:
            >>> figure = fo.compare([[0, 1, 2]], [[0, 1], [2, 3]]).plot("matches.png", names=("truth", "SLPA"))
        """
        check_matplotlib_installed()
        from ._plot.contingency import plot_contingency, select_largest_rows
        from ._plot.figure import FigureOptions
        from ._plot.matches import plot_matches

        options = FigureOptions(path, figsize, ax)
        if kind == "matches":
            return plot_matches((self.matches("x"), self.matches("y")), names, side == "y", self.nmi_max, options)
        pair = self._pair
        if side == "y":
            pair, names = CoverPair(pair.y, pair.x, pair.n, pair.options), (names[1], names[0])
        table = build_named_overlap_table(pair, select_largest_rows(pair.x.get_sizes()))
        return plot_contingency(table, names, options)

    def __repr__(self) -> str:
        pair = self._pair
        count_x, count_y = (_format_community_count(cover, pair.workers) for cover in (pair.x, pair.y))
        return (
            f"<Comparison of {count_x} with {count_y} communities on"
            f" {self.nodes:,} nodes ({self.only_x:,} only in X, {self.only_y:,} only in Y):"
            f" nmi_max={self.nmi_max:.4f}, nmi_lfk={self.nmi_lfk:.4f}>"
        )


def _format_community_count(cover: IncidenceMatrix, workers: int) -> str:
    """Return the community count of cover, followed by its duplicate count unless that is 0."""
    duplicate_count = count_duplicate_communities(cover, workers)
    if not duplicate_count:
        return f"{cover.community_count:,}"
    return f"{cover.community_count:,} ({duplicate_count:,} duplicate{'s' if duplicate_count > 1 else ''})"


def _load(
    X: Cover, Y: Cover, universe: Any, stored_options: dict[str, Any], score_cache: dict[str, float]
) -> Comparison:
    """Restore a pickled Comparison. Pickles store the name and module of this function, so neither may change."""
    options = PairOptions(
        disjoint_pairs=stored_options["disjoint_pairs"],
        workers=stored_options["workers"],
        min_size=stored_options["min_size"],
        singletons=stored_options["singletons"],
    )
    covers = [convert_to_incidence(cover, options.workers) for cover in (X, Y)]
    (x, y), aligned_universe = align_node_indices(covers, read_universe(universe, options.workers), options.workers)
    # The pair passed the ID checks when it was created, and stricter checks must not invalidate a pickle.
    comparison = Comparison(build_pair(x, y, aligned_universe, options, mismatch_handler=None))
    comparison._score_cache = score_cache
    return comparison


def _create_score_property(score: Score) -> property:
    sections = [score.summary + (". Requires two partitions." if score.needs_partitions else ".")]
    if score.reference:
        sections.append(f"References:\n    {score.reference}.")
    sections.append(f"See Also:\n    {score.see_also}")
    sections.append(f"Example:\n    >>> fo.compare([0, 0, 1], [5, 5, 7]).{score.name}\n    {score.best}")
    return property(lambda self: self._get_score(score), doc="\n\n".join(sections))


for _score in SCORES.values():
    setattr(Comparison, _score.name, _create_score_property(_score))


@validate_params(**PAIR_CONSTRAINTS, min_size=COUNT_CONSTRAINT, singletons=BOOLEAN_CONSTRAINT)
def compare(
    X: Any,
    Y: Any,
    *,
    universe: Universe = None,
    min_size: int = 1,
    singletons: bool = False,
    disjoint_pairs: bool = True,
    workers: int | None = None,
) -> Comparison:
    """Align two covers once, and return an object that computes any of their scores.

    Scores for any two covers:
        nmi_lfk, nmi_max, nmi_min, nmi_geometric, nmi_arithmetic, nmi_joint, omega, f1, jaccard, precision, recall,
        f1_x, f1_y, bcubed_precision, bcubed_recall, bcubed_f, overlapping_node_precision, overlapping_node_recall,
        overlapping_node_f, complex_precision, complex_recall, complex_f, complex_mmr, complex_sensitivity,
        complex_ppv, complex_accuracy

    Scores for two partitions of the same nodes:
        vi, vi_split, vi_merge, ari, partition_nmi, ami, homogeneity, completeness, pair_precision, pair_recall,
        purity, matched_accuracy, element_centric

    Args:
        X, Y: The ground truth and the detected cover. Each is a `Cover`, an iterable of communities, a vector with
            one label per node, or the result of a graph library.
        universe: The nodes to compare. The default is the nodes of either cover, after a check for mismatched IDs.
            Other values are "union" (the same nodes, without that check), "first" (the nodes with a community in X),
            "intersection" (the nodes with a community in both), a node count, or a collection of nodes.
        min_size: Communities with fewer nodes in the universe are removed from both covers. This does not change n.
        singletons: Whether to add a singleton community to a cover for each node of the universe that has no
            community in it. This is applied after `min_size`.
        disjoint_pairs: Whether a community can be matched to one with which it shares no node. False excludes such
            pairs from the overlapping entropies, as `onmi` and NetworKit do.
        workers: The maximum number of threads. By default, large inputs use all cores, up to OMP_NUM_THREADS and the
            cgroup CPU quota.

    Returns:
        A `Comparison`, which has each score as an attribute and computes it on first access.

    Example:
        >>> result = fo.compare([[0, 1, 2], [3, 4]], [[0, 1], [3, 4]])
        >>> round(result.nmi_max, 3), result.f1
        (0.716, 0.9)
    """
    return Comparison(prepare_pair(X, Y, universe, create_pair_options(disjoint_pairs, workers, min_size, singletons)))
