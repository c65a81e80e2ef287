"""Write tables of nodes and labels in the dialects of pandas, pyarrow, polars and R, and count the read outcomes.

Usage (requires pandas, pyarrow and polars):

    python -m tests.utils.tables [SEED]

With default options, a table must be read correctly or rejected. With explicit `columns`, `delimiter` and
`item_delimiter`, it must be read correctly.
"""

import csv
import itertools
import random
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv

import fastonmi as fo

ROW_COUNT = 90
MIN_CORRECT_FRACTION = 0.9
ID_MAPPINGS = {
    "integers": lambda index: index + 1,
    "barcodes": lambda index: "".join("ACGT"[index >> shift & 3] for shift in range(0, 16, 2)) + "-1",
    "names": lambda index: "[deleted]" if index == 7 else f"Ann{index} Lee",
    "titles": lambda index: f"Part {index}: the return" if index % 4 == 0 else f"Film {index}",
    "URL-encoded": lambda index: f"%C3%89cole_{index}" if index % 5 == 0 else f"Page_{index}",
    "two hashtags": lambda index: f"#tag{index}" if index in (20, 50) else f"user{index}",
    "inches": lambda index: f'{index}" disk' if index % 9 == 0 else f"part{index}",
}
LABELS_BY_TYPE = {
    "integers": [0, 1, 2, 3],
    "cell types": ["T cell", "B cell", "NK cell", "(unassigned)"],
    "intervals": ["[0,10]", "(10,20]", "(20,30]", "(30,40]"],
    "tuples": ["(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)"],
}
# Labels of these types are also valid lists, so the sniffer may reject them.
LIST_LIKE_LABEL_TYPES = ("intervals", "tuples")
EXTRA_COLUMN_GENERATORS = {
    "none": lambda index: {},
    "a score with gaps": lambda index: {"score": None if index % 10 == 3 else index + 0.5},
    "a subject": lambda index: {"subject": f"Re: item {index}, again"},
}


class ColumnTypes(NamedTuple):
    """Keys of ID_MAPPINGS, LABELS_BY_TYPE and EXTRA_COLUMN_GENERATORS."""

    id_type: str
    label_type: str
    extra_column_type: str


class TableCase(NamedTuple):
    """The text of one table, and the cover that it encodes."""

    writer_name: str
    column_types: ColumnTypes
    delimiter: str
    text: str
    expected_cover: list


def format_r_table(frame, delimiter, escaped_quote):
    """Return `frame` as R writes it. If `escaped_quote` is None, strings are not quoted."""

    def format_field(value):
        if pd.isna(value):
            return "NA"
        if escaped_quote is not None and isinstance(value, str):
            return '"' + value.replace('"', escaped_quote) + '"'
        return str(value)

    # The row names have an empty header field in `write.csv`, and no header field in `write.table`.
    header = ["", *frame.columns] if delimiter == "," else list(frame.columns)
    rows = [[str(row_index + 1), *values] for row_index, *values in frame.itertuples()]
    return "".join(delimiter.join(map(format_field, row)) + "\n" for row in (header, *rows))


def format_unquoted_r_table(frame):
    """Return `frame` as R writes it without quotes, or None if a value contains a space or a quote."""
    requires_quotes = any(set(' "') & set(str(value)) for value in frame.to_numpy().ravel())
    return None if requires_quotes else format_r_table(frame, " ", escaped_quote=None)


def format_arrow_table(frame, delimiter):
    output_stream = pa.BufferOutputStream()
    table = pa.Table.from_pandas(frame, preserve_index=False)
    pyarrow.csv.write_csv(table, output_stream, pyarrow.csv.WriteOptions(delimiter=delimiter))
    return output_stream.getvalue().to_pybytes().decode()


