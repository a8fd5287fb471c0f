/* The chunks of a PNG file: a length, a type, data and a CRC. */
#ifndef CODECS_PNG_CHUNKS_H
#define CODECS_PNG_CHUNKS_H

#include <string.h>

#include "codecs/image_format.h"

#define SIGNATURE_OF_PNG "\x89PNG\r\n\x1a\n"
/* An iTXt chunk's keyword, and its fields for plain text in no language. Its last NUL counts. */
#define XMP_CHUNK_PREFIX "XML:com.adobe.xmp\0\0\0\0"
enum { SIGNATURE_SIZE = 8, CHUNK_HEADER_SIZE = 8, CHUNK_TYPE_SIZE = 4, CHUNK_CRC_SIZE = 4 };

/* The id of the extra that holds what follows the last chunk. No chunk's type is this. */
enum { EXTRA_AFTER_END = 0 };

struct chunk {
    char type[CHUNK_TYPE_SIZE];
    uint32_t size;
    uint64_t offset; /* of the data */
};

static inline bool chunk_is(const struct chunk *chunk, const char *type)
{
    return memcmp(chunk->type, type, CHUNK_TYPE_SIZE) == 0;
}

/* Where the next chunk starts. */
static inline uint64_t chunk_end(const struct chunk *chunk)
{
    return chunk->offset + chunk->size + CHUNK_CRC_SIZE;
}

/* Reads the header at `offset`. The chunk is not all there if it ends past the source's size. */
enum imgpre_status chunk_locate(struct reader *reader, uint64_t offset, struct chunk *chunk);

/* Start with a `crc` of 0, and the chunk's type. */
uint32_t chunk_crc(uint32_t crc, const void *data, size_t size);

enum imgpre_status chunk_write(struct writer *writer, const char *type, const void *data,
                               size_t size);

static inline enum imgpre_status fail_png_cut_short(struct reader *reader)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "the PNG file is cut short");
}

static inline enum imgpre_status fail_png_damaged(struct reader *reader, const char *how)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "the PNG file is damaged (%s)", how);
}

#endif
