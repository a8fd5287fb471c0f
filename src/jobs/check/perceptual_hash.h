/*
 * 64 bits that change little when a picture is encoded again, resized or brightened: the signs of
 * the lowest frequencies of its gray.
 */
#ifndef JOBS_CHECK_PERCEPTUAL_HASH_H
#define JOBS_CHECK_PERCEPTUAL_HASH_H

#include "engine/engine.h"
#include "engine/stages/orient.h"

struct perceptual_hash {
    uint64_t bits;
    /* False for a flat or nearly blank picture, whose bits would be those of every other one. */
    bool is_telling;
};

/* Runs the open image, and hashes it as if it had been given `orientation` first. */
enum imgpre_status perceptual_hash_measure(struct perceptual_hash *hash, struct plan *plan,
                                           enum orientation orientation);

#endif
