/* What the formats that store plain rows of samples have in common. */
#ifndef CODECS_RASTER_H
#define CODECS_RASTER_H

#include <string.h>

#include "base/bytes.h"
#include "codecs/image_format.h"

/* Where a file keeps its uncompressed rows. */
struct stored_rows {
    uint64_t offset;
    size_t size;   /* of one row */
    size_t stride; /* with its padding */
    bool is_bottom_up;
};

/* One past the last row's last sample. Saturates. */
uint64_t stored_rows_end(const struct stored_rows *rows, int height);

/* Fails as "cut short" unless the file is at least that long. */
enum imgpre_status raster_need_size(struct reader *reader, uint64_t size);

/* Row y of the image. It stays valid until the next call on the source. */
enum imgpre_status stored_rows_get(const struct stored_rows *rows, struct reader *reader, int y,
                                   const uint8_t **row);

/* Checks a header's size and channels, and makes them the reader's shape. */
enum imgpre_status raster_set_shape(struct reader *reader, int64_t width, int64_t height,
                                    int channels, enum sample_type type);

/* A `start` for formats that can skip rows but not columns. */
enum imgpre_status raster_start_at_any_row(struct reader *reader, struct rect *region);

/* A `stored_shape` for formats that hold every shape. */
struct shape raster_keep_shape(struct shape shape, const char *extension);

/* A `write` for formats that store rows as they are in memory. */
enum imgpre_status raster_write_rows(struct writer *writer, const struct view *rows);

enum bit_sense { ONE_IS_WHITE, ONE_IS_BLACK };

/* Eight grays to a byte, the first in its top bit. The darker half is black. Gives the size. */
size_t pack_bits(uint8_t *bits, const uint8_t *grays, size_t count, enum bit_sense sense);

/* Writes a header and frees it. */
enum imgpre_status raster_write_header(struct writer *writer, struct buffer *header);

#endif
