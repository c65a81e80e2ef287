"""Reference implementations of the scores, using exhaustive search, Python sets and 60-digit arithmetic."""

from collections import Counter, defaultdict
from decimal import Decimal, getcontext
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb

getcontext().prec = 60
TIE_TOLERANCE = Decimal("1e-45")
LN2 = Decimal(2).ln()

MEASURES = {
    "f1": lambda size_x, size_y, overlap: Decimal(2 * overlap) / (size_x + size_y),
    "jaccard": lambda size_x, size_y, overlap: Decimal(overlap) / (size_x + size_y - overlap),
    "cosine": lambda size_x, size_y, overlap: overlap / Decimal(size_x * size_y).sqrt(),
    "precision": lambda size_x, size_y, overlap: Decimal(overlap) / size_y,
    "recall": lambda size_x, size_y, overlap: Decimal(overlap) / size_x,
}


@cache
def compute_entropy_term(node_count, n):
    """Return -p log2(p) for p = node_count / n."""
    probability = Decimal(node_count) / n
    return -probability * probability.ln() / LN2 if node_count else Decimal(0)


def compute_binary_entropy(size, n):
    """Return the entropy of the membership indicator of a community with `size` of `n` nodes."""
    return compute_entropy_term(size, n) + compute_entropy_term(n - size, n)


def compute_pair_conditional_entropy(size_x, size_y, overlap, n):
    """Return H(x|y) for two communities, or H(x) if the pair violates the LFK constraint."""
    agreement_entropy = compute_entropy_term(overlap, n) + compute_entropy_term(n - size_x - size_y + overlap, n)
    disagreement_entropy = compute_entropy_term(size_x - overlap, n) + compute_entropy_term(size_y - overlap, n)
    if agreement_entropy >= disagreement_entropy - TIE_TOLERANCE:
        return agreement_entropy + disagreement_entropy - compute_binary_entropy(size_y, n)
    return compute_binary_entropy(size_x, n)


def compute_mean(values):
    return sum(values) / len(values)


def compute_harmonic_mean(x, y):
    return 2 * x * y / (x + y) if x + y else 0


def compute_max_matching_weight(weights):
    """Return the maximum total weight of a one-to-one matching, by dynamic programming over the rows of `weights`."""
    # A key is the set of assigned columns, restricted to the columns with a nonzero weight in a remaining row.
    max_totals = {frozenset(): 0}
    for row_index, row in enumerate(weights):
        remaining_rows = weights[row_index + 1 :]
        active_columns = {j for remaining_row in remaining_rows for j, weight in enumerate(remaining_row) if weight}
        choices = [(set(), 0), *(({j}, weight) for j, weight in enumerate(row) if weight)]
        next_totals = {}
        for (assigned_columns, total), (new_columns, weight) in product(max_totals.items(), choices):
            if assigned_columns.isdisjoint(new_columns):
                key = (assigned_columns | new_columns) & active_columns
                next_totals[key] = max(next_totals.get(key, 0), total + weight)
        max_totals = next_totals
    return max(max_totals.values())


def apply_threshold(matrix, threshold):
    """Return a copy of `matrix` in which the entries that do not exceed `threshold` are 0."""
    return [[value if value > threshold else 0 for value in row] for row in matrix]


def count_node_pairs(cover):
    """Return a Counter of the number of communities that contain each unordered pair of distinct nodes."""
    return Counter(pair for community in cover for pair in combinations(sorted(community), 2))


def count_ordered_node_pairs(cover):
    """Return a Counter of the number of communities that contain each ordered pair of nodes, including (v, v)."""
    return Counter(pair for community in cover for pair in product(community, repeat=2))


def get_overlapping_nodes(cover):
    membership_counts = Counter(node for community in cover for node in community)
    return {node for node, membership_count in membership_counts.items() if membership_count > 1}


def is_community_contained(community, container):
    """Return whether at least two thirds of the members of `community` are in `container`."""
    return 3 * len(community & container) >= 2 * len(community)


