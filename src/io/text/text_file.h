/* Reading a text file whole, whatever its byte order mark and line ends. */
#ifndef IO_TEXT_TEXT_FILE_H
#define IO_TEXT_TEXT_FILE_H

#include "base/buffer.h"

/* In bytes. */
#define TEXT_LIST_LIMIT ((size_t)2048 << 20) /* lists of paths and tables of labels */
#define TEXT_SMALL_LIMIT ((size_t)64 << 20)  /* JSON, lists of classes and tables of numbers */

/*
 * Fills the empty `text`; the caller frees it, even after a failure. UTF-16 and UTF-32 become
 * UTF-8. Other bytes stay as they are, since file names need not be UTF-8. Every line end becomes
 * \n, and there is no NUL. A NULL path is standard input. Messages start with the path.
 */
enum imgpre_status text_file_read(const char *path, size_t limit, struct buffer *text,
                                  struct imgpre_error *error);

/* The same for bytes that are taken as they are. */
enum imgpre_status text_file_read_raw(const char *path, size_t limit, struct buffer *bytes,
                                      struct imgpre_error *error);

/* Does to bytes in memory what text_file_read does to those of a file. */
enum imgpre_status text_from_bytes(struct buffer *text, struct imgpre_error *error);

/* Replaces `text`, which is in an encoding that iconv knows, with its UTF-8. */
enum imgpre_status text_to_utf8(const char *encoding, struct buffer *text,
                                struct imgpre_error *error);

static inline const char *text_file_name(const char *path)
{
    return path ? path : "standard input";
}

/* The line, from 1, that holds the byte at `place`. */
size_t text_line_at(const char *text, const char *place);

/* Puts "PATH: line N: " before the message. */
void error_at_line(struct imgpre_error *error, const char *path, size_t line);

#define fail_at_line(error, path, line, ...) \
    (error_set(error, __VA_ARGS__), error_at_line(error, path, line), IMGPRE_ERR_DATA)

#endif
