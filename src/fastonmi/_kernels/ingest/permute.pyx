"""Permutes the node indices of a cover at random, for the permutation test of a score."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from ..core.bitmap cimport get_word_count, has_bit, set_bits
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport Arena, check_limit
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context


cdef inline double draw_uniform_double(uint64_t* state) noexcept nogil:
    """Return a uniform value in [0, 1] from SplitMix64 (Steele, Lea and Flood, 2014), which is platform-independent."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t random_bits = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    random_bits = (random_bits ^ random_bits >> 27) * 0x94D049BB133111EBULL
    return <int64_t>((random_bits ^ random_bits >> 31) >> 1) * (1 / 9223372036854775808.0)


def permute_nodes(
    IncidenceMatrix x,
    IncidenceMatrix y,
    const int32_t[::1] nodes_x,
    const int32_t[::1] nodes_y,
    int64_t n,
    uint64_t seed,
):
    """Return y after a uniform random permutation of a universe of n nodes, by a partial Fisher-Yates shuffle.

    nodes_x and nodes_y are the covered nodes of x and y, in sampling order. The nodes outside x are interchangeable,
    so a node that is mapped outside x gets the next index that x does not cover. Memory use is thus independent of n.
    """
    cdef Py_ssize_t candidate_count = x.covered_node_count, node_count_y = y.covered_node_count
    cdef Py_ssize_t node_index_bound = max(x.node_index_bound, candidate_count + min(node_count_y, n - candidate_count))
    check_limit(node_index_bound, "nodes")
    cdef Arena scratch = Arena()
    # candidates holds the nodes of x that have not been sampled. Its allocation includes the next two arrays.
    cdef int32_t* candidates = <int32_t*>scratch.allocate(
        (candidate_count + node_count_y + y.node_index_bound + 1) * sizeof(int32_t)
    )
    cdef int32_t* permuted_nodes = candidates + candidate_count + 1
    cdef int32_t* node_map = permuted_nodes + node_count_y
    cdef Py_ssize_t k, next_uncovered_node = 0
    cdef int64_t sample_index
    cdef ThreadContext context = create_serial_context()
    cdef IncidenceMatrix result = IncidenceMatrix.__new__(IncidenceMatrix)
    result.covered_bitmap = <uint64_t*>result.allocate_zeros(get_word_count(node_index_bound) * sizeof(uint64_t))
    result.listed_bitmap = result.covered_bitmap
    with nogil:
        if candidate_count:
            memcpy(candidates, &nodes_x[0], candidate_count * sizeof(int32_t))
        for k in range(node_count_y):
            sample_index = min(<int64_t>(draw_uniform_double(&seed) * (n - k)), n - k - 1)
            if sample_index < candidate_count:
                candidate_count -= 1
                node_map[nodes_y[k]] = candidates[sample_index]
                permuted_nodes[k], candidates[sample_index] = candidates[sample_index], candidates[candidate_count]
            else:
                while next_uncovered_node < x.node_index_bound and has_bit(x.covered_bitmap, next_uncovered_node):
                    next_uncovered_node += 1
                node_map[nodes_y[k]] = next_uncovered_node
                permuted_nodes[k] = next_uncovered_node
                next_uncovered_node += 1
            check_interrupt(&context, 1)
        set_bits(result.covered_bitmap, permuted_nodes, node_count_y)
    result.set_members(y.get_members(1).map_indices(node_map, node_index_bound))
    result.covered_node_count = result.node_count = node_count_y
    return result
