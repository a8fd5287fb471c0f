/*
 * SipHash-2-4 with 128 bits. Under a key that is drawn at random, nobody can make two different
 * inputs with one digest, and chance does so for one pair in 2^128.
 */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { DIGEST_WORD = 8 };

struct digest_key {
    uint64_t words[2];
};

struct digest {
    uint64_t words[2];
};

struct digester {
    uint64_t v0, v1, v2, v3;
    uint64_t size;
};

struct digester digest_start(struct digest_key key);

/* Takes as many whole words as there are, and returns their size. */
size_t digest_add(struct digester *digester, const uint8_t *bytes, size_t size);

/* Takes the last bytes, however many. */
struct digest digest_finish(struct digester digester, const uint8_t *bytes, size_t size);

/* A hash under no key, which is the same in every run. Stored stamps depend on it. */
static inline uint64_t digest_hash(const void *data, size_t size)
{
    return digest_finish(digest_start((struct digest_key){ 0 }), data, size).words[0];
}

#endif
