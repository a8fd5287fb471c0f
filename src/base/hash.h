/*
 * A fixed 64-bit hash: FNV-1a, finished by SplitMix64's mixer.
 * Sample and shuffle orders and stored recipes depend on it, so it must never change.
 */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* Value `index` of SplitMix64's sequence from `seed`. */
static inline uint64_t hash_next(uint64_t seed, uint64_t index)
{
    return hash_mix(seed + (index + 1) * 0x9e3779b97f4a7c15);
}

/* Pass an earlier hash as `seed` to hash several pieces. */
static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = 0xcbf29ce484222325 ^ hash_mix(seed);

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash_mix(hash);
}

static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, strlen(text));
}

/* An item's key: it gives the item its place in a shuffle, and decides all that is drawn for it. */
static inline uint64_t hash_item_key(uint64_t seed, uint64_t epoch, const char *name)
{
    return hash_text(epoch ? hash_next(hash_mix(seed), epoch) : seed, name);
}

#endif
