/*
 * The rows of a PNG that is not interlaced and needs no conversion, by ISA-L's inflate and the SIMD
 * filters. It checks what libpng checks: each IDAT chunk's CRC, and the Adler-32 of the pixels.
 */
#ifndef CODECS_PNG_FAST_ROWS_H
#define CODECS_PNG_FAST_ROWS_H

#include "codecs/image_format.h"

struct png_fast_rows;

#ifdef HAVE_ISAL

/* `offset` is that of the first IDAT chunk. The reader's shape must be u8. */
enum imgpre_status png_fast_rows_start(struct png_fast_rows **rows, struct reader *reader,
                                       uint64_t offset);
enum imgpre_status png_fast_rows_read(struct png_fast_rows *rows, const struct view *view);

/* Reads on to the checksums, and tells whether there were data beyond the last row. */
enum imgpre_status png_fast_rows_finish(struct png_fast_rows *rows, bool *has_surplus);

#endif

#endif
