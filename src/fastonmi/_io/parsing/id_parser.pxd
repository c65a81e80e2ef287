cimport cython
from libc.stdint cimport int32_t, int64_t

from ..._kernels.core.memory cimport Buffer
from ..._kernels.ingest.string_table cimport STRING_BATCH_SIZE, Span, StringTable


@cython.final
cdef class IdCollector:
    cdef Buffer keys  # One int64_t key per collected ID; see STRING_KEY_OFFSET.
    cdef Py_ssize_t key_count, string_count, pending_count
    cdef StringTable string_table
    cdef Span[STRING_BATCH_SIZE] pending_strings  # Strings that are not interned yet.
    cdef Py_ssize_t[STRING_BATCH_SIZE] pending_key_indices  # The index in keys of each pending string.
    cdef list unescaped_strings  # Keeps alive the pending strings that do not point into the file's bytes.
    cdef tuple missing_tokens
    cdef bint keep_empty, has_item_delimiters, has_long_integers
    cdef readonly bint has_r_numeric_vector  # Whether a list-valued field was like `c(1, 3)` or `integer(0)`.
    cdef char[256] is_item_delimiter
    cdef char[256] missing_length_masks  # Indexed by first byte. Bit length % 7 is set for each missing token.
    cdef int add_key(self, int64_t key) except -1
    cdef int add_field(self, const char* begin, const char* end, bint is_quoted) except -1
    cdef int add_escaped_field(self, const char* begin, const char* end, char escape_character) except -1
    cdef int add_items(self, const char* begin, const char* end) except -1
    cdef int add_id(self, Span token, bint is_quoted) except -1
    cdef int intern_pending_strings(self) except -1


cdef inline bint is_digit(char character) noexcept:
    return c"0" <= character <= c"9"
