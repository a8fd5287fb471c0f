#include "codecs/pnm/header.h"

#include <string.h>

#include "base/number.h"
#include "codecs/pnm/text.h"

bool netpbm_has_magic(struct span head, const char *kinds)
{
    return head.size > NETPBM_MAGIC_SIZE && head.data[0] == 'P' && head.data[1] != '\0' &&
           strchr(kinds, head.data[1]) && netpbm_ends_word(head.data[2]);
}

static bool read_size(struct cursor *cursor, struct netpbm_header *header)
{
    return netpbm_read_number(cursor, &header->width) &&
           netpbm_read_number(cursor, &header->height);
}

static bool read_pnm(struct cursor *cursor, struct netpbm_header *header, int kind)
{
    header->is_text = kind <= '3';
    header->is_bitmap = kind == '1' || kind == '4';
    header->depth = kind == '3' || kind == '6' ? 3 : 1;
    header->max = 1;
    return read_size(cursor, header) &&
           (header->is_bitmap || netpbm_read_number(cursor, &header->max));
}

static bool read_pfm(struct cursor *cursor, struct netpbm_header *header, int kind)
{
    struct netpbm_word word;

    header->depth = kind == 'F' ? 3 : 1;
    return read_size(cursor, header) && netpbm_read_word(cursor, &word) &&
           number_parse(word.text, &header->scale) && header->scale != 0;
}

static uint32_t *find_pam_field(struct netpbm_header *header, const char *name)
{
    if (strcmp(name, "WIDTH") == 0)
        return &header->width;
    if (strcmp(name, "HEIGHT") == 0)
        return &header->height;
    if (strcmp(name, "DEPTH") == 0)
        return &header->depth;
    return strcmp(name, "MAXVAL") == 0 ? &header->max : NULL;
}

/* The depth says what the samples are, so of TUPLTYPE's free words only CMYK matters. */
static bool read_pam(struct cursor *cursor, struct netpbm_header *header)
{
    struct netpbm_word word;
    bool is_in_tuple_type = false;

    while (netpbm_read_word(cursor, &word)) {
        uint32_t *field = find_pam_field(header, word.text);

        if (strcmp(word.text, "ENDHDR") == 0)
            return true;
        is_in_tuple_type = !field && (is_in_tuple_type || strcmp(word.text, "TUPLTYPE") == 0);
        if (is_in_tuple_type)
            header->is_cmyk |= strncmp(word.text, "CMYK", 4) == 0;
        else if (!field || !netpbm_read_number(cursor, field))
            break;
    }
    return false;
}

enum imgpre_status netpbm_read_header(struct cursor *cursor, struct netpbm_header *header)
{
    cursor_take(cursor);

    int kind = cursor_take(cursor);
    bool is_read;

    *header = (struct netpbm_header){ 0 };
    if (kind == '7')
        is_read = read_pam(cursor, header);
    else if (kind == 'F' || kind == 'f')
        is_read = read_pfm(cursor, header, kind);
    else
        is_read = read_pnm(cursor, header, kind);
    return is_read ? IMGPRE_OK : cursor_refuse(cursor, "the header is damaged");
}

size_t netpbm_row_size(const struct netpbm_header *header)
{
    size_t samples = size_mul(header->width, header->depth);

    if (header->is_bitmap)
        return size_round_up(samples, 8) / 8;
    if (header->scale != 0)
        return size_mul(samples, sizeof(float));
    return size_mul(samples, header->max > UINT8_MAX ? 2 : 1);
}

enum imgpre_status netpbm_end_header(struct cursor *cursor, uint64_t data_size)
{
    netpbm_skip_comment(cursor);
    /* After CR, an LF may be the first sample or part of a Windows line end. The size tells. */
    if (cursor_take(cursor) == '\r' && cursor_peek(cursor) == '\n' &&
        cursor->source->size - cursor->offset > data_size)
        cursor_take(cursor);
    return cursor->status;
}