def count_covered_members(container, cover):
    """Return the number of members of `container` that belong to a community of `cover` contained in it."""
    contained_communities = [community for community in cover if is_community_contained(community, container)]
    return len(container & set().union(*contained_communities))


def select_universe_nodes(nodes_x, nodes_y, universe):
    if universe in (None, "union") or isinstance(universe, int):
        return nodes_x | nodes_y
    if universe == "first":
        return nodes_x
    if universe == "intersection":
        return nodes_x & nodes_y
    return set(universe)


class Reference:
    """The expected scores of the covers X and Y, restricted to `universe`."""

    def __init__(self, X, Y, universe=None, disjoint_pairs=True):
        X, Y = [set(x) for x in X], [set(y) for y in Y]
        nodes = select_universe_nodes(set().union(*X), set().union(*Y), universe)
        self.n = universe if isinstance(universe, int) else len(nodes)
        self.X = [x & nodes for x in X if x & nodes]
        self.Y = [y & nodes for y in Y if y & nodes]
        self.disjoint_pairs = disjoint_pairs

    def has_empty_cover(self):
        return not (self.X and self.Y)

    def compute_overlap_matrix(self):
        return [[len(x & y) for y in self.Y] for x in self.X]

    def compute_conditional_entropy(self, x, cover):
        """Return the minimum of H(x) and of H(x|y) over the communities y of `cover`."""
        candidates = [y for y in cover if self.disjoint_pairs or x & y]
        entropies = [compute_pair_conditional_entropy(len(x), len(y), len(x & y), self.n) for y in candidates]
        return min([compute_binary_entropy(len(x), self.n), *entropies])

    def compute_unexplained_fraction(self, x, cover):
        """Return H(x|cover) / H(x). If H(x) is 0, return 0 if `cover` contains `x`, and 1 otherwise."""
        if len(x) == self.n:
            return Decimal(x not in cover)
        return self.compute_conditional_entropy(x, cover) / compute_binary_entropy(len(x), self.n)

    def compute_cover_entropies(self):
        """Return H(X), H(Y), H(X|Y), H(Y|X) and the mutual information."""
        entropy_x = sum((compute_binary_entropy(len(x), self.n) for x in self.X), Decimal(0))
        entropy_y = sum((compute_binary_entropy(len(y), self.n) for y in self.Y), Decimal(0))
        x_given_y = sum(self.compute_conditional_entropy(x, self.Y) for x in self.X)
        y_given_x = sum(self.compute_conditional_entropy(y, self.X) for y in self.Y)
        mutual_information = (entropy_x - x_given_y + entropy_y - y_given_x) / 2
        return entropy_x, entropy_y, x_given_y, y_given_x, mutual_information

    def compute_nmi_lfk(self):
        if self.has_empty_cover():
            return 0
        mean_x = compute_mean([self.compute_unexplained_fraction(x, self.Y) for x in self.X])
        mean_y = compute_mean([self.compute_unexplained_fraction(y, self.X) for y in self.Y])
        return 1 - (mean_x + mean_y) / 2

    def compute_nmi(self, normalization):
        if self.has_empty_cover():
            return 0
        entropy_x, entropy_y, _, _, mutual_information = self.compute_cover_entropies()
        if entropy_x == entropy_y == 0:
            return 1
        denominator = {
            "max": max(entropy_x, entropy_y),
            "min": min(entropy_x, entropy_y),
            "geometric": (entropy_x * entropy_y).sqrt(),
            "arithmetic": (entropy_x + entropy_y) / 2,
            "joint": entropy_x + entropy_y - mutual_information,
        }[normalization]
        return min(1, mutual_information / denominator) if denominator else 0

    def compute_overlapping_vi(self):
        _, _, x_given_y, y_given_x, _ = self.compute_cover_entropies()
        return x_given_y + y_given_x

    def compute_best_match(self, measure, side="both", weighted=False):
        if self.has_empty_cover():
            return 0

        def average_row_maxima(cover, rows):
            weights = [len(community) if weighted else 1 for community in cover]
            return sum(weight * max(row) for weight, row in zip(weights, rows, strict=True)) / sum(weights)

        similarities = [[MEASURES[measure](len(x), len(y), len(x & y)) for y in self.Y] for x in self.X]
        mean_x = average_row_maxima(self.X, similarities)
        mean_y = average_row_maxima(self.Y, zip(*similarities, strict=True))
        harmonic_mean = compute_harmonic_mean(mean_x, mean_y)
        return {"x": mean_x, "y": mean_y, "both": (mean_x + mean_y) / 2, "harmonic": harmonic_mean}[side]

    def compute_complex_scores(self, threshold=None):
        """Return precision, recall, F, MMR, sensitivity, PPV and accuracy. `threshold` is a decimal string."""
        if self.has_empty_cover():
            return [0] * 7
        overlap_scores = [[Fraction(len(x & y) ** 2, len(x) * len(y)) for y in self.Y] for x in self.X]
        match_scores = apply_threshold(overlap_scores, Fraction(threshold or "0.25"))
        precision = compute_mean([any(column) for column in zip(*match_scores, strict=True)])
        recall = compute_mean([any(row) for row in match_scores])
        f_score = compute_harmonic_mean(precision, recall)

        mmr_weights = apply_threshold(overlap_scores, Fraction(threshold or "0.2"))
        mmr = compute_max_matching_weight(mmr_weights) / len(self.X)

        overlaps = self.compute_overlap_matrix()
        sensitivity = sum(map(max, overlaps)) / sum(map(len, self.X))
        ppv = sum(map(max, zip(*overlaps, strict=True))) / (sum(map(sum, overlaps)) or 1)
        return precision, recall, f_score, mmr, sensitivity, ppv, (sensitivity * ppv) ** 0.5

    def compute_omega(self):
        pair_count = comb(self.n, 2)
        if not pair_count:
            return 1
        counts_x, counts_y = count_node_pairs(self.X), count_node_pairs(self.Y)
        disagreement_count = sum(counts_x[pair] != counts_y[pair] for pair in counts_x | counts_y)
        observed_agreement = 1 - Fraction(disagreement_count, pair_count)
        histogram_x, histogram_y = (
            Counter(counts.values()) + Counter({0: pair_count - len(counts)}) for counts in (counts_x, counts_y)
        )
        expected_agreement = Fraction(sum(histogram_x[k] * histogram_y[k] for k in histogram_x), pair_count**2)
        if expected_agreement == 1:
            return 1
        return (observed_agreement - expected_agreement) / (1 - expected_agreement)

    def compute_partition_entropies(self):
        """Return H(X), H(Y) and H(X, Y) of two partitions."""
        intersections = [x & y for x in self.X for y in self.Y]
        return [
            sum(compute_entropy_term(len(community), self.n) for community in partition)
            for partition in (self.X, self.Y, intersections)
        ]

    def compute_vi(self):
        entropy_x, entropy_y, joint_entropy = self.compute_partition_entropies()
        return 2 * joint_entropy - entropy_x - entropy_y

    def compute_vi_split(self):
        entropy_x, _, joint_entropy = self.compute_partition_entropies()
        return joint_entropy - entropy_x

    def compute_vi_merge(self):
        _, entropy_y, joint_entropy = self.compute_partition_entropies()
        return joint_entropy - entropy_y

    def compute_partition_nmi(self):
        entropy_x, entropy_y, joint_entropy = self.compute_partition_entropies()
        entropy_sum = entropy_x + entropy_y
        return 2 * (entropy_sum - joint_entropy) / entropy_sum if entropy_sum else 1

    def compute_ami(self):
        entropy_x, entropy_y, joint_entropy = self.compute_partition_entropies()
        if abs(2 * joint_entropy - entropy_x - entropy_y) < TIE_TOLERANCE:
            return 1
        n = self.n
        expected_joint_entropy = 0
        for size_x, size_y in product(map(len, self.X), map(len, self.Y)):
            for overlap in range(1, min(size_x, size_y) + 1):
                subset_count = comb(size_x, overlap) * comb(n - size_x, size_y - overlap)
                expected_joint_entropy += compute_entropy_term(overlap, n) * subset_count / comb(n, size_y)
        return (expected_joint_entropy - joint_entropy) / (expected_joint_entropy - (entropy_x + entropy_y) / 2)

    def compute_matched_accuracy(self):
        return compute_max_matching_weight(self.compute_overlap_matrix()) / self.n

    def compute_node_agreement(self):
        return {node: Fraction(len(x & y), max(len(x), len(y))) for x in self.X for y in self.Y for node in x & y}

    def compute_uncertainty_coefficient(self, side):
        """Return homogeneity for side "x", and completeness for side "y"."""
        entropy_x, entropy_y, joint_entropy = self.compute_partition_entropies()
        denominator = {"x": entropy_x, "y": entropy_y}[side]
        return (entropy_x + entropy_y - joint_entropy) / denominator if denominator else 1

    def compute_purity(self):
        return Fraction(sum(max(len(x & y) for x in self.X) for y in self.Y), self.n)

    def compute_shared_pair_fraction(self, side):
        """Return pair recall for side "x", and pair precision for side "y"."""
        pairs_x, pairs_y = set(count_node_pairs(self.X)), set(count_node_pairs(self.Y))
        pair_count = len({"x": pairs_x, "y": pairs_y}[side])
        return Fraction(len(pairs_x & pairs_y), pair_count) if pair_count else 1

    def compute_bcubed(self, side):
        """Return BCubed recall for side "x", and BCubed precision for side "y"."""
        counts_x, counts_y = count_ordered_node_pairs(self.X), count_ordered_node_pairs(self.Y)
        fractions_by_node = defaultdict(list)
        for pair, community_count in {"x": counts_x, "y": counts_y}[side].items():
            fractions_by_node[pair[0]].append(Fraction(min(counts_x[pair], counts_y[pair]), community_count))
        node_scores = [compute_mean(fractions) for fractions in fractions_by_node.values()]
        return compute_mean(node_scores) if node_scores else 0

    def compute_overlapping_node_scores(self):
        """Return precision, recall and F of the set of nodes with more than one membership."""
        nodes_x, nodes_y = get_overlapping_nodes(self.X), get_overlapping_nodes(self.Y)
        if not (nodes_x and nodes_y):
            return [int(nodes_x == nodes_y)] * 3
        shared_node_count = len(nodes_x & nodes_y)
        precision = Fraction(shared_node_count, len(nodes_y))
        recall = Fraction(shared_node_count, len(nodes_x))
        return precision, recall, Fraction(2 * shared_node_count, len(nodes_x) + len(nodes_y))

    def compute_match_status(self, x):
        """Return the status of `x`. Its match has the highest Jaccard index in Y, and among ties the smallest size."""
        match = max(self.Y, key=lambda y: (Fraction(len(x & y), len(x | y)), -len(y)), default=set())
        overlap = len(x & match)
        if not overlap:
            return "missed"
        if is_community_contained(x, match) and is_community_contained(match, x):
            return "found"
        if is_community_contained(match, x):
            if count_covered_members(x, self.Y) >= max(len(x) / 2, 1.5 * overlap):
                return "split"
            return "shrunk" if 3 * overlap >= len(x) else "missed"
        if is_community_contained(x, match):
            if count_covered_members(match, self.X) >= 1.5 * overlap:
                return "merged"
            return "grown" if 3 * overlap >= len(match) else "missed"
        return "missed"

    def compute_match_statuses(self):
        return [self.compute_match_status(x) for x in self.X]
