/* What the items' headers tell of their results, where that decides how many batches there are. */
#ifndef BATCH_LOADER_SURVEY_H
#define BATCH_LOADER_SURVEY_H

#include "batch/results.h"

struct forecast {
    uint32_t results;   /* 0 if the item fails, or is passed over */
    struct extent size; /* of the first */
};

/* One allocation. */
struct survey {
    size_t largest_area;
    struct forecast items[]; /* as in the list */
};

/* NULL if memory runs out. */
struct survey *survey_new(size_t item_count);

/* For a `process`: plans all of the item's results, and decodes nothing. */
enum imgpre_status task_forecast(struct task *task, const struct batch *batch,
                                 struct forecast *forecast);

void survey_note(struct survey *survey, size_t index, struct forecast forecast);

/* Of the worker's current result. */
struct extent task_result_size(const struct task *task);

static inline size_t extent_area(struct extent size)
{
    return size_mul((size_t)size.width, (size_t)size.height);
}

#endif
