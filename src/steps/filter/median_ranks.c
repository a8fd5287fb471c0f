/*
 * Floats have too many levels for a histogram, so the samples under a tile of the output are sorted
 * and replaced by their ranks. A window is then a set of ranks, a bit for each, and moving it by a
 * pixel changes only its two edges.
 */
#include "steps/filter/median_ranks.h"

#include <string.h>

#include "engine/stages/window.h"
#include "kernels/median.h"

enum { MIN_TILE_SIDE = 32, WORD_BITS = 64 };

struct entry {
    uint32_t key; /* median_key, moved to sort as unsigned */
    uint32_t place;
};

/* The samples under one tile, with its margins. */
struct tile {
    struct entry *sorted, *spare;
    uint32_t *ranks; /* by place */
    size_t width;
};

struct rank_set {
    uint64_t *words;
    uint8_t *counts; /* of the bits in each word */
    size_t pivot;    /* the word that held the last median */
    int below;       /* how many ranks lie in the words before it */
};

static int tile_side(const struct stage *stage)
{
    return max_int(2 * stage->radius.width + 1, MIN_TILE_SIDE);
}

static size_t tile_capacity(const struct stage *stage)
{
    size_t width = min_int(tile_side(stage), stage->region.width) + 2 * stage->radius.width;
    size_t height = min_int(tile_side(stage), stage->region.height) + 2 * stage->radius.height;

    return size_round_up(width * height, WORD_BITS);
}

static void prepare_ranks(struct stage *stage, struct plan *plan)
{
    size_t capacity = tile_capacity(stage);

    (void)plan;
    stage->scratch_size = capacity * (2 * sizeof(struct entry) + sizeof(uint32_t)) +
                          capacity / WORD_BITS * (sizeof(uint64_t) + sizeof(uint8_t));
}

/* One pass of a radix sort. False, with nothing moved, if all keys share this byte. */
static bool sort_by_byte(struct entry *dst, const struct entry *src, size_t count, int shift)
{
    uint32_t starts[256] = { 0 };
    uint32_t total = 0;

    for (size_t i = 0; i < count; i++)
        starts[(src[i].key >> shift) & 255]++;
    for (int byte = 0; byte < 256; byte++) {
        uint32_t size = starts[byte];

        if (size == count)
            return false;
        starts[byte] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        dst[starts[(src[i].key >> shift) & 255]++] = src[i];
    return true;
}

static void rank_samples(struct tile *tile, const struct stage *stage, const struct view *src,
                         struct rect area, int channel)
{
    uint32_t count = 0;

    tile->width = (size_t)area.width;
    for (int y = area.y; y < rect_bottom(area); y++) {
        for (int x = area.x; x < rect_right(area); x++, count++) {
            int column = border_index(x, stage->in.width, BORDER_REPLICATE);
            const float *pixel = window_at(stage, src, column, y, BORDER_REPLICATE);
            int32_t bits;

            memcpy(&bits, pixel + channel, sizeof bits);
            tile->sorted[count] = (struct entry){ (uint32_t)(median_key(bits) ^ INT32_MIN), count };
        }
    }
    for (int shift = 0; shift < 32; shift += 8) {
        struct entry *result = tile->spare;

        if (sort_by_byte(result, tile->sorted, count, shift)) {
            tile->spare = tile->sorted;
            tile->sorted = result;
        }
    }
    for (uint32_t rank = 0; rank < count; rank++)
        tile->ranks[tile->sorted[rank].place] = rank;
}

/* Adds (+1) or removes (-1) a line of `count` ranks that lie `step` apart. */
static inline void change_line(struct rank_set *set, const uint32_t *ranks, size_t step, int count,
                               int change)
{
    struct rank_set local = *set; /* byte stores could otherwise alias its fields */

    for (int i = 0; i < count; i++) {
        size_t rank = ranks[i * step];
        size_t word = rank / WORD_BITS;

        local.words[word] ^= (uint64_t)1 << (rank % WORD_BITS);
        local.counts[word] += change;
        local.below += change * (word < local.pivot);
    }
    set->below = local.below;
}

/* The rank that has `lesser` others of the set below it. */
static size_t find_rank(struct rank_set *set, int lesser)
{
    while (set->below > lesser)
        set->below -= set->counts[--set->pivot];
    while (set->below + set->counts[set->pivot] <= lesser)
        set->below += set->counts[set->pivot++];

    uint64_t word = set->words[set->pivot];

    for (int skipped = set->below; skipped < lesser; skipped++)
        word &= word - 1;
    return set->pivot * WORD_BITS + __builtin_ctzll(word);
}

/* The window snakes through the tile: right along even rows, and left along odd ones. */
static void filter_tile(const struct view *dst, int channel, const struct tile *tile,
                        struct rank_set set, int size)
{
    const uint32_t *corner = tile->ranks;
    size_t down = tile->width;
    int x = dst->rect.x;

    for (int row = 0; row < size - 1; row++)
        change_line(&set, corner + row * down, 1, size, +1);
    for (int row = 0; row < dst->rect.height; row++, corner += down) {
        int direction = row % 2 ? -1 : 1;

        change_line(&set, corner + (size - 1) * down, 1, size, +1);
        for (int moves = dst->rect.width - 1;; moves--) {
            uint32_t key = tile->sorted[find_rank(&set, size * size / 2)].key;
            int32_t bits = median_flip((int32_t)key ^ INT32_MIN);

            memcpy((float *)view_at(dst, x, dst->rect.y + row) + channel, &bits, sizeof bits);
            if (moves == 0)
                break;
            change_line(&set, corner + (direction > 0 ? 0 : size - 1), down, size, -1);
            change_line(&set, corner + (direction > 0 ? size : -1), down, size, +1);
            corner += direction;
            x += direction;
        }
        change_line(&set, corner, 1, size, -1);
    }
}

static void run_ranks(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    size_t capacity = tile_capacity(stage);
    size_t word_count = capacity / WORD_BITS;
    struct entry *entries = scratch;
    struct tile tile = { entries, entries + capacity, (uint32_t *)(entries + 2 * capacity) };
    uint64_t *words = (uint64_t *)(tile.ranks + capacity);
    struct rank_set empty = { words, (uint8_t *)(words + word_count) };
    int radius = stage->radius.width;
    int side = tile_side(stage);

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y += side) {
        for (int x = dst->rect.x; x < rect_right(dst->rect); x += side) {
            struct rect rect = { x, y, min_int(side, rect_right(dst->rect) - x),
                                 min_int(side, rect_bottom(dst->rect) - y) };
            struct view part = view_part(dst, rect);

            for (int channel = 0; channel < stage->in.channels; channel++) {
                memset(empty.words, 0, word_count * sizeof *empty.words);
                memset(empty.counts, 0, word_count);
                rank_samples(&tile, stage, src, rect_grow(rect, radius, radius), channel);
                filter_tile(&part, channel, &tile, empty, 2 * radius + 1);
            }
        }
    }
}

struct stage median_ranks_stage(int size)
{
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .radius = { size / 2, size / 2 },
        .prepare = prepare_ranks,
        .run = run_ranks,
    };

    stage.min_strip_rows = tile_side(&stage);
    return stage;
}
