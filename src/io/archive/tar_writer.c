#include "io/archive/tar_writer.h"

#include "io/archive/libarchive.h"

#ifdef HAVE_ARCHIVE

static la_ssize_t pass_on(struct archive *archive, void *context, const void *data, size_t size)
{
    struct tar_writer *writer = context;

    (void)archive;
    if (writer->sink && writer->status == IMGPRE_OK)
        writer->status = sink_write(writer->sink, data, size, &writer->error);
    return (la_ssize_t)size;
}

/* The sink's failures are kept from libarchive, so all that it can lack is memory. */
static enum imgpre_status outcome(const struct tar_writer *writer, bool has_worked,
                                  struct imgpre_error *error)
{
    if (writer->status != IMGPRE_OK)
        return fail(error, writer->status, "%s", writer->error.message);
    return has_worked ? IMGPRE_OK : fail_memory(error);
}

/* GNU's format holds names of any length as plain bytes; pax would convert them by the locale. */
enum imgpre_status tar_writer_open(struct tar_writer *writer, struct sink *sink,
                                   struct imgpre_error *error)
{
    TRY(require_archives(error));
    *writer =
        (struct tar_writer){ libarchive.archive_write_new(), libarchive.archive_entry_new(), sink };
    if (!writer->archive || !writer->entry)
        return fail_memory(error);
    libarchive.archive_entry_set_mode(writer->entry, AE_IFREG | 0644);
    return outcome(
        writer,
        libarchive.archive_write_set_format_gnutar(writer->archive) == ARCHIVE_OK &&
            libarchive.archive_write_set_bytes_per_block(writer->archive, 0) == ARCHIVE_OK &&
            libarchive.archive_write_open(writer->archive, writer, NULL, pass_on, NULL) == 0,
        error);
}

enum imgpre_status tar_writer_add(struct tar_writer *writer, const char *name, struct span bytes,
                                  bool is_companion, struct imgpre_error *error)
{
    libarchive.archive_entry_copy_pathname(writer->entry, name);
    libarchive.archive_entry_set_uname(writer->entry, is_companion ? "" : TAR_OWNER);
    libarchive.archive_entry_set_size(writer->entry, (la_int64_t)bytes.size);

    bool has_worked =
        libarchive.archive_write_header(writer->archive, writer->entry) >= ARCHIVE_WARN;

    for (size_t done = 0; has_worked && done < bytes.size;) {
        la_ssize_t count =
            libarchive.archive_write_data(writer->archive, bytes.data + done, bytes.size - done);

        has_worked = count > 0;
        done += (size_t)count;
    }
    return outcome(
        writer, has_worked && libarchive.archive_write_finish_entry(writer->archive) == 0, error);
}

enum imgpre_status tar_writer_finish(struct tar_writer *writer, struct imgpre_error *error)
{
    return outcome(writer, libarchive.archive_write_close(writer->archive) == ARCHIVE_OK, error);
}

void tar_writer_close(struct tar_writer *writer)
{
    writer->sink = NULL; /* freeing would add the end marker to an unfinished tar */
    if (writer->archive)
        libarchive.archive_write_free(writer->archive);
    if (writer->entry)
        libarchive.archive_entry_free(writer->entry);
    *writer = (struct tar_writer){ 0 };
}

#else

enum imgpre_status tar_writer_open(struct tar_writer *writer, struct sink *sink,
                                   struct imgpre_error *error)
{
    (void)writer, (void)sink;
    return require_archives(error);
}

enum imgpre_status tar_writer_add(struct tar_writer *writer, const char *name, struct span bytes,
                                  bool is_companion, struct imgpre_error *error)
{
    (void)writer, (void)name, (void)bytes, (void)is_companion;
    return require_archives(error);
}

enum imgpre_status tar_writer_finish(struct tar_writer *writer, struct imgpre_error *error)
{
    (void)writer;
    return require_archives(error);
}

void tar_writer_close(struct tar_writer *writer)
{
    (void)writer;
}

#endif
