#include "io/archive/unpacker.h"

#include "base/size.h"

#ifdef HAVE_ARCHIVE

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct unpacker {
    struct archive *archive;
    struct origin origin; /* as it was at the start */
    struct byte_stream byte_stream;
    bool is_exhausted; /* the inflow has no more */
    bool is_lost;      /* since a bad header, until a good one */
    bool has_ended;

    /* A failure after which nothing can be read. */
    enum imgpre_status status;
    struct imgpre_error error;
};

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
    struct unpacker *unpacker = context;
    struct span bytes = { 0 };

    (void)archive;
    if (unpacker->status == IMGPRE_OK)
        unpacker->status = byte_stream_read(&unpacker->byte_stream, &bytes, &unpacker->error);
    if (unpacker->status != IMGPRE_OK)
        return -1;
    unpacker->is_exhausted = bytes.size == 0;
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t size)
{
    (void)archive;
    return (la_int64_t)byte_stream_skip(&((struct unpacker *)context)->byte_stream, (uint64_t)size);
}

static enum imgpre_status judge_failure(const struct unpacker *unpacker, struct imgpre_error *error)
{
    const char *detail = archive_error_string(unpacker->archive);

    if (archive_errno(unpacker->archive) == ENOMEM)
        return fail_memory(error);
    if (archive_format(unpacker->archive) == 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "it is damaged at its start, or is a compressed file that holds no tar; "
                    "unpack it first");
    if (unpacker->is_exhausted)
        return fail(error, IMGPRE_ERR_DATA, "the archive is cut short");
    detail = detail ? detail : "no detail";
    return fail(error, IMGPRE_ERR_DATA, "the archive is damaged (%.*s)", (int)strcspn(detail, "\n"),
                detail);
}

/* The first cause stands: libarchive's own words only echo a failure of the inflow. */
static enum imgpre_status give_up(struct unpacker *unpacker, struct imgpre_error *error)
{
    if (unpacker->status == IMGPRE_OK)
        unpacker->status = judge_failure(unpacker, &unpacker->error);
    return fail(error, unpacker->status, "%s", unpacker->error.message);
}

/* Zero blocks do not end a tar, so that `cat` can join several, and a hole hides nothing. */
static bool support_tar(struct archive *archive)
{
    return archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           archive_read_set_options(archive, "tar:read_concatenated_archives") == ARCHIVE_OK &&
           archive_read_support_filter_bzip2(archive) != ARCHIVE_FATAL &&
           archive_read_support_filter_xz(archive) != ARCHIVE_FATAL &&
           archive_read_support_filter_zstd(archive) != ARCHIVE_FATAL;
}

enum imgpre_status unpacker_open(struct unpacker **unpacker, const struct origin *origin,
                                 enum archive_kind kind, struct imgpre_error *error)
{
    struct unpacker *self = *unpacker = malloc(sizeof *self);

    if (!self)
        return fail_memory(error);
    *self = (struct unpacker){ .archive = archive_read_new(),
                               .origin = *origin,
                               .byte_stream.origin = *origin };
    if (!self->archive ||
        !(kind == KIND_TAR ? support_tar(self->archive)
                           : archive_read_support_format_zip_streamable(self->archive) == 0))
        return fail_memory(error);
    if (archive_read_open2(self->archive, self, NULL, supply, skip, NULL) != ARCHIVE_OK)
        return give_up(self, error);
    return IMGPRE_OK;
}

static void describe(const struct unpacker *unpacker, struct archive_entry *found,
                     struct entry *entry)
{
    const char *name = archive_entry_pathname(found);
    const char *owner = archive_entry_uname(found);

    *entry = (struct entry){
        .name = name ? name : "",
        .is_ours = owner && strcmp(owner, TAR_OWNER) == 0,
        .has_offset = byte_stream_is_direct(&unpacker->byte_stream) &&
                      archive_filter_count(unpacker->archive) == 1 &&
                      archive_entry_sparse_count(found) == 0,
        .offset = unpacker->origin.offset + (uint64_t)archive_filter_bytes(unpacker->archive, 0),
        .size = (uint64_t)archive_entry_size(found),
    };
    if (archive_entry_hardlink(found) && entry->size == 0) {
        entry->type = ENTRY_HARD_LINK;
        entry->target = archive_entry_hardlink(found);
    } else if (archive_entry_symlink(found)) {
        entry->type = ENTRY_SYMBOLIC_LINK;
        entry->target = archive_entry_symlink(found);
    } else if (archive_entry_filetype(found) == AE_IFREG || archive_entry_hardlink(found)) {
        entry->type = ENTRY_FILE;
    }
}

