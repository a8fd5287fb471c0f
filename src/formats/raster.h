/* What the formats that store plain rows of samples have in common. */
#ifndef FORMATS_RASTER_H
#define FORMATS_RASTER_H

#include "formats/image_format.h"

/* Reverses the bytes of `count` items of 1, 2, 4 or 8 bytes. `dst` may equal `src`. */
void swap_bytes(void *dst, const void *src, size_t count, size_t size);

/* A `start` for formats that can skip rows but not columns. */
enum imgpre_status raster_start_at_any_row(struct reader *reader, struct rect *region);

/* A `stored_shape` for formats that hold every shape. */
struct shape raster_keep_shape(struct shape shape, const char *extension);

/* A `write` for formats that store rows as they are in memory. */
enum imgpre_status raster_write_rows(struct writer *writer, const struct view *rows);

/* Writes a header and frees it. */
enum imgpre_status raster_write_header(struct writer *writer, struct buffer *header);

enum imgpre_status refuse_colour_mask(struct reader *reader);

#endif
