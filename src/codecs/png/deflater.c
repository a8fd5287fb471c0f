#include "codecs/png/deflater.h"

#include "codecs/png/chunks.h"
#include "codecs/png/isal.h"

enum {
    CHUNK_CAPACITY = 256 << 10,
    SMALL_LEVEL = 7,
    /*
     * Filtered rows are small noise and runs. A chance match far back costs more bits than its
     * bytes would, so looking only for runs gives smaller files: by 7% on blurred photos.
     */
    RUN_DISTANCE_BITS = 1,
};

#ifdef HAVE_ISAL

static enum imgpre_status start_isal(struct png_deflater *deflater, bool is_filtered)
{
    struct writer *writer = deflater->writer;
    struct isal_zstream *stream = arena_alloc(writer->arena, 1, sizeof(*stream));
    uint8_t *tokens = arena_alloc(writer->arena, ISAL_DEF_LVL1_DEFAULT, 1);

    if (!stream || !tokens)
        return fail_memory(writer->error);
    libisal.isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 1;
    stream->hist_bits = is_filtered ? RUN_DISTANCE_BITS : ISAL_DEF_MAX_HIST_BITS;
    stream->level_buf = tokens;
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    deflater->isal = stream;
    return IMGPRE_OK;
}

static enum imgpre_status run_isal(struct png_deflater *deflater, struct span *input, bool is_last,
                                   bool *is_done)
{
    struct isal_zstream *stream = deflater->isal;

    stream->next_in = (uint8_t *)input->data;
    stream->avail_in = (uint32_t)input->size;
    stream->end_of_stream = is_last;
    stream->next_out = deflater->chunk + deflater->chunk_size;
    stream->avail_out = (uint32_t)(CHUNK_CAPACITY - deflater->chunk_size);
    if (libisal.isal_deflate(stream) != COMP_OK)
        return fail(deflater->writer->error, IMGPRE_ERR_IO, "ISA-L could not compress the PNG");
    *input = (struct span){ stream->next_in, stream->avail_in };
    deflater->chunk_size = CHUNK_CAPACITY - stream->avail_out;
    *is_done = is_last ? stream->internal_state.state == ZSTATE_END : input->size == 0;
    return IMGPRE_OK;
}

#endif

static enum imgpre_status start_zlib(struct png_deflater *deflater, bool is_filtered)
{
    bool is_small = deflater->writer->options.compression == COMPRESS_SMALL;
    int strategy = Z_DEFAULT_STRATEGY;

    if (is_filtered)
        strategy = is_small ? Z_FILTERED : Z_RLE;
    if (deflateInit2(&deflater->zlib, is_small ? SMALL_LEVEL : Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS,
                     MAX_MEM_LEVEL, strategy) != Z_OK)
        return fail_memory(deflater->writer->error);
    return IMGPRE_OK;
}

static enum imgpre_status run_zlib(struct png_deflater *deflater, struct span *input, bool is_last,
                                   bool *is_done)
{
    z_stream *stream = &deflater->zlib;

    stream->next_in = input->data;
    stream->avail_in = (uInt)input->size;
    stream->next_out = deflater->chunk + deflater->chunk_size;
    stream->avail_out = (uInt)(CHUNK_CAPACITY - deflater->chunk_size);

    int result = deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);

    if (result != Z_OK && result != Z_STREAM_END)
        return fail(deflater->writer->error, IMGPRE_ERR_IO, "zlib could not compress the PNG");
    *input = (struct span){ stream->next_in, stream->avail_in };
    deflater->chunk_size = CHUNK_CAPACITY - stream->avail_out;
    *is_done = is_last ? result == Z_STREAM_END : input->size == 0;
    return IMGPRE_OK;
}

/* Compresses until the input is used up or the chunk is full. */
static enum imgpre_status run(struct png_deflater *deflater, struct span *input, bool is_last,
                              bool *is_done)
{
#ifdef HAVE_ISAL
    if (deflater->isal)
        return run_isal(deflater, input, is_last, is_done);
#endif
    return run_zlib(deflater, input, is_last, is_done);
}

enum imgpre_status png_deflater_start(struct png_deflater *deflater, struct writer *writer,
                                      bool is_filtered)
{
    deflater->writer = writer;
    deflater->chunk = arena_alloc(writer->arena, CHUNK_CAPACITY, 1);
    if (!deflater->chunk)
        return fail_memory(writer->error);
#ifdef HAVE_ISAL
    if (writer->options.compression == COMPRESS_FAST && library_is_present(&libisal.library))
        return start_isal(deflater, is_filtered);
#endif
    return start_zlib(deflater, is_filtered);
}

enum imgpre_status png_deflater_add(struct png_deflater *deflater, struct span input, bool is_last)
{
    for (bool is_done = false; !is_done;) {
        TRY(run(deflater, &input, is_last, &is_done));
        if (deflater->chunk_size == CHUNK_CAPACITY || (is_last && is_done)) {
            TRY(chunk_write(deflater->writer, "IDAT", deflater->chunk, deflater->chunk_size));
            deflater->chunk_size = 0;
        }
    }
    return IMGPRE_OK;
}

void png_deflater_close(struct png_deflater *deflater)
{
    deflateEnd(&deflater->zlib);
}
