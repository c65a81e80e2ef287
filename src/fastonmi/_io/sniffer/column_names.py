"""Defines regular expressions for common column names. They match the result of `normalize_column_name`."""

from __future__ import annotations

import re
from typing import Any

MAX_COLUMN_NAME_LENGTH = 99

MEMBER_LIST_COLUMN_PATTERN = "members|nodes|nodeids|vertices|genes|proteins|subunits.*"
COMMUNITY_LIST_COLUMN_PATTERN = "communities|(community|module|cluster|partition|membership)(id)?s"
EXACT_COMMUNITY_COLUMN_PATTERN = (
    f"{COMMUNITY_LIST_COLUMN_PATTERN}|modularityclass|(community|module|cluster|partition|membership)(id)?"
)
# These two tuples are in descending order of precedence.
NODE_COLUMN_PATTERNS = (
    *("nodeid", "node", "vertexid", "vertex", "id", "stateid", "name", "gene", "protein", "user"),
    "cell(id)?|(cell)?barcodes?",
    MEMBER_LIST_COLUMN_PATTERN,
)
COMMUNITY_COLUMN_PATTERNS = (
    EXACT_COMMUNITY_COLUMN_PATTERN,
    "(?!.*(size|count|coef)).*(communit|cluster|module|partition|leiden|louvain).*",
)
# This is the fallback if no column matches COMMUNITY_COLUMN_PATTERNS.
GENERIC_COLUMN_PATTERN = "labels?|target|class|group|category|comm|celltype|complex(id|name)?|bin(id)?"
# A summary table of communities has a count column and no node column.
COUNT_COLUMN_PATTERN = "size|count|freq"
# Node attributes have duplicate values, so their values alone do not distinguish them from labels.
ATTRIBUTE_COLUMN_PATTERN = f"{COUNT_COLUMN_PATTERN}|.*degree|n(count|feature|gene).*|batch|sample|donor|origident"
WEIGHT_COLUMN_PATTERN = ".*(weight|prob|score|strength|share|percent|membership|confidence).*"
FLOW_COLUMN_PATTERN = "flow"
PATH_COLUMN_PATTERN = ".*paths?"
EDGE_COLUMN_NAME_PAIRS = ({"source", "target"}, {"from", "to"}, {"src", "dst"}, {"node1", "node2"})


def normalize_column_name(name: Any) -> str:
    """Return `name` in lowercase, without whitespace and punctuation."""
    return re.sub(r"[\W_]", "", str(name)[:MAX_COLUMN_NAME_LENGTH].lower())


def is_name_match(pattern: str, name: Any) -> bool:
    """Return whether `pattern` matches the entire normalized `name`."""
    return re.fullmatch(pattern, normalize_column_name(name)) is not None
