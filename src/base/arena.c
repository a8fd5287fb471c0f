#include "base/arena.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN 1
#endif
#endif

/* Under AddressSanitizer, gaps between allocations keep an overrun visible. */
#ifdef HAS_ASAN
#include <sanitizer/asan_interface.h>
enum { GAP = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { GAP = 0 };
#endif

enum {
    SMALLEST_BLOCK = 64 << 10,
    LARGEST_KEPT = 64 << 20, /* one huge image must not weigh on the rest of a batch */
};

struct arena_block {
    struct arena_block *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) unsigned char bytes[];
};

static bool add_block(struct arena *arena, size_t size)
{
    void *memory;

    size = max_size(size, SMALLEST_BLOCK);
    if (size > PTRDIFF_MAX / 2 ||
        posix_memalign(&memory, ARENA_ALIGNMENT, sizeof(struct arena_block) + size) != 0)
        return false;

    struct arena_block *block = memory;

    block->next = arena->blocks;
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    *arena = (struct arena){ .blocks = block };
    return true;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    size_t start = size_round_up(arena->used + GAP, alignment);

    if (!arena->blocks || size_add(start, size) > arena->blocks->size) {
        if (!add_block(arena, size))
            return NULL;
        start = 0;
    }
    arena->used = start + size;
    ASAN_UNPOISON_MEMORY_REGION(arena->blocks->bytes + start, size);
    return arena->blocks->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    return take(arena, size_mul(count, size), ARENA_ALIGNMENT);
}

void *arena_zalloc(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_alloc(arena, count, size);

    return memory ? memset(memory, 0, count * size) : NULL;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);

    return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, size_add(length, 1), 1);

    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

void arena_reset(struct arena *arena)
{
    size_t total = 0;

    for (const struct arena_block *block = arena->blocks; block; block = block->next)
        total += block->size + ARENA_ALIGNMENT;

    if (total > LARGEST_KEPT) {
        arena_free(arena);
    } else if (arena->blocks && arena->blocks->next) {
        arena_free(arena);
        add_block(arena, total); /* if this fails, the next allocation tries again */
    } else if (arena->blocks) {
        ASAN_POISON_MEMORY_REGION(arena->blocks->bytes, arena->blocks->size);
        arena->used = 0;
    }
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
    arena->used = 0;
}
