/*
 * Growing bytes, for text and for arrays. A zeroed buffer is empty and ready.
 * A failed allocation sticks: add freely, then ask buffer_status once.
 */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>

#include "base/status.h"

struct buffer {
    void *data; /* NULL, or `size` bytes and then a NUL */
    size_t size, capacity;
    bool failed;
};

/* Adds `size` uninitialised bytes and returns them, or NULL. Earlier bytes may move. */
void *buffer_extend(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keeps the first `size` bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Gives back memory, if it holds far more than its bytes need. They may move. */
void buffer_trim(struct buffer *buffer);

/* Empties the buffer and forgets a failure, but keeps the memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

static inline const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline enum imgpre_status buffer_status(const struct buffer *buffer,
                                               struct imgpre_error *error)
{
    return buffer->failed ? fail_memory(error) : IMGPRE_OK;
}

#endif
