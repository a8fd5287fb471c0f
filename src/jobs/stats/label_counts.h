/* How often each label occurs: of classes, or of the pixels of masks. */
#ifndef JOBS_STATS_LABEL_COUNTS_H
#define JOBS_STATS_LABEL_COUNTS_H

#include "engine/engine.h"

/* Kept in a buffer, in the order of the labels. */
struct label_count {
    int64_t label;
    uint64_t images, pixels;
};

static inline size_t label_counts_size(const struct buffer *counts)
{
    return counts->size / sizeof(struct label_count);
}

/* Running out of memory sticks to the buffer. */
void label_counts_add(struct buffer *counts, struct label_count more);

/* Runs the open mask, and adds its labels. */
enum imgpre_status label_counts_measure(struct buffer *counts, struct plan *plan);

#endif
