#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/size.h"

enum { SMALLEST_CAPACITY = 256, KEPT_SLACK = 256 << 10, KEPT_FACTOR = 4 };

/* From this size on, malloc gives each block a mapping of its own. */
enum { HUGE_CAPACITY = 32 << 20 };

/* Only a hint. Faulting in a large tensor page by page takes longer than working it out. */
static void ask_for_huge_pages(const struct buffer *buffer)
{
#ifdef MADV_HUGEPAGE
    size_t lead = (uintptr_t)buffer->data % (uintptr_t)sysconf(_SC_PAGESIZE);

    madvise((char *)buffer->data - lead, lead + buffer->capacity, MADV_HUGEPAGE);
#else
    (void)buffer;
#endif
}

static bool reserve(struct buffer *buffer, size_t needed)
{
    if (needed <= buffer->capacity)
        return true;

    size_t grown = max_size(buffer->capacity + buffer->capacity / 2, SMALLEST_CAPACITY);
    size_t capacity = max_size(needed, grown);
    void *data = capacity <= PTRDIFF_MAX ? realloc(buffer->data, capacity) : NULL;

    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    if (capacity >= HUGE_CAPACITY)
        ask_for_huge_pages(buffer);
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (buffer->failed || !reserve(buffer, size_add(buffer->size + 1, size))) {
        buffer->failed = true;
        return NULL;
    }

    char *added = (char *)buffer->data + buffer->size;

    buffer->size += size;
    added[size] = '\0';
    return added;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    void *added = buffer_extend(buffer, size);

    if (added && size)
        memcpy(added, data, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *added = buffer_extend(buffer, length < 0 ? SIZE_MAX : (size_t)length);

    if (added) {
        va_start(arguments, format);
        vsnprintf(added, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        ((char *)buffer->data)[size] = '\0';
    }
}

void buffer_trim(struct buffer *buffer)
{
    if (buffer->capacity <= size_add(size_mul(buffer->size, KEPT_FACTOR), KEPT_SLACK))
        return;

    /* realloc would leave these bytes at the head of the block, which then fits no like buffer. */
    void *data = malloc(buffer->size + 1);

    if (data) {
        memcpy(data, buffer->data, buffer->size + 1);
        free(buffer->data);
        buffer->data = data;
        buffer->capacity = buffer->size + 1;
    }
}

void buffer_clear(struct buffer *buffer)
{
    buffer_truncate(buffer, 0);
    buffer->failed = false;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
