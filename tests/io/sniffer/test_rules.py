"""Tests that every sniffer rule is necessary: removing it changes the result for at least one file."""

import pytest

from fastonmi._io import sniffer
from fastonmi._io.sniffer import column_selection
from tests.io.sniffer.helpers import read_cover_from_text
from tests.utils.assertions import convert_to_sorted_sets

RULE_LISTS = sniffer.DIALECT_AND_FORMAT_RULES, sniffer.HEADERLESS_RULES, column_selection.TABLE_REJECTION_RULES
RULE_LIST_BY_RULE_NAME = {rule.__name__: rules for rules in RULE_LISTS for rule in rules}

COVER = [[31, 12, 23, 44, 15, 56, 17, 18], [44, 65, 26, 27, 38, 49], [70, 28, 51, 52, 53], [61, 60, 62, 33]]
PARTITION = [[0, 1, 2], [3, 4, 5], [6, 7]]
MEMBERSHIPS = [(node, index) for index, members in enumerate(PARTITION) for node in members]
REJECTED = None


def format_community_lines(template, delimiter=" "):
    """Return `template` formatted with `index`, `size` and `members`, once for each community of COVER."""
    return "".join(
        template.format(index=index, size=len(members), members=delimiter.join(map(str, members))) + "\n"
        for index, members in enumerate(COVER)
    )


def format_membership_lines(template):
    """Return `template` formatted with `node` and its community's `index`, once for each node of PARTITION."""
    return "".join(template.format(node=node, index=index) + "\n" for node, index in MEMBERSHIPS)


def build_case(text, expected_cover, file_name="a.txt", **options):
    return text, expected_cover, file_name, options


CASES_BY_RULE_NAME = {
    "detect_gmt_layout": build_case(format_community_lines("set {index}\tabout it\t{members}", "\t"), COVER, "a.gmt"),
    "detect_pajek_layout": build_case("*Vertices 3\n5\n5\n6\n", [[1, 2], [3]]),
    "detect_hashtag_ids": build_case("#a #b\n#c\n", [["#a", "#b"], ["#c"]]),
    "detect_cnl_weights": build_case(format_community_lines("{members}:0.5"), COVER, "a.cnl"),
    "detect_table_layout": build_case("cluster,degree,id\n" + format_membership_lines("{index},5,{node}"), PARTITION),
    "detect_non_membership_table": build_case("source,target\n" + format_membership_lines("{node},{index}"), REJECTED),
    "detect_multilayer_or_dense_table": build_case(
        "node,layer,community\n"
        + format_membership_lines("{node},1,{index}")
        + format_membership_lines("{node},2,{index}"),
        REJECTED,
    ),
    "detect_non_label_column": build_case("Id,Label\n1,Ann\n2,Bo\n", REJECTED),
    "detect_weight_matrix": build_case("node,cluster1,cluster2\n5,0.9,0\n6,0.2,1\n7,0.7,0\n", REJECTED),
    "detect_weight_column": build_case("node,cluster,weight\n5,1,0.9\n5,2,0.1\n6,2,1\n", REJECTED),
    "check_no_list_column": build_case("GO:1\t3\tAB,CD,EF\nGO:2\t2\tGH,AB\nGO:3\t\tAB,IJ\n", REJECTED),
    "detect_name_prefixes": build_case(format_community_lines("{index}: {members}"), COVER),
    "detect_bracketed_lists": build_case(format_membership_lines("{node} [{index}]"), PARTITION),
    "detect_field_delimiter": build_case("Ann Lee,Bo\nBo,Cy Wu,Di\n", [["Ann Lee", "Bo"], ["Bo", "Cy Wu", "Di"]]),
    "detect_list_fields": build_case(format_community_lines('"{members}"', ","), COVER),
    "resolve_explicit_layout": build_case(format_community_lines("{index} {members}"), COVER, format="circles"),
    "detect_commented_lines_layout": build_case(
        "#module 0 size: 2\n5 0\n#module 1\n9 0\n#module 2\n7 0\n", [[5, 0], [9, 0], [7, 0]]
    ),
    "detect_circles_layout": build_case(format_community_lines("circle{index} {members}"), COVER),
    "check_not_matrix_market": build_case(
        "%%MatrixMarket matrix coordinate pattern general\n3 2 4\n1 1\n2 1\n2 2\n3 2\n", REJECTED
    ),
    "check_no_weights": build_case("5 0.5 7 8\n9 0.25 4 5 6\n3 0.75 1\n", REJECTED),
    "check_no_pipe_delimiter": build_case("a|b|c\nd|e\n", REJECTED),
    "check_no_punctuation_tokens": build_case(format_community_lines("{members} -> {index}{size}"), REJECTED),
    "check_no_title_or_summary": build_case("Louvain found these\n" + format_community_lines("{members}"), REJECTED),
    "check_no_column_index_header": build_case("0,1,2\n7,4,3.0\n9,5,\n", REJECTED),
    "check_no_constant_word_column": build_case(format_membership_lines("{node}0 belongs to {index}"), REJECTED),
    "check_no_line_blocks": build_case("1\n2\n3\n4\n\n4\n5\n6\n\n7\n8\n", REJECTED),
    "detect_label_vector": build_case(format_membership_lines("{index}"), PARTITION),
    "check_not_multilabel_rows": build_case("1\n2\n2,3\n3\n" * 9, REJECTED),
    "check_single_louvain_level": build_case(format_membership_lines("{node} {index}") + "0 0\n1 0\n2 1\n", REJECTED),
    "check_no_abcd_outliers": build_case("1\t[1]\n2\t[2]\n3\t[2, 3]\n4\t[3]\n5\t[1]\n6\t[2]\n7\t[3]\n", REJECTED),
    "detect_benchmark_memberships": build_case("1\t1 2\n2\t2 3\n3\t3\n", [[1], [1, 2], [2, 3]]),
    "detect_keyed_lists": build_case(format_community_lines("{index}\t{members}"), COVER),
    "detect_two_column_layout": build_case(format_membership_lines("c{index}\t{node}"), PARTITION),
    "detect_membership_rows": build_case(
        format_membership_lines("{node} {index}") + "8 1 2\n", [[0, 1, 2], [3, 4, 5, 8], [6, 7, 8]]
    ),
    "check_no_count_header": build_case("4\n" + format_community_lines("{members}"), REJECTED),
    "check_no_community_headings": build_case(format_community_lines("{size}\n{members}"), REJECTED),
    "check_no_name_column": build_case(format_community_lines("C{index} {members}"), REJECTED),
    "check_no_numeric_metadata_column": build_case(format_community_lines("{size} {members}"), REJECTED),
    "check_no_line_terminator": build_case(format_community_lines("{members} -1"), REJECTED),
    "check_not_labeled_edges": build_case("11 12 1\n12 13 1\n11 13 1\n13 14 2\n14 15 2\n13 15 2\n", REJECTED),
    "check_no_duplicate_fields": build_case("5 6 7 8 9\n3 4 0 0 0\n1 0 0 0 0\n2 0 0 0 0\n", REJECTED),
}


