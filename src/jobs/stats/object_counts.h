/* How many objects there are, by class and by size. */
#ifndef JOBS_STATS_OBJECT_COUNTS_H
#define JOBS_STATS_OBJECT_COUNTS_H

#include "items/annotations/categories.h"

/* As COCO tells them, by area: below 32 x 32 pixels, below 96 x 96, and the rest. */
enum object_size { OBJECT_SMALL, OBJECT_MEDIUM, OBJECT_LARGE, OBJECT_SIZES };

extern const char *const object_size_names[OBJECT_SIZES];

struct object_count {
    const struct category *category; /* set by object_counts_finish */
    uint64_t objects, images;
    uint64_t by_size[OBJECT_SIZES];
    uint64_t last_image;
};

/* Zeroed counts are empty and ready. */
struct object_counts {
    uint64_t annotated_images;
    struct object_count total;
    struct categories categories;
    struct buffer classes; /* an object_count for each of those */
};

enum imgpre_status object_counts_add(struct object_counts *counts,
                                     const struct annotations *annotations,
                                     struct imgpre_error *error);

/* Adds the declared classes that never came, and sorts all by id. Nothing may be added after it. */
enum imgpre_status object_counts_finish(struct object_counts *counts,
                                        const struct categories *declared,
                                        struct imgpre_error *error);
void object_counts_free(struct object_counts *counts);

static inline struct object_count *object_counts_at(const struct object_counts *counts,
                                                    size_t index)
{
    return (struct object_count *)counts->classes.data + index;
}

#endif
