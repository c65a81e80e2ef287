"""Rules that detect how lines are split into fields."""

from __future__ import annotations

import re
from dataclasses import replace

from ..parsing.layout import DEFAULT_DELIMITERS
from ..parsing.row_reader import MISSING_TOKENS
from .list_detection import DEFAULT_ITEM_DELIMITERS, INTEGER_LIST_PATTERN, R_VECTOR_PATTERN, THOUSANDS_SEPARATOR_PATTERN
from .sample import MAX_FIELD_LENGTH, MAX_HEAD_BYTES, MIN_LINE_COUNT, Sample, has_single_template

# If there are at least this many spaces per occurrence of another delimiter, it is part of an ID, as in "ARG5,6".
SPACE_DOMINANCE_RATIO = 10
MAX_CNL_PREAMBLE_LENGTH = 2000
MAX_SAMPLED_ITEM_COUNT = 99

NAME_PREFIX_PATTERN = re.compile(
    r"""[ \t]{0,99} "?
    ((?:community|cluster|module)\ ?)?  # group 1: a keyword that marks a community name
    ([^\s,;:>"\[{(]{1,99})              # group 2: the name
    (?:\ \([^():>]{1,40}\))?            # an annotation, such as (3 nodes)
    \ ?[:>] "? (?=[\s,;\[{]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_KEYED_LIST_PATTERN = re.compile(r'\s*[^\s\[,;:]+[\s,;]+"?\[[^\[\]]*(\]"?[\s,;]*)?')
_HASHTAG_PAIR_PATTERN = re.compile(rb'^#[^\s#,;"]+[ \t,;]+#[^\s#]', re.MULTILINE)
_HASHTAG_ROW_PATTERN = re.compile(rb"^#[^\s#,;]+[,;\t]\S", re.MULTILINE)
_CNL_COMMENT_PATTERN = re.compile(r"^\W*#.*\b(Fuzzy|Clusters): ?\d", re.MULTILINE)
_NUMERIC_TEXT_PATTERN = re.compile(rf'[0-9\s,;|".e+-]*(({"|".join(MISSING_TOKENS)})[0-9\s,;|".e+-]*)*')


def detect_hashtag_ids(sample: Sample) -> Sample | None:
    """Detect IDs that start with #, as in Gephi's exports of Twitter networks."""
    head_bytes = sample.source.text[:MAX_HEAD_BYTES]
    if b"#" not in head_bytes:
        return None
    if _HASHTAG_PAIR_PATTERN.search(head_bytes) or len(_HASHTAG_ROW_PATTERN.findall(head_bytes)) >= MIN_LINE_COUNT:
        return sample.replace_dialect(has_hashtags=True)
    return None


def detect_cnl_weights(sample: Sample) -> Sample | None:
    """Detect the CNL format of xmeasures, in which a node may have a weight, as in `7:0.3`."""
    has_cnl_prefix = any(re.match(r'\s*"?\d+>', line.text) for line in sample.lines[:1])
    has_cnl_comment = _CNL_COMMENT_PATTERN.search(sample.preamble[-MAX_CNL_PREAMBLE_LENGTH:])
    if sample.source.suffix == ".cnl" or has_cnl_prefix or has_cnl_comment:
        return sample.replace_dialect(has_weights=True)
    return None


def detect_name_prefixes(sample: Sample) -> Sample | None:
    """Detect lines of the form `name: members`, which CFinder and OrthoFinder write."""
    lines = sample.lines if sample.options.columns else sample.lines[:1]
    if lines and all(NAME_PREFIX_PATTERN.match(line.text) for line in lines):
        return sample.replace_dialect(has_names=True)
    return None


def detect_bracketed_lists(sample: Sample) -> Sample | None:
    """Detect lines of the form `7 [2, 4]`, which ABCD writes."""
    if sample.options.columns or sample.options.item_delimiter is not None:
        return None
    if sample.lines and all(_KEYED_LIST_PATTERN.fullmatch(line.text) for line in sample.lines):
        return sample.replace_dialect(collapsing_delimiters=DEFAULT_DELIMITERS + "[]'\"", delimiter="")
    return None


def detect_field_delimiter(sample: Sample) -> Sample | None:
    """Detect the delimiter between string IDs, which contain spaces in spreadsheets and commas in MCL's output."""
    if sample.options.delimiter or sample.dialect.has_brackets:
        return None
    lines = [_normalize_line(line.text, sample.dialect.has_names) for line in sample.lines]
    text = "\n".join(lines)
    if sample.item_delimiters and lines and '"' not in text:
        # Unquoted lists require a field delimiter that differs from the item delimiter.
        for delimiter in "\t;, ":
            if delimiter != sample.item_delimiters and all(delimiter in line for line in lines):
                return sample.replace_delimiter(delimiter)

    line_counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t;,"}
    delimiter = max(line_counts, key=line_counts.__getitem__)
    if _NUMERIC_TEXT_PATTERN.fullmatch(text):
        return _detect_numeric_field_delimiter(sample, text, delimiter)
    if text.count(" ") >= SPACE_DOMINANCE_RATIO * text.count(delimiter):
        return sample.replace_delimiter(" ")
    space_only_line_count = sum(delimiter not in line and " " in line for line in lines)
    if line_counts[delimiter] <= space_only_line_count:
        message = (
            f"the delimiter is ambiguous: the lines contain {delimiter!r} and ' ', and either may be part of an ID"
        )
        raise sample.create_error(0, message, {"delimiter": delimiter}, {"delimiter": " "})
    return sample.replace_delimiter(delimiter)


def _detect_numeric_field_delimiter(sample: Sample, text: str, most_common_delimiter: str) -> Sample | None:
    """Split numbers at every delimiter, unless the options select fields by index, so that empty fields count."""
    uses_field_indices = sample.options.columns or sample.options.skip_fields
    if uses_field_indices and most_common_delimiter in text and " " not in text:
        return sample.replace_delimiter(most_common_delimiter)
    if "|" in text:
        return sample.replace_dialect(collapsing_delimiters=DEFAULT_DELIMITERS + "|")
    return None


def _normalize_line(line: str, has_names: bool) -> str:
    """Return `line` without its name prefix, its trailing comment, padding spaces and quoted delimiters."""
    if has_names and (prefix_match := NAME_PREFIX_PATTERN.match(line)):
        line = line[prefix_match.end() :]
    line = line.partition(" # ")[0]
    line = re.sub(r'"[^"]*"', lambda quote_match: re.sub(r"[\s,;|]", "", quote_match[0]), line)
    line = " ".join(filter(None, line.strip().split(" ")))
    for delimiter in "\t,;":
        line = line.replace(f" {delimiter}", delimiter).replace(f"{delimiter} ", delimiter)
    return line


def detect_list_fields(sample: Sample) -> Sample | None:
    """Detect fields that contain lists: integers in one spreadsheet field, or a script's `node<tab>c1 c2`."""
    if sample.options.delimiter or sample.options.item_delimiter is not None or sample.options.columns:
        return None
    if _detect_integer_list_field(sample):
        return replace(sample, item_delimiters=DEFAULT_ITEM_DELIMITERS)
    if any(isinstance(token, str) and R_VECTOR_PATTERN.fullmatch(token) for row in sample.head_rows for token in row):
        return replace(sample, item_delimiters=",")
    if not sample.dialect.delimiter or sample.field_count != 2:
        return None
    second_fields = [str(row[1]) for row in sample.head_rows if len(row) == 2]
    for delimiter in DEFAULT_ITEM_DELIMITERS:
        items = (item.strip() for field in second_fields for item in field.split(delimiter)[:MAX_SAMPLED_ITEM_COUNT])
        if any(delimiter in field for field in second_fields) and has_single_template(items):
            return replace(sample, item_delimiters=delimiter)
    return None


def _detect_integer_list_field(sample: Sample) -> str | None:
    """Return the first field that is a list of integers. Raise FileError if it may be a number such as "1,234"."""
    string_fields = [
        (row_index, token[:MAX_FIELD_LENGTH])
        for row_index, row in enumerate(sample.head_rows)
        for token in row
        if isinstance(token, str)
    ]
    list_fields = [
        (row_index, field)
        for row_index, field in string_fields
        if INTEGER_LIST_PATTERN.fullmatch(field.rstrip(DEFAULT_ITEM_DELIMITERS))
    ]
    if not list_fields:
        return None
    first_row_index, first_field = list_fields[0]
    has_thousands_separators = all(THOUSANDS_SEPARATOR_PATTERN.fullmatch(field) for _, field in list_fields)
    if has_thousands_separators and len(list_fields) < len(sample.head_rows):
        message = f"the field {first_field!r} may be a list of IDs or one integer with thousands separators"
        raise sample.create_error(first_row_index, message, {"item_delimiter": ","})
    return first_field
