/* Reading a source byte by byte. Nothing else may use the source while a cursor does. */
#ifndef CODECS_CURSOR_H
#define CODECS_CURSOR_H

#include "codecs/image_format.h"

enum { CURSOR_END = -1 };

struct cursor {
    struct source *source;
    struct imgpre_error *error;
    uint64_t offset;           /* of the next byte */
    struct span ahead;         /* the bytes from there on that are in memory */
    enum imgpre_status status; /* of the last read */
    bool has_ended;
};

static inline struct cursor cursor_at(struct reader *reader, uint64_t offset)
{
    return (struct cursor){ reader->source, reader->error, offset };
}

/* The next byte. CURSOR_END at the end of the source, and after a failed read. */
static inline int cursor_peek(struct cursor *cursor)
{
    if (cursor->ahead.size == 0 && !cursor->has_ended) {
        cursor->status =
            source_peek(cursor->source, cursor->offset, 1, &cursor->ahead, cursor->error);
        cursor->has_ended = cursor->ahead.size == 0;
    }
    return cursor->has_ended ? CURSOR_END : *cursor->ahead.data;
}

static inline int cursor_take(struct cursor *cursor)
{
    int byte = cursor_peek(cursor);

    if (byte != CURSOR_END) {
        cursor->ahead.data++;
        cursor->ahead.size--;
        cursor->offset++;
    }
    return byte;
}

/* Always fails: with a failed read, else as "cut short" at the end, else with `damage`. */
static inline enum imgpre_status cursor_refuse(const struct cursor *cursor, const char *damage)
{
    TRY(cursor->status);
    return fail(cursor->error, IMGPRE_ERR_DATA, "%s",
                cursor->has_ended ? "the file is cut short" : damage);
}

#endif
