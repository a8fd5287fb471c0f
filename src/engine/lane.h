/*
 * A lane is one thread's way through a run of stages. Each stage has a row cache that holds the
 * rows of its output that the next stage still needs; asking a cache for rows pulls them through
 * the caches before it, a strip at a time, so that the pixels in flight stay in the cache.
 */
#ifndef ENGINE_LANE_H
#define ENGINE_LANE_H

#include "codecs/image_format.h"
#include "engine/plan.h"

/* Stages that stream into each other, from one supply. Only the first may need its whole input. */
struct segment {
    struct plan *plan;
    const struct stage *first, *last; /* both NULL if the supply is the result */
    struct supply supply;
    struct rect region; /* of the result */
    size_t pixel_size;  /* of the result */
    int result_rows;    /* that its user wants at once, if that is more than a strip */
};

/* Where a result goes: into `pixels` if it has data, or else to `put`, from the top down. */
struct target {
    struct view pixels;
    /* Runs beside the reader, so it reports in a place of its own. */
    enum imgpre_status (*put)(void *context, const struct view *rows, struct imgpre_error *error);
    void *context;
};

struct row_cache {
    /* What makes the rows: a stage from its input, a reader, or nothing if all are there. */
    const struct stage *stage;
    struct row_cache *input;
    struct reader *reader;
    void *scratch;

    struct view held;
    uint8_t *memory; /* room for `capacity` rows */
    int capacity;
    int strip_rows;
    int limit; /* no row from here on will be asked for */
};

struct lane {
    struct row_cache *source, *last; /* the same cache if there are no stages */
};

/* With `buffer_result`, lane->last has room for a strip. False if the plan has failed. */
bool lane_init(struct lane *lane, const struct segment *segment, bool buffer_result);

/* Announces that `rows` of the result come next. Rows are always asked for from the top down. */
void lane_aim(const struct lane *lane, struct rect rows);

/* The supply's pixels that `rows` of the result depend on. */
struct rect segment_needs(const struct segment *segment, struct rect rows);

/* Gives a cache room for `capacity` rows of `region`. False if the plan has failed. */
bool row_cache_alloc(struct row_cache *cache, struct plan *plan, struct rect region,
                     size_t pixel_size, int capacity);

/* Makes `dst`, of any height, without keeping it. Only a reader can fail. */
enum imgpre_status row_cache_make(struct row_cache *cache, const struct view *dst);

/* Makes cache->held cover the rows of `wanted`, and lets go of those above. */
enum imgpre_status row_cache_fill(struct row_cache *cache, struct rect wanted);

/* Moves the rows from `top` on to the start of `memory`, which the cache uses from now on. */
void row_cache_move(struct row_cache *cache, uint8_t *memory, int top);

/* Reads the rows that a reader's cache has not been asked for, and checks the file's end. */
enum imgpre_status row_cache_drain(struct row_cache *cache, struct rect delivered);

#endif
