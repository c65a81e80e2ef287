"""Checks of small files in many layouts, and of the public export files in FASTONMI_DATA.

Each file must be read correctly with its explicit options. Its `default_outcome` specifies the required result with
default options, and takes the values of the `with_no_option` column of expected-exports.tsv:

- "right": the file is read correctly.
- "offered": the file is read correctly, or it is rejected and `error.readings[0]` reads it correctly.
- "any": the file is read correctly or rejected.
- "refused": the file is rejected.

If the text does not determine the expected cover, `default_outcome` is None and that result is not checked.
"""

import csv
import itertools
import tempfile
from functools import partial
from pathlib import Path

import fastonmi as fo

INTEGER_PARTITION = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
RANGE_PARTITION = [list(range(100, 109)), list(range(109, 120)), list(range(120, 130))]
CELL_PARTITION = [[f"cell{node}" for node in members] for members in INTEGER_PARTITION]
PROTEIN_PARTITION = [[f"tr|Q{node}|YEAST" for node in members] for members in INTEGER_PARTITION]
BARCODE_PREFIXES = ["".join(bases) for bases in itertools.product("ACGT", "ACGT", "AC")]
BARCODE_PARTITION = [[f"{prefix}{last_base}-1" for prefix in BARCODE_PREFIXES] for last_base in "ACG"]


