#include "codecs/pnm/text.h"

#include <string.h>

static bool is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static bool ends_word(int byte)
{
    return is_space(byte) || byte == '#' || byte == CURSOR_END;
}

bool netpbm_has_magic(struct span head, const char *kinds)
{
    return head.size > NETPBM_MAGIC_SIZE && head.data[0] == 'P' && head.data[1] != '\0' &&
           strchr(kinds, head.data[1]) && ends_word(head.data[2]);
}

/* Stops before the end of the line. */
static void skip_comment(struct cursor *cursor)
{
    int byte = cursor_peek(cursor);

    if (byte != '#')
        return;
    for (; byte != '\n' && byte != '\r' && byte != CURSOR_END; byte = cursor_peek(cursor))
        cursor_take(cursor);
}

void netpbm_skip_space(struct cursor *cursor)
{
    for (skip_comment(cursor); is_space(cursor_peek(cursor)); skip_comment(cursor))
        cursor_take(cursor);
}

bool netpbm_read_number(struct cursor *cursor, uint32_t *number)
{
    uint64_t value = 0;

    netpbm_skip_space(cursor);
    if (!is_digit(cursor_peek(cursor)))
        return false;
    while (value <= UINT32_MAX && is_digit(cursor_peek(cursor)))
        value = value * 10 + (unsigned)(cursor_take(cursor) - '0');
    *number = (uint32_t)value;
    return value <= UINT32_MAX && ends_word(cursor_peek(cursor)) && cursor->status == IMGPRE_OK;
}

bool netpbm_read_word(struct cursor *cursor, struct netpbm_word *word)
{
    size_t length = 0;

    netpbm_skip_space(cursor);
    while (length + 1 < sizeof word->text && !ends_word(cursor_peek(cursor)))
        word->text[length++] = (char)cursor_take(cursor);
    word->text[length] = '\0';
    return length > 0 && ends_word(cursor_peek(cursor)) && cursor->status == IMGPRE_OK;
}

void netpbm_end_header(struct cursor *cursor, uint64_t data_size)
{
    skip_comment(cursor);
    /* After CR, an LF may be the first sample or part of a Windows line end. The size tells. */
    if (cursor_take(cursor) == '\r' && cursor_peek(cursor) == '\n' &&
        cursor->reader->source->size - cursor->offset > data_size)
        cursor_take(cursor);
}

enum imgpre_status netpbm_refuse_header(const struct cursor *cursor)
{
    return cursor_refuse(cursor, "the header is damaged");
}
