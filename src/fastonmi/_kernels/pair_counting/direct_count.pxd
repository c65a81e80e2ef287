from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from ..core.cpu_dispatch cimport get_instruction_set
from ..core.parallel cimport ThreadContext
from .histogram cimport PairHistogram
from .subproblem cimport Problem


cdef enum:
    PAIR_TABLE_BITS = 6
    PAIR_TABLE_WIDTH = 64  # 2**PAIR_TABLE_BITS
    CLASSES_PER_BLOCK = 1024  # The packed counts of one block stay in the cache while the masks are accumulated.


# The shared count in x is in the low bits, and the shared count in y is in the high bits.
ctypedef fused PackedCount:
    uint32_t
    uint64_t


cdef cppclass DirectCountScratch:
    # All vectors except nonzero_classes are all 0 between calls.
    vector[uint32_t] packed_counts_32  # Indexed by class.
    vector[uint64_t] packed_counts_64  # Replaces packed_counts_32 if a degree needs more than 16 bits.
    vector[int32_t] nonzero_classes  # The indices of the nonzero packed counts.
    vector[uint64_t] pair_table  # Pair counts indexed by both shared counts, if these are below PAIR_TABLE_WIDTH.


cdef double estimate_direct_cost(Problem* problem, bint may_build_masks) except -1 nogil
cdef double estimate_class_cost(Problem* problem, Py_ssize_t class_index) noexcept nogil
cdef bint should_accumulate_densely(Problem* problem, Py_ssize_t class_index) noexcept nogil
cdef int reserve_capacity(DirectCountScratch* scratch, size_t class_count, bint is_64_bit) except -1 nogil
cdef int count_direct_pairs(
    Problem* problem,
    Py_ssize_t start_class,
    Py_ssize_t end_class,
    DirectCountScratch* scratch,
    PairHistogram* histogram,
    ThreadContext* context,
) except -1 nogil


cdef inline Py_ssize_t accumulate_members(
    const int32_t* members,
    Py_ssize_t member_count,
    PackedCount increment,
    PackedCount* packed_counts,
    int32_t* nonzero_classes,
    Py_ssize_t nonzero_count,
) noexcept nogil:
    """Add increment to the packed count of each class in members.

    Append each class whose count was 0 to nonzero_classes, and return the updated nonzero_count.
    """
    cdef Py_ssize_t k
    cdef int32_t class_index
    for k in range(member_count):
        nonzero_classes[nonzero_count] = class_index = members[k]
        nonzero_count += packed_counts[class_index] == 0
        packed_counts[class_index] += increment
    return nonzero_count


cdef inline void accumulate_masks(
    Problem* problem, Py_ssize_t class_index, Py_ssize_t start, Py_ssize_t end, int shift_y, uint32_t* packed_counts
) noexcept nogil:
    """Add the masked communities that class_index shares with each class in [start, end) to packed_counts."""
    cdef const uint32_t* masks
    cdef Py_ssize_t word_index
    cdef int shift
    for word_index in range(problem.mask_word_count):
        masks = problem.masks.data() + word_index * problem.class_count
        if masks[class_index]:
            shift = shift_y * (word_index >= problem.mask_word_count_x)
            get_instruction_set().add_masked_popcounts(
                masks + start, end - start, masks[class_index], shift, packed_counts + start
            )
