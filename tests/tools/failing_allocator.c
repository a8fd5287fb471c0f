/*
 * Linked around imgpre's own allocations (not its libraries'). FAIL_ALLOCATION=N makes the Nth
 * fail. At exit it writes "CALLS LEAKS" to the file that ALLOCATION_REPORT names.
 */
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 1 << 16 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size);
void __wrap_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long calls;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static bool must_fail(void)
{
    const char *chosen = getenv("FAIL_ALLOCATION");

    pthread_mutex_lock(&lock);

    bool is_chosen = ++calls == (chosen ? strtol(chosen, NULL, 10) : 0);

    pthread_mutex_unlock(&lock);
    if (is_chosen)
        errno = ENOMEM;
    return is_chosen;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS)
        abort();
    if (block)
        blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

static void forget(const void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < block_count; i++) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : remember(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : remember(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    if (must_fail())
        return NULL;
    forget(block);
    return remember(__real_realloc(block, size));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    int number = must_fail() ? ENOMEM : __real_posix_memalign(block, alignment, size);

    if (number == 0)
        remember(*block);
    return number;
}

void __wrap_free(void *block)
{
    forget(block);
    __real_free(block);
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("ALLOCATION_REPORT");
    FILE *file = path ? fopen(path, "w") : NULL;

    if (file) {
        fprintf(file, "%ld %zu\n", calls, block_count);
        fclose(file);
    }
}
