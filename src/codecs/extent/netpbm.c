/* PNM, PAM and PFM: the header gives the size of binary samples, and text ends at the next "P". */
#include <string.h>

#include "base/size.h"
#include "codecs/extent/formats.h"
#include "codecs/pnm/text.h"

enum { LONGEST_HEADER = 1 << 20 };

struct raster {
    uint32_t width, height, depth, max;
};

static bool read_pam_header(struct cursor *cursor, struct raster *raster)
{
    const struct {
        const char *name;
        uint32_t *value;
    } fields[] = { { "WIDTH", &raster->width },
                   { "HEIGHT", &raster->height },
                   { "DEPTH", &raster->depth },
                   { "MAXVAL", &raster->max } };
    struct netpbm_word word;

    while (netpbm_read_word(cursor, &word)) {
        if (strcmp(word.text, "ENDHDR") == 0)
            return true;
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            if (strcmp(word.text, fields[i].name) == 0 &&
                !netpbm_read_number(cursor, fields[i].value))
                return false;
        }
    }
    return false;
}

static bool read_header(struct cursor *cursor, int kind, size_t *data_size)
{
    struct raster raster = { .depth = kind == '6' || kind == 'F' ? 3 : 1 };
    bool is_float = kind == 'F' || kind == 'f';
    struct netpbm_word scale;

    if (kind == '7' ? !read_pam_header(cursor, &raster)
                    : !netpbm_read_number(cursor, &raster.width) ||
                          !netpbm_read_number(cursor, &raster.height))
        return false;
    if (is_float && !netpbm_read_word(cursor, &scale))
        return false;
    if ((kind == '5' || kind == '6') && !netpbm_read_number(cursor, &raster.max))
        return false;

    size_t sample = is_float ? sizeof(float) : 1U + (raster.max > UINT8_MAX);
    size_t row = kind == '4' ? size_add(raster.width, 7) / 8
                             : size_mul(size_mul(raster.width, raster.depth), sample);

    *data_size = size_mul(row, raster.height);
    netpbm_end_header(cursor, 0);
    return true;
}

static bool pass_text(struct inflow *inflow, uint64_t *end)
{
    bool is_comment = false;
    const uint8_t *byte;

    for (*end = NETPBM_MAGIC_SIZE; (byte = inflow_at(inflow, *end, 1)); ++*end) {
        is_comment = *byte == '#' || (is_comment && *byte != '\n' && *byte != '\r');
        if (!is_comment && *byte > '9')
            break;
    }
    return true;
}

bool netpbm_extent(struct inflow *inflow, uint64_t *end)
{
    int kind = inflow_ahead(inflow).data[1];

    if (kind <= '3')
        return pass_text(inflow, end);

    /* A header that is not all there yet is read again with more. */
    for (;;) {
        struct span ahead = inflow_ahead(inflow);
        struct source source = { 0 };
        struct cursor cursor = cursor_at(&(struct reader){ .source = &source }, NETPBM_MAGIC_SIZE);
        size_t data_size = 0;

        source_open_memory(&source, ahead.data, ahead.size);

        bool is_read = read_header(&cursor, kind, &data_size);

        if (!cursor.has_ended) {
            *end = is_read ? size_add((size_t)cursor.offset, data_size) : 0;
            return is_read;
        }
        if (ahead.size > LONGEST_HEADER || !inflow_reach(inflow, ahead.size + 1))
            return false;
    }
}
