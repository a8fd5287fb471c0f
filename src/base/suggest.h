/* Finding the name that a mistyped one was meant to be. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <stddef.h>

/* Set `typed`, zero the rest, and offer each right name. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

#endif
