#include "codecs/webp/chunks.h"

#include "codecs/raster.h"

enum { FRAME_HEADER_SIZE = 16, CANVAS_HEADER_SIZE = 10 };
enum { FLAG_ANIMATION = 2, FLAG_ALPHA = 16 };
enum { FRAME_CLEARS = 1, FRAME_REPLACES = 2 };

static int load_le24(const uint8_t *bytes)
{
    return load_le16(bytes) | bytes[2] << 16;
}

static uint64_t end_of(uint64_t offset, uint64_t size)
{
    return offset + size + size % 2;
}

enum imgpre_status webp_find_end(struct reader *reader, uint64_t *end)
{
    uint8_t header[WEBP_CHUNK_HEADER_SIZE];

    TRY(source_read(reader->source, 0, header, sizeof header, reader->error));
    *end = sizeof header + (uint64_t)load_le32(header + WEBP_NAME_SIZE);
    return IMGPRE_OK;
}

enum imgpre_status webp_next_chunk(struct reader *reader, struct webp_chunk *chunk)
{
    const struct frame_list *list = reader->frame.list;
    uint64_t at = chunk->offset ? end_of(chunk->offset, chunk->size) : WEBP_FIRST_CHUNK;
    uint8_t header[WEBP_CHUNK_HEADER_SIZE];
    uint64_t end;

    TRY(webp_find_end(reader, &end));
    if (list && at + sizeof header + FRAME_HEADER_SIZE == frame_list_at(list, 0)->offset) {
        const struct frame *last = frame_list_at(list, list->count - 1);

        at = list->is_broken ? end : end_of(last->offset, last->size);
    }
    *chunk = (struct webp_chunk){ "" };
    if (at + sizeof header > end)
        return IMGPRE_OK;
    TRY(source_read(reader->source, at, header, sizeof header, reader->error));
    memcpy(chunk->name, header, WEBP_NAME_SIZE);
    chunk->offset = at + sizeof header;
    chunk->size = load_le32(header + WEBP_NAME_SIZE);
    return IMGPRE_OK;
}

/* Leaves `header` zeroed if the file has none. */
static enum imgpre_status read_canvas_header(struct reader *reader, struct webp_chunk *chunk,
                                             uint8_t header[static CANVAS_HEADER_SIZE])
{
    TRY(webp_next_chunk(reader, chunk));
    if (strcmp(chunk->name, "VP8X") != 0)
        return IMGPRE_OK;
    return source_read(reader->source, chunk->offset, header, CANVAS_HEADER_SIZE, reader->error);
}

enum imgpre_status webp_read_canvas(struct reader *reader)
{
    uint8_t header[CANVAS_HEADER_SIZE] = { 0 };

    TRY(read_canvas_header(reader, &(struct webp_chunk){ "" }, header));
    return raster_set_shape(reader, load_le24(header + 4) + 1, load_le24(header + 7) + 1,
                            header[0] & FLAG_ALPHA ? 4 : 3, SAMPLE_U8);
}

static enum imgpre_status add_frame(struct reader *reader, struct frame_list *list,
                                    const struct webp_chunk *chunk)
{
    uint8_t header[FRAME_HEADER_SIZE];

    if (chunk->size < sizeof header)
        return fail(reader->error, IMGPRE_ERR_DATA, "the WebP data are damaged");
    TRY(raster_need_size(reader, chunk->offset + chunk->size));
    TRY(source_read(reader->source, chunk->offset, header, sizeof header, reader->error));

    const struct frame frame = {
        .offset = chunk->offset + sizeof header,
        .size = chunk->size - sizeof header,
        .rect = { 2 * load_le24(header), 2 * load_le24(header + 3), load_le24(header + 6) + 1,
                  load_le24(header + 9) + 1 },
        .disposal = header[15] & FRAME_CLEARS ? DISPOSE_CLEAR : DISPOSE_KEEP,
        .blends = !(header[15] & FRAME_REPLACES),
    };

    return frame_list_add(list, frame, reader->error);
}

enum imgpre_status webp_list_frames(struct reader *reader, struct frame_list *list)
{
    uint8_t header[CANVAS_HEADER_SIZE] = { 0 };
    struct webp_chunk chunk = { "" };

    TRY(read_canvas_header(reader, &chunk, header));
    while (header[0] & FLAG_ANIMATION && chunk.name[0]) {
        TRY(strcmp(chunk.name, "ANMF") == 0 ? add_frame(reader, list, &chunk)
                                            : raster_need_size(reader, chunk.offset + chunk.size));
        TRY(webp_next_chunk(reader, &chunk));
    }
    return IMGPRE_OK;
}
