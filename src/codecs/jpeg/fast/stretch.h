/*
 * Decodes a stretch of a scan's bytes to tokens, knowing nothing of what came before.
 *
 * The stretch is cut into pieces, and each is decoded as if an MCU began at its first bit. That is
 * almost always wrong, but Huffman codes fall into step by themselves, mostly within a hundred
 * bytes. So each piece is decoded past its end, until it and the next one start an MCU at the same
 * bit. From there on, the next piece is right if this one is.
 */
#ifndef CODECS_JPEG_FAST_STRETCH_H
#define CODECS_JPEG_FAST_STRETCH_H

#include "codecs/jpeg/fast/unstuff.h"
#include "kernels/jpeg.h"

/* A place in a piece, counted from its first bit. A marker counts as a block. */
struct piece_place {
    size_t bits, blocks;
};

struct piece {
    struct jpeg_token *tokens;
    uint16_t *starts; /* the first token of each block, and then the count of tokens */
    int16_t *dcs;     /* the value of that token */
    size_t block_count;
    size_t sound_from; /* bits: as in a walk */

    size_t last_bit;            /* in the stretch: the one after its last MCU */
    bool meets_next;            /* which may be the first of the next stretch */
    struct piece_place meeting; /* in that next piece */
};

struct scan_position {
    uint64_t offset; /* in the file */
    int bit;
};

struct stretch {
    /* Set by the caller. */
    struct scan_position start;
    size_t size;
    bool is_first; /* an MCU does start there; others may start in the middle of a pair of bytes */
    bool is_last;  /* no piece follows its last one */

    int piece_count; /* 0 if the file could not be read */
    struct piece pieces[JPEG_WALKS];

    uint8_t *stuffed;
    struct unstuffer unstuffer;
    uint64_t first_offset, end_offset; /* of its own bytes, which pairs may have moved */
    size_t end_bit;
};

/* For stretches of up to `size` bytes. False if memory is short. */
bool stretch_init(struct stretch *stretch, struct arena *arena, size_t size, bool has_restarts);

/* Several threads may call this with one source. */
void stretch_decode(struct stretch *stretch, struct source *source, const struct jpeg_codes *codes,
                    const struct jpeg_kernels *kernels);

/* Where in the file the MCU after a sound piece's last one starts. */
struct scan_position stretch_position_after(const struct stretch *stretch,
                                            const struct piece *piece);

#endif
