/*
 * The fast path for plain baseline JPEG: gray, or YCbCr at 4:4:4, 4:2:2 or 4:2:0.
 *
 * It takes the header from a libjpeg codec that has been started, and leaves that codec and its
 * input as they are. It judges nothing: wherever libjpeg might warn, fail or depend on the CPU, it
 * gives up before it has delivered a pixel of that place, and the caller goes on with the codec.
 */
#ifndef CODECS_JPEG_FAST_ROWS_H
#define CODECS_JPEG_FAST_ROWS_H

#include "codecs/jpeg/format.h"

struct jpeg_fast_rows;

bool jpeg_is_plain(const struct jpeg_decompress_struct *codec);

/*
 * For a plain file whose scan is at `offset`. As in libjpeg, `region` starts at the left of an MCU,
 * and its sides are taken for the image's. NULL if memory is short.
 */
struct jpeg_fast_rows *jpeg_fast_rows_new(struct reader *reader,
                                          const struct jpeg_decompress_struct *codec,
                                          uint64_t offset, struct rect region);

/* Fills the region's next rows. False if it gives up. */
bool jpeg_fast_rows_read(struct jpeg_fast_rows *fast, const struct view *rows);

/* After the last row: whether all is well as far as libjpeg would read, or to the end marker. */
bool jpeg_fast_rows_finish(struct jpeg_fast_rows *fast, bool to_the_end);

/* How far into the file the scan has been decoded. */
uint64_t jpeg_fast_rows_position(const struct jpeg_fast_rows *fast);

#endif
