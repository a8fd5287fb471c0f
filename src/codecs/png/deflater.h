/* Compresses filtered rows into IDAT chunks: by ISA-L for speed, or by zlib. */
#ifndef CODECS_PNG_DEFLATER_H
#define CODECS_PNG_DEFLATER_H

#define ZLIB_CONST
#include <zlib.h>

#include "codecs/image_format.h"

struct isal_zstream;

struct png_deflater {
    struct writer *writer;
    struct isal_zstream *isal; /* NULL if zlib is used */
    z_stream zlib;
    uint8_t *chunk;
    size_t chunk_size; /* so far */
};

/* `deflater` must be zeroed. Close it whatever the result. */
enum imgpre_status png_deflater_start(struct png_deflater *deflater, struct writer *writer,
                                      bool is_filtered);

/* ISA-L's output depends on how its input is divided, so divide it the same way every time. */
enum imgpre_status png_deflater_add(struct png_deflater *deflater, struct span input, bool is_last);
void png_deflater_close(struct png_deflater *deflater);

#endif
