"""Tests of format="tree", and of module paths in other tables."""

import re
from collections import defaultdict
from itertools import combinations

import pytest

import fastonmi as fo
from tests.io.utils import assert_read_error, write_and_read_cover
from tests.utils import DATA_DIRECTORY
from tests.utils.assertions import convert_to_sorted_sets

TREE_ROWS = '1:1:1 0.2 "a" 5\n1:1:2 0.2 "b "c", # d" 6\n1:2:1 0.2 "e" 7\n2:1 0.2 "f" 8\n2:2 2e-05 "g" 9\n'
TREE = f"# v2.8\n# path flow name node_id\n{TREE_ROWS}"
TOP_MODULES = [[5, 6, 7], [8, 9]]
PATH_TABLE = 'node,path\n5,"{0}1, 1{1}"\n6,"{0}1, 1{1}"\n7,"{0}1, 2{1}"\n8,"{0}2, 1{1}"\n9,"{0}2, 1{1}"\n'


def generate_uneven_hierarchy_edges():
    """Yield the weighted edges of three groups of four cliques, and of one separate clique, on the nodes 1 to 56."""
    for group_start in (1, 17, 33):
        clique_starts = range(group_start, group_start + 16, 4)
        for clique_start in clique_starts:
            yield from ((*edge, 1.0) for edge in combinations(range(clique_start, clique_start + 4), 2))
        yield from ((start_x, start_y + 1, 0.5) for start_x, start_y in combinations(clique_starts, 2))
    yield from ((*edge, 1.0) for edge in combinations(range(49, 57), 2))
    yield from [(1, 17, 0.01), (17, 33, 0.01), (33, 49, 0.01)]


def run_infomap(network_type):
    """Return an Infomap object after a run on a first-order, state or multilayer network."""
    infomap = pytest.importorskip("infomap").Infomap(silent=True, seed=1)
    edges = list(generate_uneven_hierarchy_edges())
    if network_type == "state":
        for state_id in range(1, 57):
            infomap.add_state_node(state_id, 100 + state_id % 40)
    if network_type == "multilayer":
        for source, target, weight in edges:
            infomap.add_multilayer_intra_link(1, source, target, weight)
            infomap.add_multilayer_intra_link(2, source % 56 + 1, target % 56 + 1, weight)
    else:
        infomap.add_links(edges)
        infomap.set_name(1, 'a "b", c # d')
    return infomap, infomap.run()


@pytest.mark.parametrize("network_type", ["first-order", "state", "multilayer"])
@pytest.mark.parametrize("has_states", [False, True])
def test_read_tree_matches_infomap_modules_at_each_depth(tmp_path, network_type, has_states):
    infomap, result = run_infomap(network_type)
    state_nodes = list(result.nodes(states=True))
    assert len({len(node.path) for node in state_nodes}) > 1
    writers = {"a.tree": infomap.write_tree, "a.ftree": infomap.write_flow_tree, "a.csv": infomap.write_csv}
    for file_name, write_file in writers.items():
        write_file(str(tmp_path / file_name), states=has_states)

    modules_by_level = {}
    for level in (1, 2, 3, -1):
        module_by_state = result.modules(level, states=True)
        members_by_module = defaultdict(set)
        for node in state_nodes:
            members_by_module[module_by_state[node.state_id]].add(node.node_id)
        modules_by_level[level] = list(members_by_module.values())
    for file_name in writers:
        for level, expected in modules_by_level.items():
            assert convert_to_sorted_sets(fo.read_cover(tmp_path / file_name, level=level)) == convert_to_sorted_sets(
                expected
            )
        all_modules = fo.read_cover(tmp_path / file_name, level="all")
        assert set(map(frozenset, all_modules)) == set(map(frozenset, modules_by_level[1] + modules_by_level[2]))


@pytest.mark.parametrize("suffix", ["tree", "ftree", "csv"])
def test_read_cover_detects_tree_with_one_level(suffix):
    cover = fo.read_cover(DATA_DIRECTORY / f"infomap_modules.{suffix}")
    assert (cover.format, cover.names) == ("tree", ["1", "2", "3", "4"])
    assert list(cover) == [[1, 4, 7, 10, 13], [2, 5, 8, 11], [3, 6, 9], [12, 14]]


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        TREE_ROWS,
        TREE + "*Links undirected\n#*Links path enterFlow\n*Links root 0 0 1 2\n1 2 0.1\n",
        TREE.replace("node_id", "node:"),
        "# path flow name state_id node_id layer_id\n" + re.sub(r" (\d)\n", r" 99 \1 3\n", TREE_ROWS),
        "Title\n,path,flow,name,node_id\n0,1:1:1,0.2,a,5\n1,1:1:2,0.2,,6\n2,1:2:1,0,c,7\n3,2:1,0,d,8\n4,2:2,0,e,9\n",
        "path;flow;name;node_id\n1:1:1;0,2;a;5\n1:1:2;0,2;b;6\n1:2:1;0,2;c;7\n2:1;0,2;d;8\n2:2;0,2;e;9\n",
        "At 12:30\nnode_id,flow,,path\n5,NaN,,1:1:1\n6,,,1:1:2\n7,0,,1:2:1\n8,0,,2:1\n9,0,,2:2\n",
    ],
    ids=["header", "no header", "links", "version 0 header", "layers", "pandas index", "semicolons", "column order"],
)
def test_read_tree_accepts_layout(tmp_path, text):
    assert list(write_and_read_cover(tmp_path, text, level=1)) == TOP_MODULES