def format_node_lines(template):
    """Return `template` formatted with `node` and `label`, once for each node of INTEGER_PARTITION."""
    return "".join(template.format(node=node, label=node // 4) + "\n" for node in range(12))


# Each value is (file name, text, default_outcome, explicit options, expected cover).
LAYOUT_CASES = {
    "short lines": ("a.txt", "1 2 3\n3 4\n4 5\n", "right", {}, [[1, 2, 3], [3, 4], [4, 5]]),
    "sliding window": ("a.txt", "1 2 3\n2 3 4\n3 4 5\n", "right", {}, [[1, 2, 3], [2, 3, 4], [3, 4, 5]]),
    "common prefix": ("a.txt", "0 1 2 3\n0 1 4 5 6\n0 1 7\n", "right", {}, [[0, 1, 2, 3], [0, 1, 4, 5, 6], [0, 1, 7]]),
    "small communities": ("a.txt", "1 0\n2 0\n3 1\n4 1\n5 2\n", "right", {}, [[1, 2], [3, 4], [5]]),
    "sentences": (
        "a.txt",
        format_node_lines("Node {node} belongs to community {label}"),
        "any",
        {"columns": (1, 5)},
        INTEGER_PARTITION,
    ),
    "prefixes": (
        "a.txt",
        format_node_lines("Vertex {node} cluster {label}"),
        "any",
        {"columns": (1, 3)},
        INTEGER_PARTITION,
    ),
    "size after the community name": (
        "a.txt",
        "".join(f"{k}: {len(members)} {' '.join(map(str, members))}\n" for k, members in enumerate(RANGE_PARTITION)),
        "any",
        {"skip_fields": 2},
        RANGE_PARTITION,
    ),
    "count header": (
        "a.txt",
        "30 3\n" + "".join(" ".join(map(str, members)) + "\n" for members in RANGE_PARTITION),
        "offered",
        {"skip_lines": 1},
        RANGE_PARTITION,
    ),
    "comma in a gene name": (
        "a.csv",
        'Cluster,Size,Members\n1,3,"ARG2 ARG5,6 ARG8"\n2,3,"G10 G11 G12"\n3,2,"G12 G13"\n',
        "right",
        {"columns": ("Members", "Cluster"), "item_delimiter": " "},
        [["ARG2", "ARG5,6", "ARG8"], ["G10", "G11", "G12"], ["G12", "G13"]],
    ),
    "mixed-case gene names": (
        "a.csv",
        'Cluster,Size,Members\n1,3,"Actb Myc Fos"\n2,2,"Jun Fos"\n',
        "offered",
        {"columns": ("Members", "Cluster")},
        [["Actb", "Myc", "Fos"], ["Jun", "Fos"]],
    ),
    "unquoted NA among string labels": (
        "a.csv",
        '"id","cluster"\n"a","L1"\n"b","L1"\n"c",NA\n"d","L2"\n"e",NA\n',
        "right",
        {},
        [["a", "b"], ["d"]],
    ),
    "quoted NA as a label": (
        "a.csv",
        '"id","cluster"\n"a","EU"\n"b","NA"\n"c","NA"\n',
        "right",
        {},
        [["a"], ["b", "c"]],
    ),
    "missing label": (
        "a.csv",
        'Mr Hi\nMr Hi\nMr Hi\n""\nOfficer\nOfficer\nOfficer\n',
        "any",
        {"format": "labels", "delimiter": ","},
        [[0, 1, 2], [4, 5, 6]],
    ),
    "empty field in skip_fields": (
        "a.csv",
        "C1,,1,2,3\nC2,x,3,4\n",
        "any",
        {"format": "lines", "delimiter": ",", "skip_fields": 2},
        [[1, 2, 3], [3, 4]],
    ),
    "genomic positions with colons": (
        "a.txt",
        "# Clusters: 2\nchr1:100 chr1:250 chr2:70\nchr3:5 chr3:9\n",
        "any",
        {"format": "lines"},
        [["chr1:100", "chr1:250", "chr2:70"], ["chr3:5", "chr3:9"]],
    ),
    "comment between rows": ("a.csv", "node,community\n1,0\n#checked, twice\n2,0\n3,1\n", "right", {}, [[1, 2], [3]]),
    "noise label": ("a.csv", "node,cluster\n1,0\n2,-1\n3,0\n4,-1\n5,1\n", None, {"ignore": -1}, [[1, 3], [5]]),
    "ABCD outliers": (
        "com.dat",
        "1\t[1]\n2\t[2]\n3\t[2, 3]\n4\t[3]\n5\t[1]\n6\t[3, 4]\n7\t[4]\n8\t[2, 4]\n9\t[1]\n10\t[2]\n",
        "offered",
        {"ignore": 1},
        [[2, 3, 8, 10], [3, 4, 6], [6, 7, 8]],
    ),
    "JSON of pairs": (
        "a.json",
        str([[node, node // 4] for node in range(12)] + [[3, 1]]),
        "any",
        None,
        [[0, 1, 2, 3], [3, 4, 5, 6, 7], [8, 9, 10, 11]],
    ),
    "JSON of fractions": ("a.json", "[[0.9, 0.1], [0.8, 0.3], [0.2, 0.7]]", "refused", None, None),
    "noncontiguous R row names": (
        "a.txt",
        "node community\n" + "".join(f"{3 * node + 1} cell{node} {node // 4}\n" for node in range(12)),
        "any",
        {"columns": ("node", "community")},
        CELL_PARTITION,
    ),
    "R named vector": (
        "a.tsv",
        "x\n" + "".join(f"{node}\t{k}\n" for k, members in enumerate(BARCODE_PARTITION) for node in members),
        "any",
        {"skip_lines": 1},
        BARCODE_PARTITION,
    ),
    "two-level index": (
        "a.csv",
        ",,leiden\n" + "".join(f"s{node // 6},{node % 6},{node // 4}\n" for node in range(12)),
        "any",
        {"columns": (None, "leiden")},
        INTEGER_PARTITION,
    ),
    "colon in a field": (
        "a.csv",
        "title,node,cluster\n" + format_node_lines("Re: mail {node},cell{node},{label}"),
        "right",
        {"columns": (1, 2), "delimiter": ",", "skip_lines": 1},
        CELL_PARTITION,
    ),
    "no space after the community name": (
        "a.txt",
        "".join(f"'C{k}':{members}\n" for k, members in enumerate(RANGE_PARTITION)),
        "right",
        {},
        RANGE_PARTITION,
    ),
    "two label columns": (
        "a.tsv",
        "ID\tzone\tfine_zone\n" + "".join(f"cell{node}\tZone {node // 8}\tedge_{node // 4}\n" for node in range(12)),
        "refused",
        {"columns": ("ID", "fine_zone")},
        CELL_PARTITION,
    ),
    "two item delimiters in every field": (
        "a.csv",
        "Cluster,Members\n" + "".join(f'{k},"{" ".join(members)}"\n' for k, members in enumerate(PROTEIN_PARTITION)),
        "any",
        {"columns": (1, 0), "item_delimiter": " "},
        PROTEIN_PARTITION,
    ),
}


def has_expected_read_outcome(path, default_outcome, explicit_options, is_expected_cover):
    """Return whether `path` is read correctly with `explicit_options`, and gives `default_outcome` without them."""
    if explicit_options is not None and not is_expected_cover(fo.read_cover(path, **explicit_options)):
        return False
    if default_outcome is None:
        return True
    try:
        return is_expected_cover(fo.read_cover(path)) and default_outcome != "refused"
    except ValueError as error:
        if default_outcome == "offered":
            return is_expected_cover(fo.read_cover(path, **error.readings[0]))
        return default_outcome in ("any", "refused")


def convert_to_sorted_strings(cover):
    return sorted(sorted(map(str, members)) for members in cover)


def has_communities(expected_cover, actual_cover):
    return convert_to_sorted_strings(actual_cover) == convert_to_sorted_strings(expected_cover)


def has_counts(expected_counts, cover):
    """Return whether the community, node and membership counts of `cover` equal `expected_counts`."""
    return [len(cover), len(cover.nodes), sum(map(len, cover))] == expected_counts


def generate_layout_checks():
    """Yield (case name, predicate) for LAYOUT_CASES. Call each predicate before the next case overwrites its file."""
    with tempfile.TemporaryDirectory() as directory:
        for case_name, (file_name, text, default_outcome, explicit_options, expected_cover) in LAYOUT_CASES.items():
            path = Path(directory, file_name)
            path.write_text(text)
            is_expected_cover = partial(has_communities, expected_cover or [])
            yield (
                case_name,
                partial(has_expected_read_outcome, path, default_outcome, explicit_options, is_expected_cover),
            )


def generate_export_checks(data_directory):
    """Yield (file name, predicate) for each row of expected-exports.tsv in `data_directory`."""
    lines = (data_directory / "expected-exports.tsv").read_text().splitlines()
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        path = data_directory / row["file"]
        expected_counts = [int(row[key]) for key in ("communities", "nodes", "memberships")]
        # The options may contain slice objects, which ast.literal_eval rejects.
        explicit_options = eval(row["options"])
        is_expected_cover = partial(has_counts, expected_counts)
        yield (
            row["file"],
            partial(has_expected_read_outcome, path, row["with_no_option"], explicit_options, is_expected_cover),
        )
