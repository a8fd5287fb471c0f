/* Many allocations with one lifetime. A zeroed arena is empty and ready. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

enum { ARENA_ALIGNMENT = 64 };

struct arena {
    struct arena_block *blocks; /* the newest first */
    size_t used;                /* of the newest block */
};

/* All return NULL when memory runs out. arena_alloc's memory is aligned but not cleared. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_zalloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);

/* A terminated copy of `length` bytes, packed without alignment. */
char *arena_text(struct arena *arena, const char *text, size_t length);

/* Ends every allocation, but keeps the memory, so that like work then allocates nothing. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