def test_read_tree_uses_names_if_rows_have_no_id(tmp_path):
    cover = write_and_read_cover(tmp_path, '1:1 0.5 "Ann Lee"\n1:2 0.3 "Bo"\n2:1 0.2 "Cy"\n')
    assert list(cover) == [["Ann Lee", "Bo"], ["Cy"]]


def test_read_tree_applies_shift_and_ignore(tmp_path):
    assert list(write_and_read_cover(tmp_path, TREE, level=-1, shift=-5, ignore=[2, "1:2"])) == [[0, 1]]


def test_missing_level_error_lists_every_level(tmp_path):
    text = TREE + '3:1:1:1:1 0.1 "h" 10\n3:1:1:2:1 0.1 "i" 11\n'
    with pytest.raises(ValueError, match=r"cover\.txt: level is required.*--level") as error:
        write_and_read_cover(tmp_path, text, shift=1)
    community_counts = {1: 3, 2: 4, 3: 4, 4: 5, "all": 9}
    assert error.value.readings == [{"shift": 1, "level": level} for level in community_counts]
    for options, expected in zip(error.value.readings, community_counts.values(), strict=True):
        assert f"level={options['level']!r} has {expected} communities" in str(error.value)
        assert len(write_and_read_cover(tmp_path, text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("1 2 3\n4 5\n", {"level": 1}, "level=1 requires an Infomap tree"),
        (TREE, {"level": 1, "columns": (3, 0)}, "level=1 requires an Infomap tree"),
        ("1 2 3\n4 5\n", {"format": "tree"}, "format='tree' requires"),
        (TREE + '2:x 0.1 "h" 10\n', {"level": 1}, ":8: expected a node ID and a path"),
        (TREE + '3 0.1 "h" 10\n', {"level": 1}, ":8: expected a node ID and a path"),
        (TREE + "2:3 0.1\n", {"level": 1}, ":8: expected at least 4 fields"),
    ],
)
def test_read_tree_rejects_invalid_file(tmp_path, text, options, pattern):
    assert_read_error(tmp_path, text, options, pattern)


def test_read_cover_rejects_level_with_other_format(tmp_path):
    with pytest.raises(ValueError, match="level requires format='tree' or None; got level=1, format='lines'"):
        write_and_read_cover(tmp_path, TREE, level=1, format="lines")


def test_table_with_path_and_module_columns_is_tree_only_with_level(tmp_path):
    text = "path,flow,node_id,module_id\n1:1:1,0.5,5,1\n1:2:1,0.25,6,1\n2:1,0.25,7,2\n"
    assert list(write_and_read_cover(tmp_path, text)) == [[5, 6], [7]]
    assert list(write_and_read_cover(tmp_path, text, level=2)) == [[5], [6], [7]]


def test_tree_suffix_does_not_select_tree_format(tmp_path):
    assert write_and_read_cover(tmp_path, "0 0\n1 0\n2 0\n3 1\n4 1\n", "louvain.tree").format == "memberships"


def test_table_of_module_paths_has_finest_modules(tmp_path):
    cover = write_and_read_cover(tmp_path, "node,module\n5,1:2:3\n6,1:2:3\n7,2:2:3\n8,1:3\n9,1:3\n")
    assert (cover.names, list(cover)) == (["1:2:3", "2:2:3", "1:3"], [[5, 6], [7], [8, 9]])


@pytest.mark.parametrize("brackets", ["[]", "()"])
def test_table_of_path_sequences_is_not_split_into_components(tmp_path, brackets):
    text = PATH_TABLE.format(*brackets)
    with pytest.raises(ValueError, match=r"Cover\.from_module_paths") as error:
        write_and_read_cover(tmp_path, text)
    [options] = error.value.readings
    assert list(write_and_read_cover(tmp_path, text, **options)) == [[5, 6], [7], [8, 9]]


@pytest.mark.parametrize("options", [{}, {"columns": ("node", "module")}])
def test_table_of_paths_with_ranks_is_rejected(tmp_path, options):
    text = "node,module\n5,1:1:1\n6,1:1:2\n7,1:2:1\n8,2:1\n9,2:2\n"
    assert_read_error(tmp_path, text, options, "from_module_paths, without the last component")


def test_from_module_paths_reads_paths_without_ranks():
    paths = {5: "1:1:1", 6: "1:1:2", 7: "1:2:1", 8: "2:1", 9: "2:2"}
    module_paths = {node: path.rpartition(":")[0] for node, path in paths.items()}
    assert list(fo.Cover.from_module_paths(module_paths, level=1)) == TOP_MODULES
