/* Finding the hashes that lie within a few bits of earlier ones, without comparing all pairs. */
#ifndef JOBS_CHECK_NEAR_SEARCH_H
#define JOBS_CHECK_NEAR_SEARCH_H

#include "base/status.h"

/* Past this, no index prunes much, and unrelated pictures begin to match. */
enum { MOST_NEAR_BITS = 16 };

#define NO_MATCH SIZE_MAX

/* Spelt out, because the builtin is a library call wherever the instruction is optional. */
static inline int hash_distance(uint64_t a, uint64_t b)
{
    uint64_t bits = a ^ b;

    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
    return (int)(bits * 0x0101010101010101 >> 56);
}

/*
 * Goes through the hashes in order, and keeps each one unless it is within `bits` of one that is
 * already kept. Then matches[i] is that one's index; for a kept hash it is NO_MATCH. The first
 * `references` are kept whatever they are.
 */
enum imgpre_status near_search(const uint64_t *hashes, size_t count, size_t references, int bits,
                               size_t *matches, struct imgpre_error *error);

/*
 * Parts the hashes into groups, so that no two from different groups are within `bits`, and gives
 * each the index of its group's first.
 */
enum imgpre_status near_groups(const uint64_t *hashes, size_t count, int bits, size_t *firsts,
                               struct imgpre_error *error);

#endif
