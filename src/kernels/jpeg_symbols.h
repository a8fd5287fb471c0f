/*
 * JPEG's Huffman decoding, as a step with no branch but a rare one. Each step turns one symbol
 * into one token. It is a chain of loads that leaves the CPU idle, so several cursors take turns.
 */
#ifndef KERNELS_JPEG_SYMBOLS_H
#define KERNELS_JPEG_SYMBOLS_H

#include <stdbool.h>
#include <string.h>

#include "kernels/rows.h"

enum {
    JPEG_BLOCK = 64,
    JPEG_MOST_BLOCKS = 6, /* in an MCU */
    JPEG_TABLES = 8,      /* four for DC, then four for AC */
    JPEG_LONGEST_CODE = 16,
    JPEG_LOOKUP_BITS = 11,
    JPEG_STATES_PER_BLOCK = 2 * JPEG_BLOCK,
    JPEG_STATES = JPEG_MOST_BLOCKS * JPEG_STATES_PER_BLOCK,
    /* Bytes of ones that stand in for a marker. No code is all ones, and no symbol so long. */
    JPEG_MARKER_SIZE = 8,
    /* This plus its code is the value of a marker's token, and above any difference of DCs. */
    JPEG_MARKER_VALUE = 1 << 14,
};

struct jpeg_target {
    uint8_t place; /* in the block; 0 for the DC, which opens each block, and for a marker */
    uint8_t step;  /* JPEG_BLOCK if the block ends here, else 0 */
};

struct jpeg_token {
    int16_t value;
    struct jpeg_target target;
};

/* A symbol is a code and the bits of its value. */
struct jpeg_table {
    /* By the next JPEG_LOOKUP_BITS bits. */
    uint8_t lengths[1 << JPEG_LOOKUP_BITS];  /* of the symbol; 0 if those bits cannot tell */
    uint8_t advances[1 << JPEG_LOOKUP_BITS]; /* along the zigzag */
    int16_t biases[1 << JPEG_LOOKUP_BITS];   /* the symbol as a number, plus this, is the value */

    /* By length, for long codes. Those of one length are consecutive numbers. */
    uint32_t limits[JPEG_LONGEST_CODE + 1]; /* the first code that is longer, padded to 16 bits */
    int32_t offsets[JPEG_LONGEST_CODE + 1]; /* from a code to its place in `meanings` */
    uint8_t meanings[256];
    bool is_dc;
};

/* A state is the place in an MCU that a symbol has led to. An MCU starts in state 0. */
struct jpeg_codes {
    struct jpeg_target targets[JPEG_STATES];           /* of that symbol */
    uint16_t bases[JPEG_STATES];                       /* the next state, less the next advance */
    const struct jpeg_table *next_tables[JPEG_STATES]; /* point into `tables` */
    struct jpeg_table tables[JPEG_TABLES];
};

struct jpeg_marker {
    uint32_t bit; /* where its stand-in starts */
    uint8_t code;
};

/* Some of a scan, unstuffed. It ends with a marker, after which come 8 more bytes of ones. */
struct jpeg_bits {
    uint8_t *bytes;
    size_t end; /* the bit after the last marker */
    struct jpeg_marker *markers;
    size_t marker_count;
};

struct jpeg_cursor {
    size_t bit, state;
};

struct jpeg_walk {
    struct jpeg_cursor at;
    size_t end;        /* a bit */
    size_t sound_from; /* the bit after the last that made no sense; 0 if all did */
};

/* `counts[n]` codes have n bits. They must be a prefix code in which none is all ones. */
void jpeg_codes_set_table(struct jpeg_codes *codes, int table, const uint8_t *counts,
                          const uint8_t *meanings);

/* Gives block `index`, of the `count` in an MCU, its tables. */
void jpeg_codes_set_block(struct jpeg_codes *codes, int index, int count, int dc_table,
                          int ac_table);

/* The marker whose stand-in, or the padding before it, holds this bit. NULL if there is none. */
const struct jpeg_marker *jpeg_marker_at(const struct jpeg_bits *bits, size_t bit);

/* The step for a long code, a marker or nonsense. After the last two, an MCU starts. */
void jpeg_rare_step(struct jpeg_walk *walk, struct jpeg_token *token,
                    const struct jpeg_codes *codes, const struct jpeg_bits *bits);

/* The next 57 bits or more, from the top down. */
static ALWAYS_INLINE uint64_t jpeg_window(const uint8_t *bytes, size_t bit)
{
    uint64_t word;

    memcpy(&word, bytes + bit / 8, sizeof word);
    return __builtin_bswap64(word) << bit % 8;
}

static ALWAYS_INLINE void jpeg_take(struct jpeg_cursor *at, struct jpeg_token *token,
                                    const struct jpeg_codes *codes, uint64_t window, size_t length,
                                    size_t advance, int16_t bias)
{
    at->bit += length;
    at->state = codes->bases[at->state] + advance;
    token->value = (int16_t)((window >> (-length & 63)) + (uint16_t)bias);
    token->target = codes->targets[at->state];
}

/*
 * `at` stands in for the walk's cursor, in registers. It must be before the end of `bits`, and will
 * not be past it. `bytes` are those of `bits`.
 */
static ALWAYS_INLINE void jpeg_step(struct jpeg_walk *walk, struct jpeg_cursor *at,
                                    struct jpeg_token *token, const struct jpeg_codes *codes,
                                    const struct jpeg_bits *bits, const uint8_t *bytes)
{
    uint64_t window = jpeg_window(bytes, at->bit);
    const struct jpeg_table *table = codes->next_tables[at->state];
    size_t head = (size_t)(window >> (64 - JPEG_LOOKUP_BITS));

    if (__builtin_expect(table->lengths[head] > 0, 1)) {
        jpeg_take(at, token, codes, window, table->lengths[head], table->advances[head],
                  table->biases[head]);
        return;
    }
    /* Member by member, or the compiler keeps `at` in memory. */
    walk->at.bit = at->bit;
    walk->at.state = at->state;
    jpeg_rare_step(walk, token, codes, bits);
    at->bit = walk->at.bit;
    at->state = walk->at.state;
}

static inline bool jpeg_is_between_mcus(const struct jpeg_codes *codes, struct jpeg_cursor at)
{
    return codes->bases[at.state] == 0;
}

/* Where the transforms want a coefficient: rows in pairs, and each pair column by column. */
static inline int jpeg_place(int row, int column)
{
    static const uint8_t ranks[8] = { 0, 4, 2, 5, 1, 6, 3, 7 };

    return ranks[row] / 2 * 16 + ranks[column] * 2 + ranks[row] % 2;
}

#endif
