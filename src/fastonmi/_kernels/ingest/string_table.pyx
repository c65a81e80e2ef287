"""Interns string IDs from files, Arrow columns, lists and other covers, without creating Python objects."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcmp, memcpy
from libcpp.algorithm cimport upper_bound

from ..core.bitmap cimport prefetch
from ..core.hash_table cimport get_slot_bit_count, hash_index, mix_hash
from ..core.memory cimport check_limit

import numpy as np

cdef enum:
    MAX_INLINE_BYTES = 11  # A Slot stores this many bytes of a string, and one byte for its length.
    HASHED_KEY_TAG = 0xFF  # Replaces the length in key_tail if key_head is a hash.
    MIN_LARGE_TABLE_CAPACITY = 100_000


@cython.final
cdef class StringArray:
    """Unique strings in one UTF-8 buffer. It implements the ndarray methods that the Ids type requires."""

    def __cinit__(self, Py_ssize_t string_capacity=0, Py_ssize_t byte_capacity=0):
        self.utf8_bytes = Buffer(byte_capacity)
        self.offsets = Buffer((string_capacity + 1) * sizeof(int64_t))
        (<int64_t*>self.offsets.data)[0] = 0

    def __len__(self):
        return self.string_count

    def __getitem__(self, Py_ssize_t index):
        return decode_string(self, index)

    def take(self, indices):
        return [decode_string(self, index) for index in indices.tolist()]

    def tolist(self):
        return [decode_string(self, index) for index in range(self.string_count)]

    def find_strings_containing(self, char byte, Py_ssize_t max_count):
        """Return the indices of the first max_count strings that contain byte."""
        cdef const int64_t* offsets = <const int64_t*>self.offsets.data
        cdef const char* data = self.utf8_bytes.data
        cdef const char* match_address
        cdef Py_ssize_t next_index = 0
        cdef list indices = []
        while next_index < self.string_count and len(indices) < max_count:
            match_address = <const char*>memchr(
                data + offsets[next_index], byte, get_byte_count(self) - offsets[next_index]
            )
            if match_address == NULL:
                break
            next_index = upper_bound(offsets + next_index, offsets + self.string_count, match_address - data) - offsets
            indices.append(next_index - 1)
        return indices

    def find_noncanonical_strings(self):
        """Return the indices of the strings that may be aliases of another ID.

        These are the strings that are empty, are not ASCII, have leading or trailing whitespace, or may be a number
        with a leading zero, a plus sign or a decimal point.
        """
        cdef Py_ssize_t index, k
        cdef Span span
        cdef unsigned char byte_bits
        cdef bint has_point_or_plus
        cdef list indices = []
        for index in range(self.string_count):
            span = get_span(self, index)
            byte_bits, has_point_or_plus = 0, False
            for k in range(span.size):
                byte_bits |= span.begin[k]
                has_point_or_plus |= span.begin[k] == c"." or span.begin[k] == c"+"
            if not span.size or byte_bits > 127 or span.begin[0] <= c" " or span.begin[span.size - 1] <= c" ":
                indices.append(index)
            elif span.begin[0] == c"0" or (has_point_or_plus and span.begin[0] <= c"9"):
                indices.append(index)
        return indices

    def has_equal_strings(self, StringArray other not None):
        return (
            self.string_count == other.string_count
            and memcmp(self.offsets.data, other.offsets.data, (self.string_count + 1) * sizeof(int64_t)) == 0
            and memcmp(self.utf8_bytes.data, other.utf8_bytes.data, get_byte_count(self)) == 0
        )


cdef inline str decode_string(StringArray strings, Py_ssize_t index):
    if not 0 <= index < strings.string_count:
        raise IndexError(f"index must be in range({strings.string_count}); got {index}")
    cdef Span span = get_span(strings, index)
    return PyUnicode_DecodeUTF8(span.begin, span.size, NULL)


cdef inline Py_ssize_t get_byte_count(StringArray strings) noexcept:
    return (<const int64_t*>strings.offsets.data)[strings.string_count]


cdef inline uint64_t load_word(const char* address) noexcept:
    cdef uint64_t word
    memcpy(&word, address, 8)
    return word


cdef inline Slot compute_key(Span span) noexcept:
    """Return the key of span. Overlapping loads avoid a bytewise loop for strings of at least 4 bytes."""
    cdef uint64_t hash_state = span.size
    cdef uint32_t prefix, suffix = 0
    cdef Py_ssize_t k
    if span.size > MAX_INLINE_BYTES:
        for k in range(0, span.size - 8, 8):
            hash_state = hash_index(hash_state ^ load_word(span.begin + k))
        return Slot(hash_index(hash_state ^ load_word(span.begin + span.size - 8)), HASHED_KEY_TAG, 0)
    if span.size < 4:
        for k in range(span.size):
            suffix = suffix << 8 | <unsigned char>span.begin[k]
        return Slot(suffix, span.size, 0)
    memcpy(&prefix, span.begin, 4)
    memcpy(&suffix, span.begin + span.size - 4, 4)
    if span.size < 8:
        return Slot(<uint64_t>prefix << 32 | suffix, span.size, 0)
    return Slot(load_word(span.begin), suffix >> 8 << 8 | span.size, 0)


cdef inline uint64_t compute_home_slot(Slot key, int slot_bit_count) noexcept:
    return mix_hash(key.key_head ^ <uint64_t>key.key_tail * 0xD6E8FEB86659FD93ULL) >> (64 - slot_bit_count)


cdef inline uint64_t get_next_slot(uint64_t slot_index, int slot_bit_count) noexcept:
    return (slot_index + 1) & ((<uint64_t>1 << slot_bit_count) - 1)


cdef inline uint64_t probe_slots(const Slot* slots, int slot_bit_count, Slot key, uint64_t slot_index) noexcept:
    """Return the index of the first slot that is empty or contains key, by linear probing from slot_index."""
    while (slots[slot_index].index_plus_one != 0) & (
        (slots[slot_index].key_head != key.key_head) | (slots[slot_index].key_tail != key.key_tail)
    ):
        slot_index = get_next_slot(slot_index, slot_bit_count)
    return slot_index


@cython.final
cdef class StringTable:
    """A hash table that maps strings to the indices 0, 1, 2, ..., in order of first occurrence.

    A string of at most MAX_INLINE_BYTES is stored in its slot, so a lookup costs one cache miss. The slot of a longer
    string stores a hash, and a lookup also compares the bytes. expected_count and expected_byte_count are capacity
    hints that avoid reallocation.
    """

    def __cinit__(self, Py_ssize_t expected_count, Py_ssize_t expected_byte_count):
        self.strings = StringArray(expected_count, expected_byte_count)
        self.expected_count = expected_count

    cdef Py_ssize_t estimate_capacity(self, Py_ssize_t min_capacity) noexcept:
        """Return a capacity that balances the cost of rehashing a large table against that of zeroing unused slots."""
        if min_capacity < MIN_LARGE_TABLE_CAPACITY:
            return 4 * min_capacity
        cdef bint has_duplicates = self.lookup_count != self.strings.string_count
        return min_capacity if has_duplicates else self.expected_count

    cdef int reserve_capacity(self, Py_ssize_t batch_size) except -1:
        """Ensure that the table can store batch_size more strings.

        The table grows on demand, so that it stays in the cache if there are few unique strings.
        """
        cdef Py_ssize_t k, min_capacity = self.strings.string_count + batch_size
        cdef Py_ssize_t old_slot_count = <Py_ssize_t>1 << self.slot_bit_count if self.slots else 0
        if old_slot_count and 2 * min_capacity <= old_slot_count:
            return 0
        check_limit(min_capacity, "unique IDs")
        cdef Arena slot_arena = Arena()
        cdef Py_ssize_t capacity = max(min_capacity, min(self.estimate_capacity(min_capacity), self.expected_count))
        cdef int slot_bit_count = get_slot_bit_count(capacity)
        cdef Slot* slots = <Slot*>slot_arena.allocate_zeros(sizeof(Slot) << slot_bit_count)
        cdef uint64_t slot_index
        for k in range(old_slot_count):
            if self.slots[k].index_plus_one:
                slot_index = compute_home_slot(self.slots[k], slot_bit_count)
                while slots[slot_index].index_plus_one:
                    slot_index = get_next_slot(slot_index, slot_bit_count)
                slots[slot_index] = self.slots[k]
        self.slot_arena, self.slots, self.slot_bit_count = slot_arena, slots, slot_bit_count
        return 0

    cdef int intern_strings(self, const Span* spans, Py_ssize_t span_count, int32_t* indices) except -1:
        """Intern each of spans and write its index to indices. span_count must be at most STRING_BATCH_SIZE."""
        cdef Slot[STRING_BATCH_SIZE] keys
        cdef uint64_t[STRING_BATCH_SIZE] slot_indices
        cdef Py_ssize_t k, byte_count = 0
        self.reserve_capacity(span_count)
        for k in range(span_count):
            keys[k] = compute_key(spans[k])
            slot_indices[k] = compute_home_slot(keys[k], self.slot_bit_count)
            prefetch(self.slots + slot_indices[k])
            byte_count += spans[k].size
        self.strings.utf8_bytes.reserve_capacity(get_byte_count(self.strings) + byte_count)
        self.strings.offsets.reserve_capacity((self.strings.string_count + span_count + 1) * sizeof(int64_t))
        if byte_count > MAX_INLINE_BYTES * span_count:
            prefetch_stored_strings(self, keys, slot_indices, span_count)
        for k in range(span_count):
            indices[k] = intern_span(self, spans[k], keys[k], slot_indices[k])
        self.lookup_count += span_count
        return PyErr_CheckSignals()

    cdef int intern_buffer(
        self, const char* utf8_bytes, const int64_t* offsets, Py_ssize_t string_count, int32_t* indices
    ) except -1:
        """Intern each string utf8_bytes[offsets[k]:offsets[k + 1]] and write its index to indices[k]."""
        cdef Span[STRING_BATCH_SIZE] spans
        cdef Py_ssize_t k, batch_size, start = 0
        while start < string_count:
            batch_size = min(string_count - start, <Py_ssize_t>STRING_BATCH_SIZE)
            for k in range(batch_size):
                spans[k] = Span(utf8_bytes + offsets[start + k], offsets[start + k + 1] - offsets[start + k])
            self.intern_strings(spans, batch_size, indices + start)
            start += batch_size
        return 0


cdef void prefetch_stored_strings(
    StringTable table, const Slot* keys, uint64_t* slot_indices, Py_ssize_t key_count
) noexcept:
    """Advance slot_indices to the slots of keys, and prefetch the strings that intern_span will compare."""
    cdef const int64_t* offsets = <const int64_t*>table.strings.offsets.data
    cdef Py_ssize_t k, index_plus_one
    for k in range(key_count):
        slot_indices[k] = probe_slots(table.slots, table.slot_bit_count, keys[k], slot_indices[k])
        prefetch(offsets + table.slots[slot_indices[k]].index_plus_one)
    for k in range(key_count):
        index_plus_one = table.slots[slot_indices[k]].index_plus_one
        prefetch(table.strings.utf8_bytes.data + offsets[max(index_plus_one - 1, 0)])
        prefetch(table.strings.utf8_bytes.data + offsets[index_plus_one])


cdef inline int32_t intern_span(StringTable table, Span span, Slot key, uint64_t slot_index) noexcept:
    """Return the index of span in table, inserting span if it is absent. The caller must have reserved capacity."""
    cdef Span stored_span
    while True:
        slot_index = probe_slots(table.slots, table.slot_bit_count, key, slot_index)
        if not table.slots[slot_index].index_plus_one:
            break
        if key.key_tail != HASHED_KEY_TAG:
            return table.slots[slot_index].index_plus_one - 1
        stored_span = get_span(table.strings, table.slots[slot_index].index_plus_one - 1)
        if stored_span.size == span.size and memcmp(stored_span.begin, span.begin, span.size) == 0:
            return table.slots[slot_index].index_plus_one - 1
        slot_index = get_next_slot(slot_index, table.slot_bit_count)
    cdef int64_t* offsets = <int64_t*>table.strings.offsets.data + table.strings.string_count
    memcpy(table.strings.utf8_bytes.data + offsets[0], span.begin, span.size)
    offsets[1] = offsets[0] + span.size
    table.strings.string_count += 1
    table.slots[slot_index] = Slot(key.key_head, key.key_tail, table.strings.string_count)
    return table.strings.string_count - 1


def merge_string_arrays(list string_arrays not None):
    """Return the indices of the strings of each StringArray in the union of string_arrays, and that union."""
    cdef StringArray strings
    cdef StringTable table = StringTable(
        max(map(len, string_arrays)), max([get_byte_count(strings) for strings in string_arrays])
    )
    cdef int32_t[::1] index_view
    cdef list index_arrays = []
    table.reserve_capacity(table.expected_count)  # The union is at least as large as the largest input.
    for strings in string_arrays:
        index_view = indices = np.empty(strings.string_count + 1, np.int32)
        table.intern_buffer(
            strings.utf8_bytes.data, <const int64_t*>strings.offsets.data, strings.string_count, &index_view[0]
        )
        index_arrays.append(indices[:strings.string_count])
    return index_arrays, table.strings


def factorize_arrow_strings(const unsigned char[::1] utf8_bytes not None, const int64_t[::1] offsets not None):
    """Return the index of each string of an Arrow column among its unique strings, and those as a StringArray.

    Only the first and last offsets are checked, since the Arrow library has validated the buffers.
    """
    cdef Py_ssize_t string_count = offsets.shape[0] - 1, byte_count = utf8_bytes.shape[0]
    if string_count < 1 or not byte_count or not 0 <= offsets[0] <= offsets[string_count] <= byte_count:
        raise ValueError(
            f"offsets must delimit at least one string in a nonempty buffer; got offsets={np.asarray(offsets)} for"
            f" {byte_count} bytes"
        )
    cdef StringTable table = StringTable(string_count, offsets[string_count] - offsets[0])
    indices = np.empty(string_count, np.int32)
    cdef int32_t[::1] index_view = indices
    table.intern_buffer(<const char*>&utf8_bytes[0], &offsets[0], string_count, &index_view[0])
    return indices, table.strings
