/* The strips or tiles that a TIFF's samples are cut into. */
#ifndef CODECS_TIFF_BLOCKS_H
#define CODECS_TIFF_BLOCKS_H

#include "codecs/image_format.h"
#include "codecs/tiff/library.h"

struct tiff_blocks {
    struct extent size;
    bool is_tiled;
    bool is_sparse; /* some are omitted */
};

/* Checks that the file holds every block. Comes after the reader has its shape. */
enum imgpre_status tiff_blocks_read(struct tiff_blocks *blocks, TIFF *tiff, bool may_be_sparse,
                                    struct reader *reader);

/* GDAL stores no block that holds only the no-data value, and gives it no offset and no size. */
bool tiff_block_is_omitted(TIFF *tiff, uint32_t block);

#endif
