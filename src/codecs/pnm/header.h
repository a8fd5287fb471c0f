/* The headers of PNM, PAM and PFM files. */
#ifndef CODECS_PNM_HEADER_H
#define CODECS_PNM_HEADER_H

#include "codecs/cursor.h"

enum { NETPBM_MAGIC_SIZE = 2 };

struct netpbm_header {
    uint32_t width, height, depth;
    uint32_t max; /* of integers */
    double scale; /* of floats, and otherwise 0 */
    bool is_text;
    bool is_bitmap; /* PBM: packed bits, and 1 is black */
    bool is_cmyk;
};

/* True for "P", one of `kinds`, and then a space or a comment. */
bool netpbm_has_magic(struct span head, const char *kinds);

/* From the start of a file that has its magic, up to the header's last word. No range is checked.
 */
enum imgpre_status netpbm_read_header(struct cursor *cursor, struct netpbm_header *header);

/* Of binary samples. Saturates. */
size_t netpbm_row_size(const struct netpbm_header *header);

/* Passes the one space between a header and `data_size` bytes of binary samples. */
enum imgpre_status netpbm_end_header(struct cursor *cursor, uint64_t data_size);

#endif
