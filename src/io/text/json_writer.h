/*
 * Writing JSON into a buffer. Each value takes a `key`, which is NULL in an array and at the top.
 * Ending the outermost object or array ends the line.
 */
#ifndef IO_TEXT_JSON_WRITER_H
#define IO_TEXT_JSON_WRITER_H

#include "base/buffer.h"

enum json_layout {
    JSON_INLINE, /* all on one line */
    JSON_TALL,   /* each member on a line of its own */
};

/* Set `out`, and zero the rest. It nests up to 32 deep. */
struct json_writer {
    struct buffer *out;

    int depth;
    uint32_t arrays, tall; /* a bit for each depth */
    bool has_member;       /* in the innermost object or array */
};

void json_begin_object(struct json_writer *json, const char *key, enum json_layout layout);
void json_begin_array(struct json_writer *json, const char *key, enum json_layout layout);
void json_end(struct json_writer *json);

/* NULL is written as null, and a byte that is not UTF-8 as the four characters \xNN. */
void json_add_text(struct json_writer *json, const char *key, const char *text);

/* The same in an object, followed by KEY_hex with the exact bytes if they are not UTF-8. */
void json_add_name(struct json_writer *json, const char *key, const char *name);

void json_add_integer(struct json_writer *json, const char *key, int64_t value);
void json_add_integers(struct json_writer *json, const char *key, const int64_t *values, int count);
void json_add_count(struct json_writer *json, const char *key, uint64_t count);

/* What is not finite is written as null. */
void json_add_number(struct json_writer *json, const char *key, double value);
void json_add_numbers(struct json_writer *json, const char *key, const double *values, int count);

/* As 16 hexadecimal digits, since JSON readers round integers this large. */
void json_add_hash(struct json_writer *json, const char *key, uint64_t hash);

void json_add_flag(struct json_writer *json, const char *key, bool value);
void json_add_null(struct json_writer *json, const char *key);

/* A value that is JSON already. */
void json_add_verbatim(struct json_writer *json, const char *key, const char *value, size_t length);

#endif
