/* The text of PNM, PAM and PFM files: words and numbers, between spaces and # comments. */
#ifndef CODECS_PNM_TEXT_H
#define CODECS_PNM_TEXT_H

#include "codecs/cursor.h"

enum { NETPBM_MAGIC_SIZE = 2 };

struct netpbm_word {
    char text[64];
};

/* True for "P", one of `kinds`, and then a space or a comment. */
bool netpbm_has_magic(struct span head, const char *kinds);

void netpbm_skip_space(struct cursor *cursor);

/* Both skip space first, and stop right after what they read. False if it is not there. */
bool netpbm_read_number(struct cursor *cursor, uint32_t *number);
bool netpbm_read_word(struct cursor *cursor, struct netpbm_word *word);

/* Passes the one space between a header and `data_size` bytes of binary samples. */
void netpbm_end_header(struct cursor *cursor, uint64_t data_size);

/* Always fails. */
enum imgpre_status netpbm_refuse_header(const struct cursor *cursor);

#endif
