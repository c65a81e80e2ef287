"""Builds a pair counting problem. Nodes with equal communities form one class, whose pairs are counted in bulk."""

from libc.string cimport memcmp
from libcpp.algorithm cimport fill, reverse, sort

from ..core.bitmap cimport prefetch
from ..core.csr cimport allocate_csr, stack_rows
from ..core.hash_table cimport HashTable, get_slot_bit_count, hash_index, intern_key
from ..core.memory cimport Arena
from ..core.parallel cimport check_interrupt, create_serial_context
from ..core.size_sort cimport argsort_rows_by_size
from ..core.transpose cimport transpose_by_counting_sort, transpose_csr
from .histogram cimport CommonFactors, add_pairs, move_pairs


cdef Csr build_joint_inverted_index(IncidenceMatrix x, IncidenceMatrix y, char** sides, int workers):
    """Return the communities of each node in both covers, with the communities indexed by descending size.

    Set sides[0] to an array with the side of each community. The result owns that array.
    """
    cdef Arena scratch = Arena()
    cdef Csr members = stack_rows(x.get_members(workers), y.get_members(workers))
    cdef int32_t* size_order = <int32_t*>scratch.allocate(members.row_count * sizeof(int32_t))
    cdef Py_ssize_t k
    argsort_rows_by_size(members, size_order, workers)
    reverse(size_order, size_order + members.row_count)
    members = members.select_rows(size_order, members.row_count)
    cdef Csr inverted_index = transpose_csr(members, workers)
    sides[0] = <char*>inverted_index.allocate(inverted_index.column_count)
    for k in range(inverted_index.column_count):
        sides[0][k] = size_order[k] >= x.community_count
    return inverted_index


cdef int build_root_problem(Problem* problem, IncidenceMatrix x, IncidenceMatrix y, int workers) except -1:
    """Build the problem of all nodes and all communities, without counting any pairs."""
    cdef char* sides
    cdef Csr inverted_index = build_joint_inverted_index(x, y, &sides, workers)
    cdef Csr node_range = allocate_csr(inverted_index.row_count, 0, 0)
    cdef BuildScratch scratch
    cdef ThreadContext context = create_serial_context()
    cdef RowSelection rows = select_all_nodes(inverted_index, sides, node_range.indptr)
    node_range.fill_unit_indptr()
    rows.keeps_all_communities = True
    problem.factors = CommonFactors([0, 0], [0, 0])
    with nogil:
        build_problem(problem, rows, &scratch, NULL, &context)
    return 0


cdef int build_problem(
    Problem* problem, RowSelection rows, BuildScratch* scratch, PairHistogram* histogram, ThreadContext* context
) except -1 nogil:
    """Build problem from rows. The caller must have set problem.factors.

    Each pair of nodes from different rows is added to histogram with the shared counts (0, 0). The pairs within a
    new class are then moved to their actual shared counts. If histogram is NULL, no pair is counted.
    """
    cdef Py_ssize_t nnz = reindex_communities(problem, rows, scratch, histogram, context)
    cdef int32_t community_index
    problem.class_count = problem.max_degrees[0] = problem.max_degrees[1] = 0
    if rows.row_classes != NULL:
        fill(rows.row_classes, rows.row_classes + rows.row_count, <int32_t>NO_CLASS)
    if problem.community_count:
        merge_equal_rows(problem, rows, nnz, scratch, histogram, context)
    for community_index in scratch.parent_communities:
        scratch.community_map[community_index] = 0
    if problem.class_count > 1 or (problem.class_count and rows.keeps_all_communities):
        build_member_lists(problem, context)
    return 0


cdef Py_ssize_t reindex_communities(
    Problem* problem, RowSelection rows, BuildScratch* scratch, PairHistogram* histogram, ThreadContext* context
) except -1 nogil:
    """Set scratch.community_map to the new index plus one of each community, or to 0 if the community is dropped.

    A community with one row is dropped, and a community with all rows is factored out. Return the total number of
    rows in the remaining communities.
    """
    if <Py_ssize_t>scratch.community_map.size() < rows.community_bound:
        scratch.community_map.resize(rows.community_bound)
    # The array stores the number of rows in each community until the last loop overwrites it with the new indices.
    cdef int32_t* row_counts = scratch.community_map.data()
    cdef Py_ssize_t k, offset, nnz = 0
    cdef int32_t row_index, community_index
    cdef uint64_t weight, node_count = 0, pair_count = 0
    scratch.parent_communities.clear()
    for k in range(rows.row_count):
        prefetch(rows.indptr + rows.row_indices[min(k + 16, rows.row_count - 1)])
        prefetch(rows.communities + rows.indptr[rows.row_indices[min(k + 8, rows.row_count - 1)]])
        row_index = rows.row_indices[k]
        weight = rows.weights[row_index] if rows.weights else 1
        pair_count += node_count * weight
        node_count += weight
        for offset in range(rows.indptr[row_index], rows.indptr[row_index + 1]):
            community_index = rows.communities[offset]
            if community_index >= rows.community_bound:
                break
            if row_counts[community_index] == 0:
                scratch.parent_communities.push_back(community_index)
            row_counts[community_index] += 1
        check_interrupt(context, 1 + get_row_size(rows.indptr, row_index))

    cdef Py_ssize_t community_count = 0
    for community_index in scratch.parent_communities:
        if 1 < row_counts[community_index] < rows.row_count or rows.keeps_all_communities:
            scratch.parent_communities[community_count] = community_index
            nnz += row_counts[community_index]
            community_count += 1
        else:
            problem.factors.factored_counts[<int>rows.sides[community_index]] += (
                row_counts[community_index] == rows.row_count
            )
            row_counts[community_index] = 0
    scratch.parent_communities.resize(community_count)
    sort(scratch.parent_communities.begin(), scratch.parent_communities.end())
    problem.community_count = community_count
    problem.sides.resize(community_count)
    for k in range(community_count):
        community_index = scratch.parent_communities[k]
        scratch.community_map[community_index] = k + 1
        problem.sides[k] = rows.sides[community_index]
    if histogram != NULL:
        add_pairs(histogram, &problem.factors, 0, 0, pair_count)
    return nnz