/* A tar ends with zero blocks. Without them, whoever wrote it was stopped between two members. */
static enum imgpre_status check_end(struct unpacker *unpacker, struct imgpre_error *error)
{
    la_int64_t zeros = archive_filter_bytes(unpacker->archive, 0) -
                       archive_read_header_position(unpacker->archive);

    return zeros >= TAR_BLOCK && unpacker->status == IMGPRE_OK ? IMGPRE_OK
                                                               : give_up(unpacker, error);
}

enum imgpre_status unpacker_next(struct unpacker *unpacker, struct entry *entry,
                                 struct imgpre_error *error)
{
    *entry = (struct entry){ .type = ENTRY_END };
    while (entry->type == ENTRY_END && !unpacker->has_ended) {
        struct archive_entry *found = NULL;
        int result = unpacker->status == IMGPRE_OK
                         ? archive_read_next_header(unpacker->archive, &found)
                         : ARCHIVE_FATAL;
        bool was_lost = unpacker->is_lost;

        unpacker->is_lost = result == ARCHIVE_RETRY;
        if (unpacker->is_lost && was_lost)
            continue;
        if (unpacker->is_lost)
            return fail(error, IMGPRE_ERR_DATA,
                        "the archive is damaged at byte %lld, and files are missing there",
                        (long long)archive_read_header_position(unpacker->archive));

        /* A warning is about a name that is not ASCII, whose bytes are then passed on as they are.
         */
        unpacker->has_ended = result != ARCHIVE_OK && result != ARCHIVE_WARN;
        if (unpacker->has_ended)
            return result == ARCHIVE_EOF ? check_end(unpacker, error) : give_up(unpacker, error);
        describe(unpacker, found, entry);
    }
    return IMGPRE_OK;
}

enum imgpre_status unpacker_pull(void *unpacker, void *out, size_t *size,
                                 struct imgpre_error *error)
{
    struct unpacker *self = unpacker;
    la_ssize_t count =
        self->status == IMGPRE_OK ? archive_read_data(self->archive, out, *size) : ARCHIVE_FATAL;

    if (count < 0)
        return give_up(self, error);
    *size = (size_t)count;
    return IMGPRE_OK;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    archive_read_free(unpacker->archive);
    byte_stream_free(&unpacker->byte_stream);
    free(unpacker);
}

#else

enum imgpre_status unpacker_open(struct unpacker **unpacker, const struct origin *origin,
                                 enum archive_kind kind, struct imgpre_error *error)
{
    (void)origin, (void)kind;
    *unpacker = NULL;
    return require_archives(error);
}

enum imgpre_status unpacker_next(struct unpacker *unpacker, struct entry *entry,
                                 struct imgpre_error *error)
{
    (void)unpacker, (void)entry;
    return require_archives(error);
}

enum imgpre_status unpacker_pull(void *unpacker, void *out, size_t *size,
                                 struct imgpre_error *error)
{
    (void)unpacker, (void)out, (void)size;
    return require_archives(error);
}

void unpacker_close(struct unpacker *unpacker)
{
    (void)unpacker;
}

#endif

/* The buffer grows as bytes arrive, so a false size costs no memory. */
enum imgpre_status unpacker_read(struct unpacker *unpacker, uint64_t size, struct buffer *out,
                                 struct imgpre_error *error)
{
    buffer_clear(out);
    if (size > LARGEST_PIPED_INPUT)
        return fail(error, IMGPRE_ERR_LIMIT, "it is past the limit of %zu MB; extract it first",
                    LARGEST_PIPED_INPUT >> 20);

    while (out->size < size) {
        size_t before = out->size;
        size_t count = min_size((size_t)size - before, max_size(before, SOURCE_CHUNK));
        void *space = buffer_extend(out, count);

        if (!space)
            return fail_memory(error);
        TRY(unpacker_pull(unpacker, space, &count, error));
        buffer_truncate(out, before + count);
        if (count == 0)
            return fail(error, IMGPRE_ERR_DATA, "it is shorter than the archive says");
    }
    return IMGPRE_OK;
}
