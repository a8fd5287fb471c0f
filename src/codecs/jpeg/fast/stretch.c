#include "codecs/jpeg/fast/stretch.h"

#include "base/size.h"

enum {
    MCU_TOKENS = JPEG_MOST_BLOCKS * JPEG_BLOCK,
    /* More than an MCU can have, since a symbol has at most 31 bits. */
    MCU_BITS = MCU_TOKENS * 32,
    /* One piece in a thousand needs more to meet the next. In a flat area it may never do so. */
    REACH_BITS = 8 * (4 << 10),
    /* What is read beyond the stretch. Were half of it stuffing, an MCU would still fit. */
    OVERLAP = 6 << 10,
    /* A piece with this many tokens ends with its MCU, and meets no other. */
    FULL = JPEG_MOST_TOKENS - MCU_TOKENS,
};

struct walker {
    const struct jpeg_codes *codes;
    const struct jpeg_bits *bits;
    size_t horizon; /* an MCU that starts from here on may not be all there */
};

bool stretch_init(struct stretch *stretch, struct arena *arena, size_t size, bool has_restarts)
{
    size_t blocks = JPEG_MOST_TOKENS + JPEG_SPARE_STARTS;
    struct jpeg_token *tokens = arena_alloc(arena, JPEG_WALKS * JPEG_MOST_TOKENS, sizeof *tokens);
    uint16_t *starts = arena_alloc(arena, JPEG_WALKS * blocks, sizeof *starts);
    int16_t *dcs = arena_alloc(arena, JPEG_WALKS * blocks, sizeof *dcs);

    stretch->stuffed = arena_alloc(arena, size + OVERLAP + 2, 1);
    if (!tokens || !starts || !dcs || !stretch->stuffed)
        return false;
    for (size_t i = 0; i < JPEG_WALKS; i++)
        stretch->pieces[i] =
            (struct piece){ tokens + i * JPEG_MOST_TOKENS, starts + i * blocks, dcs + i * blocks };
    return unstuffer_init(&stretch->unstuffer, arena, size + OVERLAP + 2, has_restarts);
}

/* Reads from the byte before the stretch, which tells whether the first is the end of a pair. */
static bool read_bits(struct stretch *stretch, struct source *source)
{
    struct unstuffer *unstuffer = &stretch->unstuffer;
    uint64_t before = stretch->start.offset - 1;
    size_t size = stretch->size + OVERLAP + 1;

    if (stretch->start.offset >= source->size)
        return false;
    if (size > source->size - before)
        size = (size_t)(source->size - before);
    if (source_read(source, before, stretch->stuffed, size, NULL) != IMGPRE_OK)
        return false;

    size_t first = !stretch->is_first && stretch->stuffed[0] == 0xff ? 2 : 1;
    size_t last = max_size(size - 1, first); /* is only ever the end of a pair */
    size_t end = min_size(stretch->size + 1, last);

    unstuffer_clear(unstuffer);
    end = first + unstuffer_add(unstuffer, (struct span){ stretch->stuffed + first, end - first });
    stretch->first_offset = before + first;
    stretch->end_offset = before + end;
    stretch->end_bit = unstuffer->bits.end;
    if (end < last)
        unstuffer_add(unstuffer, (struct span){ stretch->stuffed + end, last - end });
    unstuffer_seal(unstuffer);
    return true;
}

/* Walks each to its end, unless it fills up first. A walk that is done shadows one that is not. */
static void walk_together(struct jpeg_walk walks[JPEG_WALKS], size_t counts[JPEG_WALKS],
                          struct jpeg_token *tokens, const struct walker *walker,
                          const struct jpeg_kernels *kernels)
{
    for (size_t count = 0; count < FULL;) {
        struct jpeg_walk turn[JPEG_WALKS];
        bool is_busy[JPEG_WALKS];
        int busy = -1;

        for (int i = 0; i < JPEG_WALKS; i++) {
            is_busy[i] = walks[i].at.bit < walks[i].end;
            busy = is_busy[i] ? i : busy;
        }
        if (busy < 0)
            return;
        for (int i = 0; i < JPEG_WALKS; i++)
            turn[i] = walks[is_busy[i] ? i : busy];
        count = kernels->walk(turn, tokens, count, FULL, walker->codes, walker->bits);
        for (int i = 0; i < JPEG_WALKS; i++) {
            if (is_busy[i]) {
                walks[i] = turn[i];
                counts[i] = count;
            }
        }
    }
}

