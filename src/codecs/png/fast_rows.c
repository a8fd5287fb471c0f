#include "codecs/png/fast_rows.h"

#ifdef HAVE_ISAL

#include "base/bytes.h"
#include "codecs/png/chunks.h"
#include "codecs/png/isal.h"
#include "kernels/dsp.h"

/* Each call to ISA-L copies its 32 KB of history, so it should give much more than that. */
enum { BATCH_SIZE = 256 << 10 };

struct png_fast_rows {
    struct inflate_state stream;
    struct reader *reader;

    struct chunk chunk;
    uint32_t chunk_taken; /* bytes of it that the stream has been given */
    uint32_t crc;         /* of those */

    size_t row_size;
    int batch_rows, rows_to_inflate;
    uint8_t *batch; /* rows as stored: a filter's number, and then the differences */
    const uint8_t *next_row, *batch_end;
    uint8_t *above; /* the last row given out */
};

static enum imgpre_status enter_chunk(struct png_fast_rows *rows, uint64_t offset)
{
    TRY(chunk_locate(rows->reader, offset, &rows->chunk));
    if (chunk_end(&rows->chunk) > rows->reader->source->size)
        return fail_png_cut_short(rows->reader);
    if (!chunk_is(&rows->chunk, "IDAT"))
        return fail_png_damaged(rows->reader, "not enough image data");
    rows->chunk_taken = 0;
    rows->crc = chunk_crc(0, rows->chunk.type, CHUNK_TYPE_SIZE);
    return IMGPRE_OK;
}

static enum imgpre_status check_crc(struct png_fast_rows *rows)
{
    uint8_t stored[CHUNK_CRC_SIZE];

    TRY(source_read(rows->reader->source, rows->chunk.offset + rows->chunk.size, stored,
                    sizeof(stored), rows->reader->error));
    if (load_be32(stored) != rows->crc)
        return fail_png_damaged(rows->reader, "IDAT: CRC error");
    return IMGPRE_OK;
}

/* Points the stream at more of this chunk. */
static enum imgpre_status take_from_chunk(struct png_fast_rows *rows)
{
    struct span bytes;

    TRY(source_peek(rows->reader->source, rows->chunk.offset + rows->chunk_taken, 1, &bytes,
                    rows->reader->error));
    bytes.size = min_size(bytes.size, rows->chunk.size - rows->chunk_taken);
    rows->chunk_taken += (uint32_t)bytes.size;
    rows->crc = chunk_crc(rows->crc, bytes.data, bytes.size);
    rows->stream.next_in = (uint8_t *)bytes.data;
    rows->stream.avail_in = (uint32_t)bytes.size;
    return IMGPRE_OK;
}

static enum imgpre_status take_input(struct png_fast_rows *rows)
{
    while (rows->chunk_taken == rows->chunk.size) {
        TRY(check_crc(rows));
        TRY(enter_chunk(rows, chunk_end(&rows->chunk)));
    }
    return take_from_chunk(rows);
}

static bool has_ended(const struct png_fast_rows *rows)
{
    return rows->stream.block_state == ISAL_BLOCK_FINISH;
}

/* Inflates until the batch holds `size` bytes or the stream ends. */
static enum imgpre_status inflate_batch(struct png_fast_rows *rows, size_t size)
{
    struct inflate_state *stream = &rows->stream;

    stream->next_out = rows->batch;
    stream->avail_out = (uint32_t)size;
    while (!has_ended(rows)) {
        int result = libisal.isal_inflate(stream);

        if (result == ISAL_INCORRECT_CHECKSUM)
            return fail_png_damaged(rows->reader, "IDAT: incorrect data check");
        if (result != ISAL_DECOMP_OK)
            return fail_png_damaged(rows->reader, "IDAT: invalid compressed data");
        if (stream->avail_out == 0)
            break;
        if (stream->avail_in == 0 && !has_ended(rows))
            TRY(take_input(rows));
    }
    rows->next_row = rows->batch;
    rows->batch_end = stream->next_out;
    return IMGPRE_OK;
}

static enum imgpre_status inflate_rows(struct png_fast_rows *rows)
{
    int count = min_int(rows->batch_rows, rows->rows_to_inflate);

    rows->rows_to_inflate -= count;
    TRY(inflate_batch(rows, (size_t)count * (rows->row_size + 1)));
    if (rows->stream.avail_out > 0)
        return fail_png_damaged(rows->reader, "not enough image data");
    return IMGPRE_OK;
}

enum imgpre_status png_fast_rows_start(struct png_fast_rows **rows_out, struct reader *reader,
                                       uint64_t offset)
{
    struct png_fast_rows *rows = arena_alloc(reader->arena, 1, sizeof(*rows));

    if (!rows)
        return fail_memory(reader->error);
    rows->reader = reader;
    rows->row_size = shape_row_size(reader->info.shape);
    rows->rows_to_inflate = reader->info.shape.height;
    rows->batch_rows = (int)(BATCH_SIZE / (rows->row_size + 1)) + 1;
    rows->batch = arena_alloc(reader->arena, (size_t)rows->batch_rows, rows->row_size + 1);
    rows->next_row = rows->batch_end = rows->batch;
    rows->above = arena_zalloc(reader->arena, rows->row_size, 1);
    if (!rows->batch || !rows->above)
        return fail_memory(reader->error);

    libisal.isal_inflate_init(&rows->stream);
    rows->stream.crc_flag = ISAL_ZLIB;
    *rows_out = rows;
    TRY(enter_chunk(rows, offset));
    return take_input(rows);
}

enum imgpre_status png_fast_rows_read(struct png_fast_rows *rows, const struct view *view)
{
    const uint8_t *above = rows->above;

    for (int y = view->rect.y; y < rect_bottom(view->rect); y++) {
        if (rows->next_row == rows->batch_end)
            TRY(inflate_rows(rows));

        const uint8_t *stored = rows->next_row;
        uint8_t *row = view_row(view, y);

        if (stored[0] >= ROW_FILTER_COUNT)
            return fail_png_damaged(rows->reader, "bad adaptive filter value");
        rows->reader->dsp->png.unfilter((enum row_filter)stored[0], row, stored + 1, above,
                                        rows->row_size, view->pixel_size);
        rows->next_row += rows->row_size + 1;
        above = row;
    }
    memmove(rows->above, above, rows->row_size);
    return IMGPRE_OK;
}

enum imgpre_status png_fast_rows_finish(struct png_fast_rows *rows, bool *has_surplus)
{
    while (!has_ended(rows)) {
        TRY(inflate_batch(rows, BATCH_SIZE));
        if (rows->batch_end != rows->batch)
            *has_surplus = true;
    }
    while (rows->chunk_taken < rows->chunk.size)
        TRY(take_from_chunk(rows));
    return check_crc(rows);
}

#endif
