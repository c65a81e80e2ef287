/* Portable wrappers for the CPU intrinsics that Cython does not expose: prefetch, bit counting and SSE2 comparison.
   Most modules include this header, so it must not include <immintrin.h>, which takes 0.6 s to parse. */
#ifndef FASTONMI_INTRINSICS_H
#define FASTONMI_INTRINSICS_H

#include <stddef.h>
#include <stdint.h>

static inline int count_bits_portable(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + ((word >> 2) & 0x3333333333333333u);
    return (int)((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u) >> 56);
}

#define count_bits_portable32 count_bits_portable

/* count_bits_native compiles to the hardware instruction, which early x86-64 CPUs do not support. */
#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#define count_trailing_zeros(word) __builtin_ctzll(word)
#define count_bits_native(word) __builtin_popcountll(word)
#define count_bits_native32(word) __builtin_popcount(word)
#elif defined(_M_X64) || defined(_M_ARM64)
#include <intrin.h>
#define count_bits_native32 count_bits_native
static inline int count_trailing_zeros(uint64_t word) {
    unsigned long bit_index;
    _BitScanForward64(&bit_index, word);
    return (int)bit_index;
}
#ifdef _M_X64
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define count_bits_native(word) ((int)__popcnt64(word))
#else
#define prefetch(address) __prefetch(address)
#define count_bits_native(word) ((int)_CountOneBits64(word))
#endif
#else
#define prefetch(address) ((void)0)
#define count_trailing_zeros(word) count_bits_portable(((word) & (0 - (word))) - 1)
#endif

/* popcount is safe on every CPU of the target architecture. */
#if defined(__aarch64__) || defined(_M_ARM64)
#define IS_ARM
#define popcount(word) count_bits_native(word)
#else
#define popcount(word) count_bits_portable(word)
#endif

/* Set bit k of result_mask if values[k] >= *threshold, or if threshold is NULL and values[k] == 1, for k below 64.
   Return 0 if the caller must use its scalar fallback: if a value is NaN, if threshold is NULL and a value is neither
   0 nor 1, or if SSE2 is unavailable. */
#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
static inline int threshold_floats(const float *values, const double *threshold, uint64_t *result_mask) {
    const __m128 min_value = _mm_set1_ps(threshold ? (float)*threshold : 1);
    __m128 invalid_mask = _mm_setzero_ps();
    *result_mask = 0;
    for (int k = 0; k < 64; k += 16) {
        __m128i lane_masks[4];
        for (int j = 0; j < 4; j++) {
            __m128 value_vector = _mm_loadu_ps(values + k + 4 * j);
            __m128 comparison_mask = _mm_cmpge_ps(value_vector, min_value);
            __m128 expected_vector = threshold ? value_vector : _mm_and_ps(comparison_mask, min_value);
            invalid_mask = _mm_or_ps(invalid_mask, _mm_cmpneq_ps(value_vector, expected_vector));
            lane_masks[j] = _mm_castps_si128(comparison_mask);
        }
        __m128i byte_masks = _mm_packs_epi16(_mm_packs_epi32(lane_masks[0], lane_masks[1]),
                                             _mm_packs_epi32(lane_masks[2], lane_masks[3]));
        *result_mask |= (uint64_t)_mm_movemask_epi8(byte_masks) << k;
    }
    return !_mm_movemask_ps(invalid_mask);
}
#else
#define threshold_floats(values, threshold, result_mask) 0
#endif

/* The dispatch table of one instruction set. popcount_loops.h defines the functions. */
typedef struct {
    const char *name;
    double word_cost; /* Nanoseconds per word in count_tile_overlaps. */
    double mask_cost; /* Nanoseconds per mask in add_masked_popcounts. */
    /* Write to overlaps the popcounts of column_bitset AND each of the four consecutive bitsets in row_bitsets. */
    void (*count_tile_overlaps)(const uint64_t *row_bitsets, const uint64_t *column_bitset, ptrdiff_t word_count,
                                uint64_t *overlaps);
    /* Add popcount(masks[k] & query_mask) << shift to sums[k], for k below mask_count. */
    void (*add_masked_popcounts)(const uint32_t *masks, ptrdiff_t mask_count, uint32_t query_mask, int shift,
                                 uint32_t *sums);
    /* Return a mask whose bit k is set if the Hamming distance between the low 56 bits of signatures[k] and of
       query_signature is at most max_distances[signatures[k] >> 56]. signature_count must be at most 64. The scan stops
       at the first signature that is not below signature_bound. */
    uint64_t (*filter_signatures)(const uint64_t *signatures, ptrdiff_t signature_count, uint64_t signature_bound,
                                  uint64_t query_signature, const int8_t *max_distances);
} InstructionSet;

#endif
