/* Looking into bytes whose size cannot be trusted. */
#ifndef CODECS_SPAN_H
#define CODECS_SPAN_H

#include <string.h>

#include "base/size.h"
#include "io/source.h"

/* A string literal and its length, as two arguments. It may hold NULs. */
#define BYTES(literal) literal, sizeof(literal) - 1

/* Empty past the end. */
static inline struct span span_after(struct span span, size_t size)
{
    size = min_size(size, span.size);
    return size ? (struct span){ span.data + size, span.size - size } : span;
}

static inline bool span_starts_with(struct span span, const void *bytes, size_t size)
{
    return span.size >= size && memcmp(span.data, bytes, size) == 0;
}

static inline bool span_has_at(struct span span, size_t offset, const void *bytes, size_t size)
{
    return span_starts_with(span_after(span, offset), bytes, size);
}

#endif