# Each value is (delimiter, function that returns the text of a DataFrame, or None to skip the case).
WRITERS = {
    "pandas": (",", lambda frame: frame.to_csv(index=False)),
    "pandas, with its index": (",", lambda frame: frame.to_csv()),
    "pandas, tabs and quotes": ("\t", lambda frame: frame.to_csv(index=False, sep="\t", quoting=csv.QUOTE_NONNUMERIC)),
    "pyarrow": (",", lambda frame: format_arrow_table(frame, ",")),
    "pyarrow, tabs": ("\t", lambda frame: format_arrow_table(frame, "\t")),
    "polars, semicolons": (";", lambda frame: pl.from_pandas(frame).write_csv(separator=";")),
    "write.csv": (",", lambda frame: format_r_table(frame, ",", escaped_quote='""')),
    "write.table": (" ", lambda frame: format_r_table(frame, " ", escaped_quote='\\"')),
    "write.table, tabs": ("\t", lambda frame: format_r_table(frame, "\t", escaped_quote='\\"')),
    "write.table, no quotes": (" ", format_unquoted_r_table),
}


def generate_frame(rng, column_types):
    """Return a DataFrame with random labels, and with one of two row orders and one of two column orders."""
    to_node_id = ID_MAPPINGS[column_types.id_type]
    labels = LABELS_BY_TYPE[column_types.label_type]
    generate_extra_fields = EXTRA_COLUMN_GENERATORS[column_types.extra_column_type]
    frame = pd.DataFrame(
        {"node": to_node_id(index), **generate_extra_fields(index), "cluster": rng.choice(labels)}
        for index in range(ROW_COUNT)
    )
    if rng.random() < 0.5:
        frame = frame.sort_values("cluster", kind="stable")
    if rng.random() < 0.5:
        frame = frame[[*frame.columns[1:-1], "node", "cluster"]]
    return frame


def generate_cases(seed):
    """Yield a TableCase for each combination of column types and writer."""
    rng = random.Random(seed)
    for type_names in itertools.product(ID_MAPPINGS, LABELS_BY_TYPE, EXTRA_COLUMN_GENERATORS):
        column_types = ColumnTypes(*type_names)
        frame = generate_frame(rng, column_types)
        expected_cover = [group["node"] for _, group in frame.groupby("cluster")]
        for writer_name, (delimiter, format_frame) in WRITERS.items():
            if text := format_frame(frame):
                yield TableCase(writer_name, column_types, delimiter, text, expected_cover)


def normalize_cover(cover):
    """Return `cover` as sorted lists of NFC-normalized strings."""
    return sorted(sorted(unicodedata.normalize("NFC", str(node)) for node in members) for members in cover)


def classify_outcome(path, expected_cover, **options):
    """Read `path` with `options`, and return "correct", "rejected" or "misread"."""
    try:
        actual_cover = fo.read_cover(path, **options)
    except ValueError:
        return "rejected"
    return "correct" if normalize_cover(actual_cover) == normalize_cover(expected_cover) else "misread"


def count_outcomes(cases):
    """Return the outcome counts by option set, and the misread counts by writer and by column type."""
    counts_by_option_set = defaultdict(Counter)
    misread_counts = Counter()
    column_options = {"columns": ("node", "cluster")}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.txt")
        for case in cases:
            path.write_text(case.text)
            option_sets = {
                "defaults": {},
                "columns": column_options,
                "all options": column_options | {"delimiter": case.delimiter, "item_delimiter": ""},
            }
            for option_set_name, options in option_sets.items():
                outcome = classify_outcome(path, case.expected_cover, **options)
                counts_by_option_set[option_set_name][outcome] += 1
                if not options and case.column_types.label_type not in LIST_LIKE_LABEL_TYPES:
                    counts_by_option_set["defaults, scalar labels"][outcome] += 1
                if outcome == "misread":
                    misread_counts[case.writer_name] += 1
                    misread_counts.update(f"{key}={value}" for key, value in case.column_types._asdict().items())
    return counts_by_option_set, misread_counts


def main():
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    counts_by_option_set, misread_counts = count_outcomes(generate_cases(seed))
    for option_set_name, counts in counts_by_option_set.items():
        fields = [f"{counts[outcome]:5} {outcome}" for outcome in ("correct", "rejected", "misread")]
        print(f"{option_set_name:24}", *fields)
    for category, misread_count in misread_counts.most_common():
        print(f"{misread_count:5} misread with {category}")

    scalar_label_counts = counts_by_option_set["defaults, scalar labels"]
    has_failed = (
        misread_counts.total() > 0
        or counts_by_option_set["all options"]["rejected"] > 0
        or scalar_label_counts["correct"] < MIN_CORRECT_FRACTION * scalar_label_counts.total()
    )
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
