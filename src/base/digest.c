#include "base/digest.h"

#include "base/bytes.h"

static inline uint64_t rotate(uint64_t value, int bits)
{
    return value << bits | value >> (64 - bits);
}

static inline void mix(struct digester *state)
{
    state->v0 += state->v1;
    state->v2 += state->v3;
    state->v1 = rotate(state->v1, 13) ^ state->v0;
    state->v3 = rotate(state->v3, 16) ^ state->v2;
    state->v0 = rotate(state->v0, 32) + state->v3;
    state->v2 += state->v1;
    state->v1 = rotate(state->v1, 17) ^ state->v2;
    state->v3 = rotate(state->v3, 21) ^ state->v0;
    state->v2 = rotate(state->v2, 32);
}

static inline void absorb(struct digester *state, uint64_t word)
{
    state->v3 ^= word;
    mix(state);
    mix(state);
    state->v0 ^= word;
}

static uint64_t squeeze(struct digester *state)
{
    for (int round = 0; round < 4; round++)
        mix(state);
    return state->v0 ^ state->v1 ^ state->v2 ^ state->v3;
}

struct digester digest_start(struct digest_key key)
{
    return (struct digester){ .v0 = key.words[0] ^ 0x736f6d6570736575,
                              .v1 = key.words[1] ^ 0x646f72616e646f6d ^ 0xee,
                              .v2 = key.words[0] ^ 0x6c7967656e657261,
                              .v3 = key.words[1] ^ 0x7465646279746573 };
}

size_t digest_add(struct digester *digester, const uint8_t *bytes, size_t size)
{
    struct digester state = *digester; /* a copy, which `bytes` cannot alias, stays in registers */
    size_t whole = size - size % DIGEST_WORD;

    for (size_t done = 0; done < whole; done += DIGEST_WORD)
        absorb(&state, load_le64(bytes + done));
    state.size += whole;
    *digester = state;
    return whole;
}

struct digest digest_finish(struct digester digester, const uint8_t *bytes, size_t size)
{
    uint64_t last = (digester.size + size) << 56;
    size_t whole = digest_add(&digester, bytes, size);
    struct digest digest;

    for (size_t i = whole; i < size; i++)
        last |= (uint64_t)bytes[i] << 8 * (i - whole);
    absorb(&digester, last);
    digester.v2 ^= 0xee;
    digest.words[0] = squeeze(&digester);
    digester.v1 ^= 0xdd;
    digest.words[1] = squeeze(&digester);
    return digest;
}
