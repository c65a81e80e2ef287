"""Runtime selection of the popcount loops for the fastest instruction set that the CPU supports."""

from .tuning cimport tuning


cdef extern from "popcount_loops.h" nogil:
    int detect_instruction_sets(InstructionSet* instruction_sets)


cdef InstructionSet[4] supported_sets
cdef int supported_set_count = detect_instruction_sets(supported_sets)

INSTRUCTION_SETS = tuple([supported_sets[k].name.decode() for k in range(supported_set_count)])


cdef const InstructionSet* get_instruction_set() noexcept nogil:
    """Return the instruction set at index tuning.instructions, or the fastest one if that index is out of range."""
    if 0 <= tuning.instructions < supported_set_count:
        return &supported_sets[tuning.instructions]
    return &supported_sets[supported_set_count - 1]
