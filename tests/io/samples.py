"""Sample file contents, each with the cover that it encodes."""

from tests.io.utils import COVER, PARTITION, TABLE_ROW_COUNT, format_membership_rows, format_table

NAME_COVER = [["Ann Lee", "Bo"], ["Bo", "Cy Wu", "Di"]]
LFR_TEXT = "1\t1 \n2\t1 \n3\t1 \n4\t1 2 \n5\t2 \n6\t2 \n7\t3 \n8\t3 \n"
WORD_PAIRS_TEXT = "king queen\nbus car\nuser group\nsun moon\nhot cold\n"
GENES_TEXT = "ATM TP53 CHEK2\nCDK1 CCNB1\nCDK2 CCNE1 RB1\nCDK4 CCND1\n"
YEAST_COVER = [["YAL1", "YAL2", "YAL3"], ["YAL3", "YB4"]]

# Maps a file name to (text, expected cover). read_cover must detect each layout without options.
SAMPLES = {
    "lines.txt": ("1 2 3 4\n4 5 6\n7 8\n", COVER),
    "tabs.txt": ("1\t2\t3\t4\n4\t5\t6\n7\t8\n", COVER),
    "padded.csv": ("1,2,3,4\n4,5,6,\n7,8,,\n,,,\n", COVER),
    "mixed-delimiters.txt": ('1, 2; "3"\t4.0\n4 5 5 6  # a remark\n7 8e+00\n', COVER),
    "oslom-tp": ("#module 0 size: 4 bs: 0.1\n1 2 3 4\n#module 1 size: 3\n4 5 6\n# it's \"odd\n7 8\n", COVER),
    "leading-comment.txt": ("# node ids per community\n1 2 3 4\n4 5 6\n7 8\n", COVER),
    "cfinder": ("# k=3\n0: 1 2 3 4\n1: 4 5 6\n2: 7 8\n", COVER),
    "fuzzy.txt": ("# Clusters: 9, Fuzzy: 1\n0> 1 2 3:1 4:0.5\n1> 4:0.5 5 6\n2> 7 8\n", COVER),
    "weights.cnl": ("1:0.3 2 3 4\n4 5 6\n7 8\n", COVER),
    "python-literals.txt": ("[1, 2, 3, 4]\n{4, 5, 6}\n['7', '8']\n", COVER),
    "community.dat": (LFR_TEXT, COVER),
    "lfr-spaces.dat": (LFR_TEXT.replace("\t", " "), COVER),
    "two-columns.txt": (format_membership_rows("{node} {community}"), COVER),
    "gephi.csv": (
        "Id,Label,timeset,Modularity Class\n" + format_membership_rows('{node},"Lee, ""A""\nB",,{community}'),
        COVER,
    ),
    "title-line.csv": (
        "Node community export\n\nnode;flow;community\n" + format_membership_rows("{node};0,5;c{community}") * 2,
        COVER,
    ),
    "repeated-header.tsv": (("cluster\tid\n" + format_membership_rows("{community}\t{node}")) * 2, COVER),
    "total-row.csv": ("id,target,remarks\n" + format_membership_rows("{node},{community},") + "Total,7,\n", COVER),
    "single-field.csv": ('"1,2,3,4"\n"4, 5, 6"\n"7 8"\n', COVER),
    "unicode-nfd.txt": ("e\u0301 a\n\xe9 b c\n", [["é", "a"], ["é", "b", "c"]]),
    "r-table.txt": ('"node" "community"\n' + format_membership_rows('"r" {node} {community}'), COVER),
    "r-padded.csv": ("1,2,3,4\n4,5,6,NA\n7,8,NA,NA\n", COVER),
    "series.tsv": ("\tcluster\n" + format_membership_rows("{node}\t{community}"), COVER),
    "pipes.txt": ("node|community\n" + format_membership_rows("{node}|{community}"), COVER),
    "member-lists.csv": ('community,members\n0,"[1, 2, 3, 4]"\n1,4 5 6\n2,"{7, 8}"\n', COVER),
    "numbered-lists.txt": ("Community 0: [1, 2, 3, 4]\nCommunity 1: [4, 5, 6]\nCommunity 2: [7, 8]\n", COVER),
    "reprs.txt": ("frozenset({1, 2, 3, 4})\n(np.int64(4), np.int64(5), 6)\n[7 8]\n", COVER),
    "letter-keys.txt": ("A: 1 2 3 4\nB: 4 5 6\nC: 7 8\n", COVER),
    "zero-based.csv": ("0,1,2\n3,4,\n", PARTITION),
    "comment-header.dat": ("# node community\n" + LFR_TEXT, COVER),
    "pandas.csv": (",node,label\n" + format_membership_rows("0,{node},{community}.0"), COVER),
    "list-fields.csv": ('id,communities\n1,1\n2,1\n3,[1]\n4,"[1, 2]"\n5,2\n6,2;2\n7,3\n8,3\n', COVER),
    "infomap.clu": (
        "# v2\n# state_id module flow node_id\n" + format_membership_rows("9 {community} 0.1 {node}"),
        COVER,
    ),
    "ego.circles": ("0\t1\t2\t3\t4\n1\t4\t5\t6\n2\t7\t8\n", COVER),
    "circles.txt": ("circle0\t1\t2\t3\t4\ncircle1\t4\t5\t6\ncircle2\t7\t8\n", COVER),
    "cdlib.json": ('{"communities": [[1, 2, 3, 4], ["4", 5.0, 6], [7, 8]],\n"params": {"k": 1}}\n', COVER),
    "duplicate-keys.json": ('{"a": [1, 2, 3, 4],\n"b": [4, 5, 6], "b": [7, 8]}\n', COVER),
    "labels.txt": ("-1\n-1\n-1\n0\n0\n", PARTITION),
    "savetxt.txt": ("1.200000000000000000e+01\n" * 3 + "0.000000000000000000e+00\n" * 2, PARTITION),
    "string-labels.txt": ("red\nred\nred\nblue\nblue\n", PARTITION),
    "label-column.csv": ("cluster\n5\n5\n5\n2\n2\n", PARTITION),
    "series.csv": (",0\n0,5\n1,5\n2,5\n3,2\n4,2\n", PARTITION),
    "labels.json": ("[5, 5, 5, 2, 2]\n", PARTITION),
    "pajek.clu": ("% made by Pajek\n*Vertices 3\n1\n1\n2\n", [[1, 2], [3]]),
    "sets.gmt": ("set 1\t\tAnn Lee\tBo\nset 2\tabout, it\tBo\tCy Wu\tDi\n", NAME_COVER),
    "names.csv": ("Ann Lee,Bo\nBo, Cy Wu, Di\n", NAME_COVER),
    "quoted.txt": ('"Ann Lee" Bo\nBo "Cy Wu" Di\n', NAME_COVER),
    "hashtags.txt": ("# tags\n#a #b\n#c\n", [["#a", "#b"], ["#c"]]),
    "ids.txt": (
        f"007 7 GO:0008150 2310009E13\n1.5 é -3 {2**63 - 1} {-(2**63)} {2**64}\n",
        [["007", 7, "GO:0008150", "2310009E13"], ["1.5", "é", -3, 2**63 - 1, -(2**63), 2**64]],
    ),
    "sorted-partition.txt": ("1 4 7\n2 5\n3 6 8 9\n", [[1, 4, 7], [2, 5], [3, 6, 8, 9]]),
    "pairs.txt": ("0 1\n2 3\n4 5\n", [[0, 1], [2, 3], [4, 5]]),
    "singletons.txt": ("5\n9\n7\n", [[5], [9], [7]]),
    "word-pairs.txt": (WORD_PAIRS_TEXT, [line.split() for line in WORD_PAIRS_TEXT.splitlines()]),
    "singleton-majority.txt": ("1 2 3\n4\n5\n6\n", [[1, 2, 3], [4], [5], [6]]),
    "format-suffix.cnl": ("1 2\n3 2\n4\n", [[1, 2], [3, 2], [4]]),
    "abcd.dat": ("1\t[1]\n2\t[1]\n3\t[1]\n4\t[1, 2]\n5\t[2]\n6\t[2]\n7\t[3]\n8\t[3]\n", COVER),
    "leiden.csv": (",leiden\n" + format_membership_rows("{node},{community}"), COVER),
    "r-vector.csv": ('"","x"\n' + format_membership_rows('"{node}",{community}'), COVER),
    "neo4j.csv": ('nodeId,communityIds\n0,[5]\n1,[5]\n2,"[5, 7]"\n3,[7]\n', [[0, 1, 2], [2, 3]]),
    "clusterone.csv": ('Cluster,Size,Members\n1,3,"YAL1 YAL2 YAL3"\n2,2,"YAL3 YB4"\n', YEAST_COVER),
    "markdown.md": ("| node | community |\n|---|:--|\n" + format_membership_rows("| {node} | {community} |"), COVER),
    "plural-header.csv": ("node,communities\n0,Group A\n1,Group A\n2,Group A\n3,Group B\n4,Group B\n", PARTITION),
    "summary.csv": ("Module,Name,Size,Genes\n1,one,3,YAL1;YAL2;YAL3\n2,two,2,YAL3;YB4\n", YEAST_COVER),
    "complexes.csv": ('complex,members\none,"YAL1,YAL2,YAL3"\ntwo,"YAL3,YB4"\n', YEAST_COVER),
    "genes.txt": (GENES_TEXT, [line.split() for line in GENES_TEXT.splitlines()]),
    "string-memberships.txt": (
        "al red\nbo red blue\ncy blue\ndi blue\ned red\n",
        [["al", "bo", "ed"], ["bo", "cy", "di"]],
    ),
    "target.txt": ("target\ntarget\ntarget\ndecoy\ndecoy\n", PARTITION),
    "printed-array.txt": ("[5 5 5\n 2 2]\n", PARTITION),
    "tab-delimited-keys.txt": ("0\t1 2 3 4\n1\t4 5 6\n2\t7 8\n", COVER),
    "node-keys.txt": ("0: 7\n1: 7\n2: 7\n3: 8\n4: 8\n", PARTITION),
    "unknown-column-names.csv": ("who,team\n" + format_membership_rows("{node},{community}"), COVER),
    "tab-delimited-names.txt": ("Ann Lee\tBo\nBo\tCy Wu\tDi\n", NAME_COVER),
    "nodes.json": ('{"0": [7], "1": [7], "2": [7], "3": [8], "4": [8]}', PARTITION),
    "tags.csv": ("id,cluster\n#a,1\n#b,1\n@c,1\n#d,2\n", [["#a", "#b", "@c"], ["#d"]]),
    "uppercase-first-row.tsv": (
        "G0\tC9\n" + format_membership_rows("g{node}\tc{community}"),
        [["G0"], *([f"g{node}" for node in members] for members in COVER)],
    ),
    "padded-title.csv": ("Gene modules,\ngene,module\n" + format_membership_rows("{node},{community}"), COVER),
    "two-headers.csv": ("Details,Values\ngene,module\n" + format_membership_rows("{node},{community}"), COVER),
    "excel.csv": ("sep=;\nnode;cluster\n" + format_membership_rows("{node};{community}") + ";\n", COVER),
    "to-string.txt": ("   node  cluster\n0  0  5\n1  1  5\n2  2  5\n3  3  6\n4  4  6\n", PARTITION),
    "zip-longest.txt": ("1 2 3 4\n4 5 6 None\n7 8 None None\n", COVER),
    "keys-with-sizes.txt": (
        "Cluster 0 (4 nodes): 1, 2, 3, 4\nCluster 1 (3 nodes): 4, 5, 6\nCluster 2 (2 nodes): 7, 8\n",
        COVER,
    ),
    "r-lists.csv": ('cluster,members\n1,"c(""YAL1"", ""YAL2"", ""YAL3"")"\n2,"c(""YAL3"", ""YB4"")"\n', YEAST_COVER),
    "numpy-lists.csv": (
        "cluster,members\n1,\"[np.int64(1), np.int64(20)]\"\n2,\"[np.str_('a b'), np.str_('c')]\"\n3,set()\n",
        [[1, 20], ["a b", "c"]],
    ),
    "fenced.md": ("```csv\nnode,community\n" + format_membership_rows("{node},{community}") + "```\n", COVER),
    "empty.txt": ("# nothing found\n", []),
}


