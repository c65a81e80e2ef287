"""A linear-probing hash table that maps 64-bit keys to the indices 0, 1, 2, ... in insertion order."""

from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef struct HashTable:
    uint32_t* slots  # Each slot stores a key index plus one, or 0 if it is empty.
    int64_t* keys  # The keys in insertion order. The capacity must include one element for the sentinel of find_slot.
    int slot_bit_count  # The base-2 logarithm of the number of slots.
    uint32_t key_count


cdef inline int get_slot_bit_count(Py_ssize_t max_key_count) noexcept nogil:
    """Return the base-2 logarithm of a slot count that keeps the load factor at or below 0.5."""
    cdef int bit_count = 4
    while <int64_t>1 << bit_count < 2 * max_key_count:
        bit_count += 1
    return bit_count


cdef inline uint64_t mix_hash(uint64_t key) noexcept nogil:
    key *= 0x9E3779B97F4A7C15ULL
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline uint64_t hash_index(uint64_t index) noexcept nogil:
    """Return a hash of index. The sum of these hashes is an order-independent hash of a set of indices."""
    cdef uint64_t hash_value = mix_hash(index + 1)
    return hash_value ^ hash_value >> 29


cdef inline uint64_t get_home_slot(const HashTable* table, int64_t key) noexcept nogil:
    """Return the first slot of the probe sequence of key."""
    return mix_hash(key) >> 64 - table.slot_bit_count


cdef inline uint64_t find_slot(HashTable* table, int64_t key) noexcept nogil:
    """Return the slot that contains key, or the empty slot in which to insert it."""
    cdef uint64_t slot = get_home_slot(table, key)
    # An empty slot resolves to this sentinel, so that hits and misses take the same branches.
    table.keys[table.key_count] = key
    while table.keys[get_slot_index(table, slot)] != key:
        slot = slot + 1 & (<uint64_t>1 << table.slot_bit_count) - 1
    return slot


cdef inline uint32_t get_slot_index(const HashTable* table, uint64_t slot) noexcept nogil:
    """Return the key index that slot stores, or table.key_count (the next key index) if slot is empty."""
    return min(<uint32_t>(table.slots[slot] - 1), table.key_count)


cdef inline uint32_t intern_key(HashTable* table, int64_t key) noexcept nogil:
    """Return the index of key, and insert key first if it is absent."""
    cdef uint64_t slot = find_slot(table, key)
    cdef uint32_t key_index = get_slot_index(table, slot)
    table.slots[slot] = key_index + 1
    table.key_count += key_index == table.key_count
    return key_index
