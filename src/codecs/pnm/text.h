/* The text of PNM, PAM and PFM files: words and numbers, between spaces and # comments. */
#ifndef CODECS_PNM_TEXT_H
#define CODECS_PNM_TEXT_H

#include "codecs/cursor.h"

struct netpbm_word {
    char text[64];
};

bool netpbm_ends_word(int byte);

/* If one starts here. Stops before the end of its line. */
void netpbm_skip_comment(struct cursor *cursor);

/* And comments. */
void netpbm_skip_space(struct cursor *cursor);

/* Both skip space first, and stop right after what they read. False if it is not there. */
bool netpbm_read_number(struct cursor *cursor, uint32_t *number);
bool netpbm_read_word(struct cursor *cursor, struct netpbm_word *word);

#endif