def group_rows_by_label(get_label, get_node_id=lambda i: i):
    """Return the partition of format_table's rows in which row i is node get_node_id(i) with label get_label(i)."""
    members_by_label = {}
    for i in range(TABLE_ROW_COUNT):
        members_by_label.setdefault(get_label(i), []).append(get_node_id(i))
    return list(members_by_label.values())


def format_cell_id(row_index):
    """Return the ID of a biological cell, as in a single-cell data set."""
    return f"c{row_index}"


ROW_PARTITION = group_rows_by_label(lambda i: i % 3)
CELL_PARTITION = group_rows_by_label(lambda i: i % 3, format_cell_id)
GENE_TRIPLES = [[f"G{i}", f"G{i + 100}", f"G{i + 200}"] for i in range(TABLE_ROW_COUNT)]

# Maps a description to (text, expected cover). read_cover may reject these layouts as ambiguous.
EXPORTED_TABLES = {
    "scanpy subclusters": (format_table(",leiden", lambda i: f'c{i},"{("0", "1,0", "1,1")[i % 3]}"'), CELL_PARTITION),
    "interval labels": (format_table("cell,cluster", lambda i: f'c{i},"({i % 3}, {i % 3 + 1}]"'), CELL_PARTITION),
    "all noise": (
        format_table(",label,batch", lambda i: f"c{i},-1,{i % 2}"),
        group_rows_by_label(lambda i: 0, format_cell_id),
    ),
    "all singletons": (
        format_table("id,label,batch", lambda i: f"c{i},{i},{i % 2}"),
        group_rows_by_label(lambda i: i, format_cell_id),
    ),
    "enriched GO terms": (
        format_table("ID,geneID,Count", lambda i: f"GO:{i},{'/'.join(GENE_TRIPLES[i])},{i % 4}"),
        GENE_TRIPLES,
    ),
    "unknown member column name": (
        format_table("module\tgene_list", lambda i: f"{i}\t{';'.join(GENE_TRIPLES[i])}"),
        GENE_TRIPLES,
    ),
    "slash-delimited members": (
        format_table("cluster\tgenes", lambda i: f"{i}\t{'/'.join(GENE_TRIPLES[i])}"),
        GENE_TRIPLES,
    ),
    "orthogroups": (
        format_table("Orthogroup\tcat\tdog", lambda i: f"OG{i}\tG{i}, G{i + 100}\tG{i + 100}, G{i + 200}"),
        GENE_TRIPLES,
    ),
    "sample ID column": (format_table(",id,leiden", lambda i: f"c{i},S{i % 4},{i % 3}"), CELL_PARTITION),
    "feature columns": (
        format_table("age,income,cluster", lambda i: f"{20 + i % 9},{3000 + 7 * i},{i % 3}"),
        ROW_PARTITION,
    ),
    "CYC2008": (format_table("ORF\tName\tComplex", lambda i: f"c{i}\tn{i}\tset {i % 3}"), CELL_PARTITION),
    "two label columns": (format_table("y_true,cluster", lambda i: f"{i % 4},{i % 3}"), ROW_PARTITION),
    "pandas default header": (
        format_table("0,1", lambda i: f"{100 + i},{i % 3}"),
        group_rows_by_label(lambda i: i % 3, lambda i: 100 + i),
    ),
    "labels with spaces": (format_table("cell_type", lambda i: ("B cells", "NK", "T cells")[i % 3]), ROW_PARTITION),
    "index and two columns": (
        format_table("", lambda i: f"{i},{i + 100},{'TBN'[i % 3]}"),
        group_rows_by_label(lambda i: i % 3, lambda i: i + 100),
    ),
    "DREAM": (format_table("", lambda i: f"{i + 1}\t1.0\t" + "\t".join(GENE_TRIPLES[i])), GENE_TRIPLES),
}
