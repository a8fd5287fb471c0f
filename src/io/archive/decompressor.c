#include "io/archive/decompressor.h"

#include "io/archive/kind.h"
#include "io/archive/libarchive.h"

#ifdef HAVE_ARCHIVE

static enum imgpre_status read_stream(struct decompressor *self, struct span *bytes)
{
    *bytes = self->head;
    self->head.size = 0;
    return bytes->size ? IMGPRE_OK : byte_stream_read(&self->stream, bytes, self->error);
}

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
    struct decompressor *self = context;
    struct span bytes = { 0 };

    (void)archive;
    if (self->stream_status == IMGPRE_OK)
        self->stream_status = read_stream(self, &bytes);
    if (self->stream_status != IMGPRE_OK)
        return -1;
    self->is_exhausted = bytes.size == 0;
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static enum imgpre_status fail_filter(const struct decompressor *self)
{
    TRY(self->stream_status);
    return fail_archive(self->filter, self->is_exhausted, self->error);
}

/* In the raw format, all that is decompressed is one entry. */
static enum imgpre_status open_filter(struct decompressor *self)
{
    struct archive *filter = self->filter = libarchive.archive_read_new();
    struct archive_entry *entry;

    if (!filter || libarchive.archive_read_support_format_raw(filter) != ARCHIVE_OK ||
        libarchive.archive_read_support_filter_bzip2(filter) == ARCHIVE_FATAL ||
        libarchive.archive_read_support_filter_lz4(filter) == ARCHIVE_FATAL ||
        libarchive.archive_read_support_filter_xz(filter) == ARCHIVE_FATAL ||
        libarchive.archive_read_support_filter_zstd(filter) == ARCHIVE_FATAL)
        return fail_memory(self->error);
    if (libarchive.archive_read_open2(filter, self, NULL, supply, NULL, NULL) != ARCHIVE_OK ||
        libarchive.archive_read_next_header(filter, &entry) != ARCHIVE_OK)
        return fail_filter(self);
    return IMGPRE_OK;
}

static enum imgpre_status read_filter(struct decompressor *self, struct span *bytes)
{
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset;
    int result = libarchive.archive_read_data_block(self->filter, &data, &size, &offset);

    *bytes = (struct span){ data, size };
    return result == ARCHIVE_OK || result == ARCHIVE_EOF ? self->stream_status : fail_filter(self);
}

enum imgpre_status decompressor_read(struct decompressor *decompressor, struct span *bytes,
                                     struct imgpre_error *error)
{
    decompressor->error = error;
    if (!decompressor->has_begun) {
        decompressor->has_begun = true;
        TRY(byte_stream_read(&decompressor->stream, &decompressor->head, error));
        if (is_compressed(decompressor->head))
            TRY(open_filter(decompressor));
    }
    return decompressor->filter ? read_filter(decompressor, bytes)
                                : read_stream(decompressor, bytes);
}

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor->filter)
        libarchive.archive_read_free(decompressor->filter);
    byte_stream_free(&decompressor->stream);
}

#endif
