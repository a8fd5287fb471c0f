#include "codecs/pnm/text.h"

static bool is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

bool netpbm_ends_word(int byte)
{
    return is_space(byte) || byte == '#' || byte == CURSOR_END;
}

void netpbm_skip_comment(struct cursor *cursor)
{
    int byte = cursor_peek(cursor);

    if (byte != '#')
        return;
    for (; byte != '\n' && byte != '\r' && byte != CURSOR_END; byte = cursor_peek(cursor))
        cursor_take(cursor);
}

void netpbm_skip_space(struct cursor *cursor)
{
    for (netpbm_skip_comment(cursor); is_space(cursor_peek(cursor)); netpbm_skip_comment(cursor))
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
    return value <= UINT32_MAX && netpbm_ends_word(cursor_peek(cursor)) &&
           cursor->status == IMGPRE_OK;
}

bool netpbm_read_word(struct cursor *cursor, struct netpbm_word *word)
{
    size_t length = 0;

    netpbm_skip_space(cursor);
    while (length + 1 < sizeof word->text && !netpbm_ends_word(cursor_peek(cursor)))
        word->text[length++] = (char)cursor_take(cursor);
    word->text[length] = '\0';
    return length > 0 && netpbm_ends_word(cursor_peek(cursor)) && cursor->status == IMGPRE_OK;
}
