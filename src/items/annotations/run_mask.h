/* COCO's run-length masks: pixels go down each column, in runs that are clear and set in turn. */
#ifndef ITEMS_ANNOTATIONS_RUN_MASK_H
#define ITEMS_ANNOTATIONS_RUN_MASK_H

#include "base/buffer.h"
#include "base/image.h"
#include "items/annotations/polygon.h"

struct run_mask {
    struct extent size;
    const uint64_t *ends; /* of each run, in pixels from the first; the last is the area */
    size_t count;
    bool is_packed; /* it is written as a string, not as a list */
};

/* Fills `ends` and `count` for a mask that has its size. Fails unless the runs cover it exactly. */
enum imgpre_status run_mask_from_lengths(struct run_mask *mask, const int64_t *lengths,
                                         size_t count, struct arena *arena,
                                         struct imgpre_error *error);
enum imgpre_status run_mask_unpack(struct run_mask *mask, const char *text, struct arena *arena,
                                   struct imgpre_error *error);
void run_mask_pack(const struct run_mask *mask, struct buffer *text);

static inline uint64_t run_mask_length(const struct run_mask *mask, size_t run)
{
    return mask->ends[run] - (run ? mask->ends[run - 1] : 0);
}

bool run_mask_holds(const struct run_mask *mask, int x, int y);

struct coverage {
    double area;
    struct bounds bounds;
};

/* Of the set pixels whose centres are in the region. */
struct coverage run_mask_coverage(const struct run_mask *mask, struct region region);

/*
 * Fills `moved`, which has its size, with the nearest pixels of what the region holds of `mask`.
 * False if memory runs out.
 */
bool run_mask_move(const struct run_mask *mask, struct region region, const struct matrix *map,
                   struct arena *arena, struct run_mask *moved);

#endif
