"""Write the output of community detection algorithms in the two most common layouts, and count the read outcomes.

Usage (requires NetworkX):

    python -m tests.utils.runs

runs.json.gz contains results of NetworkX, igraph, NetworKit, cdlib and scikit-learn on small graphs, including local
communities, cliques, and k-means for every k. The graphs are small because small files are the most likely to match a
sniffer rule by chance.
"""

import gzip
import json
import random

from tests.utils import DATA_DIRECTORY
from tests.utils.corpus import FileCase, count_outcomes, format_rows, list_memberships


def generate_id_mappings(node_count):
    """Yield sequences that map node indices to zero-based, one-based, random and string IDs."""
    yield range(node_count)
    yield range(1, node_count + 1)
    yield random.Random(node_count).sample(range(100_000), node_count)
    yield [f"n{node_index}" for node_index in range(node_count)]


def generate_cases():
    """Yield each result with one community per line, and each partition also with one node and label per line."""
    results = json.loads(gzip.decompress((DATA_DIRECTORY / "runs.json.gz").read_bytes()))
    for result in results:
        node_count, algorithm = result["nodes"], result["algorithm"]
        for node_ids in generate_id_mappings(node_count):
            cover = [[node_ids[node_index] for node_index in members] for members in result["communities"]]
            for rows in (cover, sorted(map(sorted, cover))):
                yield FileCase("lines", algorithm, "a.txt", format_rows(rows), cover, is_unambiguous=True)
            memberships = list_memberships(cover)
            is_partition = len(memberships) == len(dict(memberships)) == node_count
            if is_partition:
                text = format_rows(memberships)
                yield FileCase("node and label", algorithm, "a.txt", text, cover, is_unambiguous=True)


def main():
    counts_by_layout, _ = count_outcomes(generate_cases())
    for layout_name, counts in counts_by_layout.items():
        print(f"{layout_name:16}", *(f"{counts[key]:6} {key}" for key in ("files", "correct", "rejected", "misread")))


if __name__ == "__main__":
    main()
