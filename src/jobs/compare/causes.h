/* Why two samples that should be equal are not: the usual slips of preprocessing. */
#ifndef JOBS_COMPARE_CAUSES_H
#define JOBS_COMPARE_CAUSES_H

#include "jobs/tensors/pictures.h"

enum { MAX_CAUSES = 8 };

struct cause {
    const char *name; /* one word, for programs */
    char text[320];   /* speaks of A and B */
};

struct causes {
    struct cause list[MAX_CAUSES];
    int count;
};

void causes_add(struct causes *causes, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);

struct specimen {
    const void *data;
    enum imgpre_dtype dtype;
    struct picture picture;
};

/* Adds what would explain the difference between two samples of the same sizes. */
enum imgpre_status causes_find(struct causes *causes, const struct specimen specimens[2],
                               struct arena *arena, struct imgpre_error *error);

#endif