def read_outcome(directory, text, file_name="a.txt", **options):
    """Return the communities of `text` as sorted sets, or REJECTED if `read_cover` raises ValueError."""
    try:
        return convert_to_sorted_sets(read_cover_from_text(directory, text, file_name, **options))
    except ValueError:
        return REJECTED


@pytest.mark.parametrize("rule_name", RULE_LIST_BY_RULE_NAME)
def test_removing_sniffer_rule_changes_read_cover_result(tmp_path, rule_name):
    text, expected_cover, file_name, options = CASES_BY_RULE_NAME[rule_name]
    expected_outcome = REJECTED if expected_cover is REJECTED else convert_to_sorted_sets(expected_cover)
    assert read_outcome(tmp_path, text, file_name, **options) == expected_outcome

    rules = RULE_LIST_BY_RULE_NAME[rule_name]
    original_rules = list(rules)
    try:
        rules[:] = [rule for rule in original_rules if rule.__name__ != rule_name]
        assert read_outcome(tmp_path, text, file_name, **options) != expected_outcome
    finally:
        rules[:] = original_rules


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2\n0,0,5,32.0\n2,1,2,\n1,4,8,26.0\n3,6,7,\n",
        format_community_lines("1 {members}") * 3,
        format_community_lines("{index} {members}"),
        format_community_lines("{members}") * 30 + "second run\n" + format_community_lines("{members}"),
        format_membership_lines("{node} {index}") + "second run\n" + format_membership_lines("1{node} {index}"),
    ],
    ids=["column index header", "constant first field", "line index", "title among communities", "title among labels"],
)
def test_rules_reject_metadata_among_node_ids(tmp_path, text):
    assert read_outcome(tmp_path, text) is REJECTED


@pytest.mark.parametrize(
    "column_name",
    [
        "size",
        "count",
        "freq",
        "Degree",
        "in-degree",
        "nCount_RNA",
        "nFeature_RNA",
        "n_genes",
        "batch",
        "sample",
        "donor",
        "orig.ident",
    ],
)
def test_rules_reject_node_attribute_as_community_column(tmp_path, column_name):
    text = f"Id,{column_name}\n" + format_membership_lines("{node},{index}")
    assert read_outcome(tmp_path, text) is REJECTED
