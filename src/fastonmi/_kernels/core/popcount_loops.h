/* Implementations of the InstructionSet functions, and runtime CPU detection. Only cpu_dispatch.pyx includes this. */
#ifndef FASTONMI_POPCOUNT_LOOPS_H
#define FASTONMI_POPCOUNT_LOOPS_H

#include "intrinsics.h"

/* Define the scalar loops of one instruction set. The compiler vectorizes them if the target attributes allow it. */
#define DEFINE_LOOPS(suffix, attributes, count_bits)                                                                   \
    attributes static inline void count_tile_overlaps_##suffix(                                                        \
        const uint64_t *row_bitsets, const uint64_t *column_bitset, ptrdiff_t word_count, uint64_t *overlaps) {        \
        uint64_t overlap0 = 0, overlap1 = 0, overlap2 = 0, overlap3 = 0;                                               \
        for (ptrdiff_t k = 0; k < word_count; k++) {                                                                   \
            overlap0 += count_bits(column_bitset[k] & row_bitsets[k]);                                                 \
            overlap1 += count_bits(column_bitset[k] & row_bitsets[k + word_count]);                                    \
            overlap2 += count_bits(column_bitset[k] & row_bitsets[k + 2 * word_count]);                                \
            overlap3 += count_bits(column_bitset[k] & row_bitsets[k + 3 * word_count]);                                \
        }                                                                                                              \
        overlaps[0] = overlap0, overlaps[1] = overlap1, overlaps[2] = overlap2, overlaps[3] = overlap3;                \
    }                                                                                                                  \
    attributes static inline void add_masked_popcounts_##suffix(                                                       \
        const uint32_t *masks, ptrdiff_t mask_count, uint32_t query_mask, int shift, uint32_t *sums) {                 \
        for (ptrdiff_t k = 0; k < mask_count; k++)                                                                     \
            sums[k] += (uint32_t)count_bits##32(masks[k] & query_mask) << shift;                                       \
    }                                                                                                                  \
    attributes static inline uint64_t filter_signatures_##suffix(                                                      \
        const uint64_t *signatures, ptrdiff_t signature_count, uint64_t signature_bound, uint64_t query_signature,     \
        const int8_t *max_distances) {                                                                                 \
        uint64_t match_mask = 0;                                                                                       \
        for (ptrdiff_t k = 0; k < signature_count && signatures[k] < signature_bound; k++) {                           \
            int distance = count_bits((signatures[k] ^ query_signature) << 8);                                         \
            match_mask |= (uint64_t)(distance <= max_distances[signatures[k] >> 56]) << k;                             \
        }                                                                                                              \
        return match_mask;                                                                                             \
    }
#define LIST_LOOPS(suffix) count_tile_overlaps_##suffix, add_masked_popcounts_##suffix, filter_signatures_##suffix

DEFINE_LOOPS(portable, , count_bits_portable)

#if defined(IS_ARM) || (defined(_M_X64) && !defined(__GNUC__))
DEFINE_LOOPS(popcnt, , count_bits_native)
#elif defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

DEFINE_LOOPS(popcnt, __attribute__((target("popcnt"))), count_bits_native)
DEFINE_LOOPS(avx512, __attribute__((target("popcnt,avx512f,avx512vpopcntdq"))), count_bits_native)

/* AVX2 has no popcount instruction, so the AVX2 loops index this lookup table by nibble with a byte shuffle. */
#define NIBBLE_POPCOUNTS _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4))

