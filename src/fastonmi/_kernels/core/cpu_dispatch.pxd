from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t


cdef extern from "intrinsics.h" nogil:
    ctypedef struct InstructionSet:
        const char* name
        double word_cost, mask_cost
        void (*count_tile_overlaps)(const uint64_t*, const uint64_t*, ptrdiff_t, uint64_t*) noexcept nogil
        void (*add_masked_popcounts)(const uint32_t*, ptrdiff_t, uint32_t, int, uint32_t*) noexcept nogil
        uint64_t (*filter_signatures)(const uint64_t*, ptrdiff_t, uint64_t, uint64_t, const int8_t*) noexcept nogil


cdef const InstructionSet* get_instruction_set() noexcept nogil
