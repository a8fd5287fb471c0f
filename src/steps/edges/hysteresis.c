/* A flood fill on bitmaps, which follows 64 pixels at a time. */
#include "steps/edges/hysteresis.h"

#include <string.h>

#include "kernels/dsp.h"

/* An empty word ends each row, and empty rows stand above and below, so nothing needs a bound. */
struct hysteresis {
    size_t stride, size; /* in words */
    uint64_t *edges;
    uint64_t *weak; /* those not yet reached */
    size_t *stack;
    bool *is_stacked;
};

struct flood {
    struct hysteresis maps;
    size_t depth;
    size_t scanned; /* later words will have their turn, and need no place on the stack */
};

static size_t word_at(const struct hysteresis *maps, int x, int y)
{
    return 1 + (size_t)(y + 1) * maps->stride + (size_t)x / WORD_BITS;
}

static void hysteresis_prepare(struct stage *stage, struct plan *plan)
{
    struct hysteresis *maps = stage->state;

    maps->stride = divide_up(stage->in.width, WORD_BITS) + 1;
    maps->size = size_add(size_mul(maps->stride, stage->in.height + 2), 1);
    maps->edges = plan_alloc(plan, maps->size, sizeof *maps->edges);
    maps->weak = plan_alloc(plan, maps->size, sizeof *maps->weak);
    maps->stack = plan_alloc(plan, maps->size, sizeof *maps->stack);
    maps->is_stacked = plan_alloc(plan, maps->size, sizeof *maps->is_stacked);
    stage->scratch_size = maps->stride * WORD_BITS;
}

/* The runs of `bits` that hold a seed. Each round doubles how far the seeds have spread. */
static inline uint64_t seeded_runs(uint64_t bits, uint64_t seeds)
{
    uint64_t left = seeds, left_way = bits;
    uint64_t right = seeds, right_way = bits;

#pragma GCC unroll 6
    for (int distance = 1; distance < WORD_BITS; distance *= 2) {
        left |= left >> distance & left_way;
        left_way &= left_way >> distance;
        right |= right << distance & right_way;
        right_way &= right_way << distance;
    }
    return left | right;
}

static inline void reach(struct flood *flood, size_t word, uint64_t touched)
{
    struct hysteresis *maps = &flood->maps;
    uint64_t seeds = maps->weak[word] & touched;

    if (!seeds)
        return;

    uint64_t found = seeded_runs(maps->weak[word], seeds);

    maps->weak[word] &= ~found;
    maps->edges[word] |= found;
    if (word <= flood->scanned && !maps->is_stacked[word]) {
        maps->is_stacked[word] = true;
        maps->stack[flood->depth++] = word;
    }
}

static inline void spread(struct flood *flood, size_t word)
{
    size_t stride = flood->maps.stride;
    uint64_t edges = flood->maps.edges[word];

    for (size_t beside = word - stride; beside <= word + stride; beside += stride) {
        reach(flood, beside - 1, edges << (WORD_BITS - 1));
        reach(flood, beside, edges >> 1 | edges | edges << 1);
        reach(flood, beside + 1, edges >> (WORD_BITS - 1));
    }
}

static void hysteresis_analyse(const struct stage *stage, const struct view *src, int threads)
{
    struct flood flood = { .maps = *(const struct hysteresis *)stage->state };
    struct hysteresis *maps = &flood.maps;

    (void)threads;
    memset(maps->edges, 0, maps->size * sizeof *maps->edges);
    memset(maps->weak, 0, maps->size * sizeof *maps->weak);
    memset(maps->is_stacked, 0, maps->size * sizeof *maps->is_stacked);
    for (int y = 0; y < stage->in.height; y++) {
        size_t word = word_at(maps, 0, y);

        stage->dsp->edge.pack_marks(maps->weak + word, maps->edges + word, view_at(src, 0, y),
                                    stage->in.width);
    }
    for (; flood.scanned < maps->size; flood.scanned++) {
        if (maps->edges[flood.scanned])
            maps->stack[flood.depth++] = flood.scanned;
        while (flood.depth > 0) {
            size_t word = maps->stack[--flood.depth];

            maps->is_stacked[word] = false;
            spread(&flood, word);
        }
    }
}

static void hysteresis_run(const struct stage *stage, const struct view *dst,
                           const struct view *src, void *scratch)
{
    const struct hysteresis *maps = stage->state;
    int skipped = dst->rect.x % WORD_BITS;
    int words = divide_up(skipped + dst->rect.width, WORD_BITS);

    (void)src;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        stage->dsp->edge.unpack_bits(scratch, maps->edges + word_at(maps, dst->rect.x, y), words);
        memcpy(view_row(dst, y), (uint8_t *)scratch + skipped, dst->rect.width);
    }
}

void plan_hysteresis(struct plan *plan)
{
    struct hysteresis maps = { 0 };

    plan_add(plan, &(struct stage){
                       .access = ACCESS_WHOLE,
                       .state = &maps,
                       .state_size = sizeof maps,
                       .prepare = hysteresis_prepare,
                       .analyse = hysteresis_analyse,
                       .run = hysteresis_run,
                   });
}