cdef int merge_equal_rows(
    Problem* problem,
    RowSelection rows,
    Py_ssize_t nnz,
    BuildScratch* scratch,
    PairHistogram* histogram,
    ThreadContext* context,
) except -1 nogil:
    """Create the classes of problem by merging the rows that are equal after applying scratch.community_map."""
    cdef Py_ssize_t max_hash_count = min(rows.row_count, nnz, <Py_ssize_t>1 << min(problem.community_count, 31))
    cdef HashTable table = HashTable(NULL, NULL, get_slot_bit_count(max_hash_count), 0)
    scratch.slots.assign(<size_t>1 << table.slot_bit_count, 0)
    scratch.row_hashes.resize(max_hash_count + 1)
    scratch.hash_classes.resize(max_hash_count + 1)
    problem.indptr.resize(rows.row_count + 1)
    problem.weights.resize(rows.row_count)
    problem.communities.resize(nnz + 1)
    table.slots, table.keys = scratch.slots.data(), scratch.row_hashes.data()

    cdef const int32_t* community_map = scratch.community_map.data()
    cdef const char* sides = problem.sides.data()
    cdef int32_t* indptr = problem.indptr.data()
    cdef int32_t* new_row
    cdef Py_ssize_t k, row_index, offset, degree, degree_y, hash_count, key_index, class_index
    cdef uint64_t row_hash, weight
    indptr[0] = 0
    for k in range(rows.row_count):
        row_index = rows.row_indices[k]
        new_row = problem.communities.data() + indptr[problem.class_count]
        degree, degree_y, row_hash = 0, 0, 0
        for offset in range(rows.indptr[row_index], rows.indptr[row_index + 1]):
            if rows.communities[offset] >= rows.community_bound:
                break
            new_row[degree] = community_map[rows.communities[offset]] - 1
            degree += new_row[degree] >= 0
        if degree == 0:
            continue
        for offset in range(degree):
            row_hash += hash_index(new_row[offset])
            degree_y += sides[new_row[offset]]
        check_interrupt(context, degree)
        weight = rows.weights[row_index] if rows.weights else 1
        hash_count = table.key_count
        key_index = intern_key(&table, row_hash)
        if key_index < hash_count:
            class_index = scratch.hash_classes[key_index]
            if (
                get_row_size(indptr, class_index) == degree
                and memcmp(problem.communities.data() + indptr[class_index], new_row, degree * sizeof(int32_t)) == 0
            ):
                if histogram != NULL:
                    move_pairs(
                        histogram, &problem.factors, degree - degree_y, degree_y, weight * problem.weights[class_index]
                    )
                problem.weights[class_index] += weight
                if rows.row_classes != NULL:
                    rows.row_classes[k] = class_index
                continue
        scratch.hash_classes[key_index] = problem.class_count
        if rows.row_classes != NULL:
            rows.row_classes[k] = problem.class_count
        problem.weights[problem.class_count] = weight
        indptr[problem.class_count + 1] = indptr[problem.class_count] + degree
        problem.class_count += 1
        problem.max_degrees[0] = max(problem.max_degrees[0], degree - degree_y)
        problem.max_degrees[1] = max(problem.max_degrees[1], degree_y)
    return 0


cdef int build_member_lists(Problem* problem, ThreadContext* context) except -1 nogil:
    problem.member_indptr.resize(problem.community_count + 2)
    problem.members.resize(problem.indptr[problem.class_count])
    return transpose_by_counting_sort(
        problem.indptr.data(), problem.communities.data(), problem.class_count, problem.community_count,
        problem.member_indptr.data(), problem.members.data(), NULL, context,
    )
