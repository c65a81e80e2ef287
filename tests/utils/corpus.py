"""Write seeded covers in many file layouts, read each file with default options, and count the outcomes.

Usage (requires NetworkX):

    python -m tests.utils.corpus [SEED] [ROUND_COUNT]

The outcome of a file is "correct", "rejected" (ValueError) or "misread". No file may be misread. At least 99% of the
unambiguous files must be correct, whereas an ambiguous file may be rejected.
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

import fastonmi as fo

DEFAULT_ROUND_COUNT = 12
MIN_CORRECT_FRACTION = 0.99


class FileCase(NamedTuple):
    """The name and text of one file, and the cover that it encodes."""

    layout_name: str
    cover_family: str
    file_name: str
    text: str
    expected_cover: list
    is_unambiguous: bool


def group_nodes_by_label(labels, first_node=0):
    members_by_label = defaultdict(list)
    for node, label in enumerate(labels, first_node):
        members_by_label[label].append(node)
    return list(members_by_label.values())


def generate_graph(rng, node_count):
    return nx.powerlaw_cluster_graph(node_count, 3, 0.6, seed=int(rng.integers(1 << 30)))


def generate_planted_cover(rng, node_count):
    """Return a cover in which up to 20% of the nodes belong to two communities."""
    overlapping_nodes = rng.choice(node_count, node_count // 5, replace=False)
    memberships = rng.permutation(np.concatenate([np.arange(node_count), overlapping_nodes]))
    size_bound = max(9, min(50, node_count // 4))
    offsets = rng.integers(5, size_bound, node_count).cumsum()
    communities = np.split(memberships, offsets[offsets < memberships.size - 3])
    return [list(dict.fromkeys(members.tolist())) for members in communities]


def generate_partition(rng, node_count):
    return group_nodes_by_label(rng.integers(max(3, node_count // 15), size=node_count))


def generate_singleton_partition(rng, node_count):
    """Return a partition in which about 70% of the nodes are singletons."""
    is_singleton = rng.random(node_count) < 0.7
    unique_labels = node_count + np.arange(node_count)
    return group_nodes_by_label(np.where(is_singleton, unique_labels, rng.integers(3, size=node_count)))


def generate_heavy_tailed_cover(rng, node_count):
    """Return a cover with Pareto-distributed community sizes, as in the SNAP data sets."""
    cover = []
    for _ in range(node_count // 3):
        community_size = min(2 + int(3 * rng.pareto(1)), node_count)
        cover.append(rng.choice(4 * node_count, community_size, replace=False).tolist())
    return cover


def generate_clique_cover(rng, node_count):
    return list(nx.find_cliques(generate_graph(rng, node_count)))


def generate_ego_cover(rng, node_count):
    return [[node, *neighbors] for node, neighbors in generate_graph(rng, node_count).adjacency()]


def generate_core_periphery_cover(rng, node_count):
    """Return one community per peripheral node, with that node and 1 to 3 of the 8 core nodes."""
    cover = []
    for peripheral_node in range(node_count):
        core_nodes = node_count + rng.choice(8, rng.integers(1, 4), replace=False)
        cover.append([peripheral_node, *core_nodes.tolist()])
    return cover


COVER_GENERATORS = {
    "planted": generate_planted_cover,
    "partition": generate_partition,
    "singletons": generate_singleton_partition,
    "snap": generate_heavy_tailed_cover,
    "cliques": generate_clique_cover,
    "egos": generate_ego_cover,
    "core": generate_core_periphery_cover,
}
ID_MAPPINGS = {
    "zero-based": lambda node_index: node_index,
    "one-based": lambda node_index: node_index + 1,
    "noncontiguous": lambda node_index: 37 * node_index + 1000,
    "strings": lambda node_index: f"g{node_index}",
}
ALL_FAMILIES = frozenset(COVER_GENERATORS)
NO_FAMILIES = frozenset()
# In these families, the community count is much smaller than the node count.
COARSE_FAMILIES = frozenset({"planted", "partition"})
# Each "egos" or "core" community starts with a distinct node, which is indistinguishable from a key column.
KEYLESS_FAMILIES = ALL_FAMILIES - {"egos", "core"}


def format_rows(rows, delimiter=" "):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def format_csv(header, rows):
    return header + "\n" + format_rows(rows, ",")


def format_quoted_list(values):
    return '"' + ",".join(map(str, values)) + '"'


def invert_cover(cover):
    """Return (node, community IDs) pairs sorted by node. Community IDs start at 1."""
    community_ids_by_node = defaultdict(list)
    for community_id, members in enumerate(cover, 1):
        for node in members:
            community_ids_by_node[node].append(community_id)
    return sorted(community_ids_by_node.items())


def list_memberships(cover):
    """Return (node, community ID) pairs sorted by node. Community IDs start at 1."""
    return [(node, community_id) for node, community_ids in invert_cover(cover) for community_id in community_ids]


def format_weighted_cnl(cover):
    header = f"# Clusters: {len(cover)}, Nodes: {len(invert_cover(cover))}\n"
    return header + format_rows([f"{members[0]}:0.5", *members[1:]] for members in cover)


def format_with_headings(cover, heading_template):
    """Return two lines per community: `heading_template` formatted with `index` and `size`, then the members."""
    return "".join(
        heading_template.format(index=index, size=len(members)) + "\n" + format_rows([members])
        for index, members in enumerate(cover)
    )


def format_with_keys(cover, key_templates, delimiter=" "):
    """Return one line per community: `key_templates` formatted with `index` and `size`, then the members."""
    rows = []
    for index, members in enumerate(cover):
        keys = [template.format(index=index, size=len(members)) for template in key_templates]
        rows.append([*keys, *members])
    return format_rows(rows, delimiter)


def format_community_node_pairs(cover, community_prefix=""):
    rows = ([f"{community_prefix}{index}", node] for index, members in enumerate(cover) for node in members)
    return format_rows(rows, "\t")


def format_lfr_file(cover):
    return "".join(f"{node}\t{' '.join(map(str, community_ids))} \n" for node, community_ids in invert_cover(cover))


def format_node_rows(cover):
    return format_rows([node, *community_ids] for node, community_ids in invert_cover(cover))


def format_indexed_table(cover):
    rows = ([node, label, 1 + row_index % 7] for row_index, (node, label) in enumerate(list_memberships(cover)))
    return format_csv(",cluster,degree", rows)


def format_r_named_vector(cover):
    return format_csv('"","x"', ([f'"{node}"', label] for node, label in list_memberships(cover)))


def format_seurat_table(cover):
    rows = ([f'"{node}"', label, '"T"'] for node, label in list_memberships(cover))
    return format_csv('"cell","seurat_clusters","kind"', rows)


def format_community_list_table(cover):
    rows = ([node, format_quoted_list(f"c{label}" for label in labels)] for node, labels in invert_cover(cover))
    return format_csv("node,communities", rows)


def format_community_tuple_table(cover):
    return format_csv("node,communities", ([node, f'"{tuple(labels)}"'] for node, labels in invert_cover(cover)))


def format_member_list_table(cover):
    rows = ([index, format_quoted_list(members)] for index, members in enumerate(cover))
    return format_csv("community,members", rows)


def format_json_by_node(cover):
    return json.dumps({node: [label - 1 for label in labels] for node, labels in invert_cover(cover)})


# Each value is (file name, cover families for which the file is unambiguous, function that formats a cover).
COVER_LAYOUTS = {
    "lines": ("a.txt", KEYLESS_FAMILIES, format_rows),
    "lines with tabs": ("a.cmty.txt", KEYLESS_FAMILIES, lambda cover: format_rows(cover, "\t")),
    "lines under a remark": ("a.txt", NO_FAMILIES, lambda cover: "# nodes, communities\n" + format_rows(cover)),
    "CNL": ("a.cnl", ALL_FAMILIES, format_rows),
    "CNL with shares": ("a.txt", ALL_FAMILIES, format_weighted_cnl),
    "OSLOM": ("tp", ALL_FAMILIES, lambda cover: format_with_headings(cover, "#module {index} size: {size} bs: 0.01")),
    "CFinder": ("communities", KEYLESS_FAMILIES - {"singletons"}, lambda cover: format_with_keys(cover, ["{index}:"])),
    "GMT": ("a.gmt", ALL_FAMILIES, lambda cover: format_with_keys(cover, ["S{index}", "complex # {index}"], "\t")),
    "LFR": ("community.dat", COARSE_FAMILIES, format_lfr_file),
    "ABCD": ("com.dat", ALL_FAMILIES, lambda cover: format_rows(invert_cover(cover), "\t")),
    "node, then communities": ("a.txt", NO_FAMILIES, format_node_rows),
    "node and community": ("a.tsv", COARSE_FAMILIES, lambda cover: format_rows(list_memberships(cover), "\t")),
    "community and node": ("a.tsv", NO_FAMILIES, format_community_node_pairs),
    "number, then members": ("a.txt", NO_FAMILIES, lambda cover: format_with_keys(cover, ["{index}"])),
    "size, then members": ("a.txt", NO_FAMILIES, lambda cover: format_with_keys(cover, ["{size}"])),
    "name, then members": ("a.txt", NO_FAMILIES, lambda cover: format_with_keys(cover, ["C{index}"], "\t")),
    "headings": ("a.txt", NO_FAMILIES, lambda cover: format_with_headings(cover, "Community {index}")),
    "count and -1": (
        "a.txt",
        NO_FAMILIES,
        lambda cover: f"{len(cover)}\n" + format_rows([*members, -1] for members in cover),
    ),
    "Cluster k and node": ("a.txt", NO_FAMILIES, lambda cover: format_community_node_pairs(cover, "Cluster ")),
    "table": ("a.csv", ALL_FAMILIES, lambda cover: format_csv("node,community", list_memberships(cover))),
    "table with an index": ("a.csv", NO_FAMILIES, format_indexed_table),
    "index and one column": ("a.csv", COARSE_FAMILIES, lambda cover: format_csv(",leiden", list_memberships(cover))),
    "R's named vector": ("a.csv", COARSE_FAMILIES, format_r_named_vector),
    "unknown columns": ("a.csv", NO_FAMILIES, format_seurat_table),
    "cells of communities": ("a.csv", NO_FAMILIES, format_community_list_table),
    "cells of tuples": ("a.csv", ALL_FAMILIES, format_community_tuple_table),
    "cells of members": ("a.csv", ALL_FAMILIES, format_member_list_table),
    "cdlib's JSON": ("a.json", ALL_FAMILIES, lambda cover: json.dumps({"communities": cover, "algorithm": "x"})),
    "JSON under another key": ("a.json", ALL_FAMILIES, lambda cover: json.dumps({"clusters": cover})),
    "JSON of names": ("a.json", COARSE_FAMILIES, lambda cover: json.dumps(dict(enumerate(cover)))),
    "JSON of nodes": ("a.json", NO_FAMILIES, format_json_by_node),
    "printed lists": ("a.txt", ALL_FAMILIES, str),
    "printed tuples": ("a.txt", KEYLESS_FAMILIES - {"singletons"}, lambda cover: str(list(map(tuple, cover)))),
    "printed sets": ("a.txt", ALL_FAMILIES, lambda cover: "".join(f"{set(members)}\n" for members in cover)),
}
# The file of this (layout, cover family) is also a valid list of communities, so it has no unique expected cover.
EXCLUDED_COMBINATION = ("node, then communities", "core")
LABEL_WORDS = ["decoy", "target", "class", "other", "cluster", "noise"]
NETWORKIT_UNASSIGNED_LABEL = 2**64 - 1


def format_column(values):
    return format_rows([value] for value in values)


def format_word_labels(labels):
    return format_column(LABEL_WORDS[label % 6] + "x" * (label // 6) for label in labels)


def format_wrapped_labels(labels):
    return format_rows(labels[offset : offset + 5] for offset in range(0, len(labels), 5))


# Each value is (file name, is_unambiguous, ID of the first node, function that formats a label vector).
LABEL_LAYOUTS = {
    "labels": ("a.txt", True, 0, format_column),
    "savetxt": ("a.txt", True, 0, lambda labels: format_column(f"{label:.18e}" for label in labels)),
    "word labels": ("a.txt", False, 0, format_word_labels),
    "Pajek": ("a.clu", True, 1, lambda labels: f"*Vertices {len(labels)}\n" + format_column(labels)),
    "five labels a line": ("a.txt", False, 0, format_wrapped_labels),
    "printed array": ("a.txt", False, 0, lambda labels: np.array2string(np.array(labels), threshold=10**6)),
    "printed words": ("a.txt", False, 0, lambda labels: str([f"c{label}" for label in labels])),
    "JSON of labels": ("a.json", True, 0, lambda labels: json.dumps({"labels": labels})),
}


def generate_cover_cases(rng, node_count):
    """Yield a FileCase for each combination of cover family, ID mapping and cover layout."""
    for family, generate_cover in COVER_GENERATORS.items():
        for to_node_id in ID_MAPPINGS.values():
            order_members = sorted if rng.random() < 0.6 else list
            cover = [list(map(to_node_id, order_members(members))) for members in generate_cover(rng, node_count)]
            community_orders = [cover, sorted(cover), sorted(cover, key=len, reverse=True)]
            cover = community_orders[rng.integers(3)]
            for layout_name, (file_name, unambiguous_families, format_cover) in COVER_LAYOUTS.items():
                if (layout_name, family) != EXCLUDED_COMBINATION:
                    is_unambiguous = family in unambiguous_families
                    yield FileCase(layout_name, family, file_name, format_cover(cover), cover, is_unambiguous)


def generate_label_cases(rng, node_count):
    """Yield a FileCase for each label layout, with unsorted and with sorted labels."""
    random_labels = rng.integers(max(3, node_count // 30), size=node_count).tolist()
    for labels in (random_labels, sorted(random_labels)):
        for layout_name, (file_name, is_unambiguous, first_node, format_labels) in LABEL_LAYOUTS.items():
            cover = group_nodes_by_label(labels, first_node)
            yield FileCase(layout_name, "labels", file_name, format_labels(labels), cover, is_unambiguous)
        # The NetworKit file marks the nodes with label 0 as unassigned.
        text = format_column(NETWORKIT_UNASSIGNED_LABEL if label == 0 else label for label in labels)
        cover = [members for members in group_nodes_by_label(labels) if labels[members[0]] != 0]
        yield FileCase("NetworKit", "labels", "a.txt", text, cover, is_unambiguous=True)


def generate_cases(seed, round_count):
    """Yield the cover cases and the label cases of `round_count` rounds, each with a random node count."""
    rng = np.random.default_rng(seed)
    for _ in range(round_count):
        node_count = int(rng.choice([34, 100, 400]))
        yield from generate_cover_cases(rng, node_count)
        yield from generate_label_cases(rng, node_count)


def classify_outcome(path, expected_cover):
    """Read `path` with default options, and return "correct", "rejected" or "misread"."""
    try:
        actual_cover = fo.read_cover(path)
    except ValueError:
        return "rejected"
    is_correct = Counter(map(frozenset, actual_cover)) == Counter(map(frozenset, expected_cover))
    return "correct" if is_correct else "misread"


def count_outcomes(cases):
    """Return two dictionaries keyed by layout name: the outcome counts, and the cover families that failed."""
    counts_by_layout = defaultdict(Counter)
    failed_families_by_layout = defaultdict(set)
    with tempfile.TemporaryDirectory() as directory:
        for case in cases:
            path = Path(directory, case.file_name)
            path.write_text(case.text)
            outcome = classify_outcome(path, case.expected_cover)
            counts_by_layout[case.layout_name].update(["files", outcome])
            if case.is_unambiguous:
                counts_by_layout[case.layout_name].update(["unambiguous", f"unambiguous {outcome}"])
            if outcome == "misread" or (case.is_unambiguous and outcome == "rejected"):
                failed_families_by_layout[case.layout_name].add(case.cover_family)
    return counts_by_layout, failed_families_by_layout


def main():
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    round_count = int(sys.argv[2]) if len(sys.argv) > 2 else DEFAULT_ROUND_COUNT
    counts_by_layout, failed_families_by_layout = count_outcomes(generate_cases(seed, round_count))
    total_counts = sum(counts_by_layout.values(), Counter())
    counts_by_layout["all"] = total_counts

    column_names = ["files", "correct", "rejected", "misread", "unambiguous", "unambiguous rejected"]
    print(f"{'':24}", *(f"{name:>8}" for name in column_names))
    for layout_name, counts in counts_by_layout.items():
        fields = [f"{counts[name]:{max(8, len(name))}}" for name in column_names]
        print(f"{layout_name:24}", *fields, *sorted(failed_families_by_layout[layout_name]))

    min_correct_count = MIN_CORRECT_FRACTION * total_counts["unambiguous"]
    has_failed = total_counts["misread"] > 0 or total_counts["unambiguous correct"] < min_correct_count
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
