/* PNM, PAM and PFM: the header gives the size of binary samples, and text ends at the next "P". */

#include "base/size.h"
#include "codecs/extent/formats.h"
#include "codecs/pnm/header.h"

enum { LONGEST_HEADER = 1 << 20 };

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
    if (netpbm_has_magic(inflow_ahead(inflow), "123"))
        return pass_text(inflow, end);

    /* A header that is not all there yet is read again with more. */
    for (;;) {
        struct span ahead = inflow_ahead(inflow);
        struct source source = { 0 };
        struct cursor cursor = { &source };
        struct netpbm_header header;

        source_open_memory(&source, ahead.data, ahead.size);

        bool is_read = netpbm_read_header(&cursor, &header) == IMGPRE_OK &&
                       netpbm_end_header(&cursor, 0) == IMGPRE_OK;

        if (!cursor.has_ended) {
            size_t data_size = size_mul(netpbm_row_size(&header), header.height);

            *end = is_read ? size_add((size_t)cursor.offset, data_size) : 0;
            return is_read;
        }
        if (ahead.size > LONGEST_HEADER || !inflow_reach(inflow, ahead.size + 1))
            return false;
    }
}
