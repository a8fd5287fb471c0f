/* Names are any bytes. These make them safe for a terminal, for JSON and for a shell. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/buffer.h"

/* The length of the well-formed UTF-8 character at `text`, or 0. The text must be terminated. */
size_t utf8_decode(const char *text, uint32_t *code_point);
bool utf8_is_valid(const char *text);

/* Control codes, direction overrides and bytes that are not UTF-8 become \n, \t or \xNN. */
void escape_for_terminal(struct buffer *out, const char *text);

/* A quoted JSON string. A byte that is not UTF-8 becomes the four characters \xNN. */
void escape_for_json(struct buffer *out, const char *text);

/* One shell word, quoted only if it needs to be. */
void escape_for_shell(struct buffer *out, const char *text);

#endif
