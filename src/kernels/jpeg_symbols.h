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
    /* Bytes of ones that stand in for a marker. No code is all ones, and no symbol so long. */
    JPEG_MARKER_SIZE = 8,
    /* This plus its code is the value of a marker's token, and above any difference of DCs. */
    JPEG_MARKER_VALUE = 1 << 14,
};

/* A code with the bits of its value. */
struct jpeg_symbol {
    uint8_t length;  /* of both; 0 if the lookup cannot tell */
    uint8_t advance; /* along the zigzag */
    int16_t bias;    /* those bits as a number, plus this, give the value */
};

struct jpeg_target {
    uint8_t place; /* in the block; 0 for the DC, which opens each block, and for a marker */
    uint8_t step;  /* JPEG_BLOCK if the block ends here, else 0 */
};

struct jpeg_token {
    int16_t value;
    struct jpeg_target target;
};

/* Where in an MCU a symbol has led. State 0 is the start of one. */
struct jpeg_state {
    _Alignas(8) struct jpeg_target target; /* of that symbol */
    uint16_t lookup;                       /* where the next symbol's table starts in `symbols` */
    uint16_t base;                         /* the next state, less that symbol's advance */
};

/* A Huffman table by code length. Codes of one length are consecutive numbers. */
struct jpeg_table {
    uint32_t limits[JPEG_LONGEST_CODE + 1]; /* the first code that is longer, padded to 16 bits */
    int32_t offsets[JPEG_LONGEST_CODE + 1]; /* from a code to its place in `meanings` */
    uint8_t meanings[256];
    bool is_dc;
};

struct jpeg_codes {
    struct jpeg_state states[JPEG_MOST_BLOCKS * JPEG_STATES_PER_BLOCK];
    struct jpeg_symbol symbols[JPEG_TABLES << JPEG_LOOKUP_BITS];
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
                                    const struct jpeg_codes *codes,
                                    const struct jpeg_symbol *symbol, uint64_t window)
{
    size_t length = symbol->length;

    at->bit += length;
    at->state = (size_t)codes->states[at->state].base + symbol->advance;
    token->value = (int16_t)((window >> (-length & 63)) + (uint16_t)symbol->bias);
    token->target = codes->states[at->state].target;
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
    const struct jpeg_symbol *symbol =
        &codes->symbols[codes->states[at->state].lookup + (window >> (64 - JPEG_LOOKUP_BITS))];

    if (__builtin_expect(symbol->length > 0, 1)) {
        jpeg_take(at, token, codes, symbol, window);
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
    return codes->states[at.state].base == 0;
}

/* Where the transforms want a coefficient: rows in pairs, and each pair column by column. */
static inline int jpeg_place(int row, int column)
{
    static const uint8_t ranks[8] = { 0, 4, 2, 5, 1, 6, 3, 7 };

    return ranks[row] / 2 * 16 + ranks[column] * 2 + ranks[row] % 2;
}

#endif