/* Steps at least once, and on to where an MCU starts. Returns the count of tokens. */
static size_t walk_mcu(struct jpeg_walk *walk, struct jpeg_token *tokens,
                       const struct walker *walker)
{
    struct jpeg_cursor at = walk->at;
    size_t count = 0;

    do {
        jpeg_step(walk, &at, &tokens[count++], walker->codes, walker->bits, walker->bits->bytes);
    } while (!jpeg_is_between_mcus(walker->codes, at));
    walk->at = at;
    return count;
}

/* Takes the next piece's first steps again, beside this one's last. Returns the new count. */
static size_t meet_next(struct piece *piece, struct jpeg_walk *walk, size_t count,
                        const struct walker *walker)
{
    struct jpeg_walk next = { .at.bit = walk->end };
    size_t horizon = min_size(walk->end + REACH_BITS, walker->horizon);
    size_t blocks = 0;

    while (walk->at.bit != next.at.bit && walk->at.bit < horizon && count <= FULL) {
        if (walk->at.bit < next.at.bit) {
            count += walk_mcu(walk, piece->tokens + count, walker);
        } else {
            struct jpeg_token tokens[MCU_TOKENS];

            for (size_t i = walk_mcu(&next, tokens, walker); i > 0; i--)
                blocks += tokens[i - 1].target.place == 0;
        }
    }
    piece->meets_next = walk->at.bit == next.at.bit && walk->at.bit < horizon;
    piece->meeting = (struct piece_place){ next.at.bit - walk->end, blocks };
    return count;
}

static void list_blocks(struct piece *piece, size_t count, const struct jpeg_kernels *kernels)
{
    piece->block_count = kernels->find_starts(piece->starts, piece->tokens, count);
    piece->starts[piece->block_count] = (uint16_t)count;
    for (size_t i = 0; i < piece->block_count; i++)
        piece->dcs[i] = piece->tokens[piece->starts[i]].value;
}

static void note_end(struct piece *piece, const struct jpeg_walk *walk, size_t first_bit,
                     const struct jpeg_bits *bits)
{
    const struct jpeg_marker *marker = jpeg_marker_at(bits, walk->at.bit);
    bool took_from_marker = marker && walk->at.bit > marker->bit;

    piece->last_bit = walk->at.bit;
    piece->sound_from =
        took_from_marker ? SIZE_MAX : max_size(walk->sound_from, first_bit) - first_bit;
}

void stretch_decode(struct stretch *stretch, struct source *source, const struct jpeg_codes *codes,
                    const struct jpeg_kernels *kernels)
{
    stretch->piece_count = 0;
    if (!read_bits(stretch, source) || stretch->end_bit == 0)
        return;

    const struct jpeg_bits *bits = &stretch->unstuffer.bits;
    size_t margin = stretch->unstuffer.has_ended ? 0 : MCU_BITS + 8 * JPEG_MARKER_SIZE;
    struct walker walker = { codes, bits, bits->end - min_size(margin, bits->end) };
    size_t first_bits[JPEG_WALKS + 1] = { (size_t)stretch->start.bit };
    struct jpeg_walk walks[JPEG_WALKS];
    size_t counts[JPEG_WALKS] = { 0 };

    for (size_t i = 0; i < JPEG_WALKS; i++) {
        first_bits[i + 1] = stretch->end_bit -
                            (stretch->end_bit - first_bits[0]) * (JPEG_WALKS - 1 - i) / JPEG_WALKS;
        walks[i] = (struct jpeg_walk){ .at.bit = first_bits[i], .end = first_bits[i + 1] };
    }
    walk_together(walks, counts, stretch->pieces[0].tokens, &walker, kernels);

    for (int i = 0; i < JPEG_WALKS; i++) {
        struct piece *piece = &stretch->pieces[stretch->piece_count++];

        if (!jpeg_is_between_mcus(codes, walks[i].at))
            counts[i] += walk_mcu(&walks[i], piece->tokens + counts[i], &walker);
        piece->meets_next = false;
        if (i + 1 < JPEG_WALKS || !stretch->is_last)
            counts[i] = meet_next(piece, &walks[i], counts[i], &walker);
        note_end(piece, &walks[i], first_bits[i], bits);
        list_blocks(piece, counts[i], kernels);
        if (!piece->meets_next)
            break;
    }
}

struct scan_position stretch_position_after(const struct stretch *stretch,
                                            const struct piece *piece)
{
    const struct jpeg_bits *bits = &stretch->unstuffer.bits;
    size_t byte = piece->last_bit / 8;
    uint64_t offset = piece->last_bit >= stretch->end_bit
                          ? stretch->end_offset + stuffed_size(bits, stretch->end_bit / 8, byte)
                          : stretch->first_offset + stuffed_size(bits, 0, byte);

    return (struct scan_position){ offset, (int)(piece->last_bit % 8) };
}
