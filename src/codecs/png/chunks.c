#include "codecs/png/chunks.h"

#include <zlib.h>

#include "base/bytes.h"
#include "codecs/png/isal.h"

enum imgpre_status chunk_locate(struct reader *reader, uint64_t offset, struct chunk *chunk)
{
    struct span header;

    *chunk = (struct chunk){ .offset = offset + CHUNK_HEADER_SIZE };
    TRY(source_peek(reader->source, offset, CHUNK_HEADER_SIZE, &header, reader->error));
    if (header.size >= CHUNK_HEADER_SIZE) {
        chunk->size = load_be32(header.data);
        memcpy(chunk->type, header.data + 4, CHUNK_TYPE_SIZE);
    }
    return IMGPRE_OK;
}

uint32_t chunk_crc(uint32_t crc, const void *data, size_t size)
{
#ifdef HAVE_ISAL
    if (library_is_present(&libisal.library))
        return libisal.crc32_gzip_refl(crc, data, size);
#endif
    return (uint32_t)crc32_z(crc, data, size);
}

enum imgpre_status chunk_write(struct writer *writer, const char *type, const void *data,
                               size_t size)
{
    uint8_t header[CHUNK_HEADER_SIZE];
    uint8_t crc[CHUNK_CRC_SIZE];

    store_be32(header, (uint32_t)size);
    memcpy(header + 4, type, CHUNK_TYPE_SIZE);
    store_be32(crc, chunk_crc(chunk_crc(0, type, CHUNK_TYPE_SIZE), data, size));
    TRY(sink_write(writer->sink, header, sizeof(header), writer->error));
    TRY(sink_write(writer->sink, data, size, writer->error));
    return sink_write(writer->sink, crc, sizeof(crc), writer->error);
}