__attribute__((target("avx2,popcnt"))) static inline void count_tile_overlaps_avx2(
    const uint64_t *row_bitsets, const uint64_t *column_bitset, ptrdiff_t word_count, uint64_t *overlaps) {
    const __m256i zeros = _mm256_setzero_si256(), nibble_mask = _mm256_set1_epi8(15);
    const __m256i lookup_table = NIBBLE_POPCOUNTS;
    __m256i sums[4] = {zeros, zeros, zeros, zeros};
    ptrdiff_t vectorized_word_count = word_count & ~(ptrdiff_t)3;
    for (ptrdiff_t k = 0; k < vectorized_word_count; k += 4) {
        __m256i column_words = _mm256_loadu_si256((const __m256i *)(column_bitset + k));
        __m256i low_nibbles = column_words & nibble_mask;
        __m256i high_nibbles = _mm256_srli_epi64(column_words, 4) & nibble_mask;
        for (int row = 0; row < 4; row++) {
            __m256i row_words = _mm256_loadu_si256((const __m256i *)(row_bitsets + row * word_count + k));
            __m256i low_popcounts = _mm256_shuffle_epi8(lookup_table, row_words & low_nibbles);
            __m256i high_popcounts = _mm256_shuffle_epi8(lookup_table, _mm256_srli_epi64(row_words, 4) & high_nibbles);
            sums[row] += _mm256_sad_epu8(_mm256_add_epi8(low_popcounts, high_popcounts), zeros);
        }
    }
    for (int row = 0; row < 4; row++) {
        overlaps[row] = sums[row][0] + sums[row][1] + sums[row][2] + sums[row][3];
        for (ptrdiff_t k = vectorized_word_count; k < word_count; k++)
            overlaps[row] += count_bits_native(column_bitset[k] & row_bitsets[row * word_count + k]);
    }
}

__attribute__((target("avx2,popcnt"))) static inline void add_masked_popcounts_avx2(
    const uint32_t *masks, ptrdiff_t mask_count, uint32_t query_mask, int shift, uint32_t *sums) {
    const __m256i low_nibbles = _mm256_set1_epi32(query_mask & 0x0f0f0f0f);
    const __m256i high_nibbles = _mm256_set1_epi32(query_mask >> 4 & 0x0f0f0f0f);
    const __m256i lookup_table = NIBBLE_POPCOUNTS, int8_ones = _mm256_set1_epi8(1), int16_ones = _mm256_set1_epi16(1);
    const __m256i shifts = _mm256_set1_epi32(shift);
    ptrdiff_t k = 0;
    for (; k + 8 <= mask_count; k += 8) {
        __m256i mask_vector = _mm256_loadu_si256((const __m256i *)(masks + k));
        __m256i low_popcounts = _mm256_shuffle_epi8(lookup_table, mask_vector & low_nibbles);
        __m256i high_popcounts = _mm256_shuffle_epi8(lookup_table, _mm256_srli_epi32(mask_vector, 4) & high_nibbles);
        __m256i byte_popcounts = _mm256_add_epi8(low_popcounts, high_popcounts);
        __m256i popcounts = _mm256_madd_epi16(_mm256_maddubs_epi16(byte_popcounts, int8_ones), int16_ones);
        __m256i *sum_vector = (__m256i *)(sums + k);
        _mm256_storeu_si256(sum_vector,
                            _mm256_add_epi32(_mm256_loadu_si256(sum_vector), _mm256_sllv_epi32(popcounts, shifts)));
    }
    add_masked_popcounts_popcnt(masks + k, mask_count - k, query_mask, shift, sums + k);
}
#define filter_signatures_avx2 filter_signatures_popcnt
#define HAS_X86_LOOPS
#endif

/* Write the supported instruction sets to instruction_sets, from slowest to fastest, and return their count. */
static inline int detect_instruction_sets(InstructionSet *instruction_sets) {
    int set_count = 0;
    instruction_sets[set_count++] = InstructionSet{"portable", 1.1, 1.3, LIST_LOOPS(portable)};
#if defined(IS_ARM)
    instruction_sets[set_count++] = InstructionSet{"neon", 0.25, 0.4, LIST_LOOPS(popcnt)};
#elif defined(_M_X64) && !defined(__GNUC__)
    int cpuid_registers[4];
    __cpuid(cpuid_registers, 1);
    if (cpuid_registers[2] >> 23 & 1) /* Bit 23 of ECX indicates POPCNT. */
        instruction_sets[set_count++] = InstructionSet{"popcnt", 0.2, 0.4, LIST_LOOPS(popcnt)};
#elif defined(HAS_X86_LOOPS)
    if (__builtin_cpu_supports("popcnt"))
        instruction_sets[set_count++] = InstructionSet{"popcnt", 0.2, 0.4, LIST_LOOPS(popcnt)};
    if (__builtin_cpu_supports("avx2"))
        instruction_sets[set_count++] = InstructionSet{"avx2", 0.12, 0.12, LIST_LOOPS(avx2)};
    if (__builtin_cpu_supports("avx512vpopcntdq"))
        instruction_sets[set_count++] = InstructionSet{"avx512", 0.03, 0.05, LIST_LOOPS(avx512)};
#endif
    return set_count;
}

#endif
