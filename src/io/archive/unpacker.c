#include "io/archive/unpacker.h"

#include "base/size.h"
#include "io/archive/decompressor.h"
#include "io/archive/libarchive.h"

#ifdef HAVE_ARCHIVE

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { NANOSECONDS = 1000000000, POLL_MS = 10 };

struct unpacker {
    struct archive *archive;
    uint64_t start; /* the origin's first offset */
    struct decompressor input;
    struct span block; /* the last that libarchive was given */
    uint64_t supplied; /* the bytes up to its end */
    bool is_exhausted; /* the input has no more */

    uint64_t header_at;          /* where a header was last expected */
    uint64_t entry_end;          /* of the current entry, with its padding */
    bool meets_zero;             /* there: it is a tar's end, or a hole */
    struct archive_entry *found; /* a header that is still to be handed out */
    bool has_passed_end;         /* since the last entry */
    bool is_in_entry, has_ended, has_trailer;

    /* A failure after which nothing can be read. */
    enum imgpre_status status;
    struct imgpre_error error;
};

static uint64_t position_of(const struct unpacker *unpacker)
{
    return (uint64_t)libarchive.archive_filter_bytes(unpacker->archive, 0);
}

/* libarchive passes over zero blocks without a word, so we look for ourselves. */
static void look_at_header(struct unpacker *unpacker, uint64_t position)
{
    uint64_t distance = unpacker->supplied - position;

    if (position < unpacker->supplied && distance <= unpacker->block.size)
        unpacker->meets_zero = unpacker->block.data[unpacker->block.size - distance] == 0;
}

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
    struct unpacker *unpacker = context;

    (void)archive;
    unpacker->block = (struct span){ 0 };
    if (unpacker->status == IMGPRE_OK)
        unpacker->status = decompressor_read(&unpacker->input, &unpacker->block, &unpacker->error);
    if (unpacker->status != IMGPRE_OK)
        return -1;
    unpacker->is_exhausted = unpacker->block.size == 0;
    unpacker->supplied += unpacker->block.size;
    look_at_header(unpacker, unpacker->header_at);
    *data = unpacker->block.data;
    return (la_ssize_t)unpacker->block.size;
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t size)
{
    struct unpacker *unpacker = context;

    (void)archive;
    if (!decompressor_is_direct(&unpacker->input))
        return 0;

    uint64_t skipped = byte_stream_skip(&unpacker->input.stream, (uint64_t)size);

    unpacker->block = (struct span){ 0 };
    unpacker->supplied += skipped;
    return (la_int64_t)skipped;
}

/* The first cause stands: libarchive's own words only echo a failure of the input. */
static enum imgpre_status give_up(struct unpacker *unpacker, struct imgpre_error *error)
{
    if (unpacker->status == IMGPRE_OK)
        unpacker->status =
            fail_archive(unpacker->archive, unpacker->is_exhausted, &unpacker->error);
    return fail(error, unpacker->status, "%s", unpacker->error.message);
}

/* Zero blocks do not end a tar, so that `cat` can join several, and a hole hides nothing. */
static bool support(struct archive *archive, enum archive_kind kind)
{
    if (kind == KIND_ZIP)
        return libarchive.archive_read_support_format_zip_streamable(archive) == ARCHIVE_OK;
    return libarchive.archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           libarchive.archive_read_set_options(archive, "tar:read_concatenated_archives") ==
               ARCHIVE_OK;
}

enum imgpre_status unpacker_open(struct unpacker **unpacker, const struct origin *origin,
                                 enum archive_kind kind, struct imgpre_error *error)
{
    *unpacker = NULL;
    TRY(require_archives(error));

    struct unpacker *self = *unpacker = malloc(sizeof *self);

    if (!self)
        return fail_memory(error);
    *self = (struct unpacker){ .archive = libarchive.archive_read_new(),
                               .start = origin->offset,
                               .input.stream.origin = *origin };
    if (!self->archive || !support(self->archive, kind))
        return fail_memory(error);
    if (libarchive.archive_read_open2(self->archive, self, NULL, supply, skip, NULL) != ARCHIVE_OK)
        return give_up(self, error);
    return IMGPRE_OK;
}

static void describe(const struct unpacker *unpacker, struct archive_entry *found,
                     struct entry *entry)
{
    const char *name = libarchive.archive_entry_pathname(found);
    const char *owner = libarchive.archive_entry_uname(found);

    *entry = (struct entry){
        .name = name ? name : "",
        .follows_end = unpacker->has_passed_end,
        .is_ours = owner && strcmp(owner, TAR_OWNER) == 0,
        .has_offset = decompressor_is_direct(&unpacker->input) &&
                      libarchive.archive_entry_sparse_count(found) == 0,
        .offset = unpacker->start + position_of(unpacker),
        .size = (uint64_t)libarchive.archive_entry_size(found),
        .modified = (uint64_t)libarchive.archive_entry_mtime(found) * NANOSECONDS +
                    (uint64_t)libarchive.archive_entry_mtime_nsec(found),
    };
    if (libarchive.archive_entry_hardlink(found) && entry->size == 0) {
        entry->type = ENTRY_HARD_LINK;
        entry->target = libarchive.archive_entry_hardlink(found);
    } else if (libarchive.archive_entry_symlink(found)) {
        entry->type = ENTRY_SYMBOLIC_LINK;
        entry->target = libarchive.archive_entry_symlink(found);
    } else if (libarchive.archive_entry_filetype(found) == AE_IFREG ||
               libarchive.archive_entry_hardlink(found)) {
        entry->type = ENTRY_FILE;
    }
}

/* A warning is about a name that is not ASCII, whose bytes are then passed on as they are. */
static bool is_header(int result)
{
    return result == ARCHIVE_OK || result == ARCHIVE_WARN;
}

/* libarchive's result, which is ARCHIVE_RETRY for a block that is no header. */
static int read_header(struct unpacker *unpacker)
{
    struct archive_entry *found = NULL;

    if (unpacker->status != IMGPRE_OK)
        return ARCHIVE_FATAL;
    unpacker->header_at = position_of(unpacker);
    unpacker->meets_zero = false;
    look_at_header(unpacker, unpacker->header_at);

    int result = libarchive.archive_read_next_header(unpacker->archive, &found);

    unpacker->found = is_header(result) ? found : NULL;
    return result;
}

/* How many bytes of zero blocks came before what read_header met. */
static uint64_t count_zeros(const struct unpacker *unpacker, int result)
{
    uint64_t passed = position_of(unpacker) - unpacker->header_at;
    uint64_t met = result == ARCHIVE_RETRY || is_header(result) ? TAR_BLOCK : 0;

    return unpacker->meets_zero && passed > met ? passed - met : 0;
}

/*
 * Any bytes may follow a tar's end. But if a header or another end comes after them, the zeros
 * were a hole, and the bytes are what is left of a file.
 */
static enum imgpre_status pass_junk(struct unpacker *unpacker, int result, bool follows_end,
                                    struct imgpre_error *error)
{
    uint64_t junk_at = unpacker->header_at;
    bool has_block = result == ARCHIVE_RETRY;

    while (result == ARCHIVE_RETRY)
        result = read_header(unpacker);

    bool has_second_end = result == ARCHIVE_EOF && count_zeros(unpacker, result) >= TAR_END_SIZE;

    unpacker->has_ended = !unpacker->found;
    unpacker->has_trailer = follows_end && !unpacker->found && !has_second_end &&
                            unpacker->is_exhausted && unpacker->status == IMGPRE_OK;
    if (unpacker->has_trailer)
        return IMGPRE_OK;
    if (!has_block || unpacker->status != IMGPRE_OK)
        return give_up(unpacker, error);
    return fail(error, IMGPRE_ERR_DATA,
                "the archive is damaged at byte %llu, and files are missing there",
                (unsigned long long)junk_at);
}

/* Sets unpacker->found or unpacker->has_ended, also when it fails. */
static enum imgpre_status find_header(struct unpacker *unpacker, struct imgpre_error *error)
{
    if (unpacker->is_in_entry && unpacker->status == IMGPRE_OK &&
        libarchive.archive_read_data_skip(unpacker->archive) == ARCHIVE_FATAL) {
        unpacker->has_ended = true;
        return give_up(unpacker, error);
    }

    int result = read_header(unpacker);
    uint64_t zeros = count_zeros(unpacker, result);

    if (is_header(result)) {
        unpacker->has_passed_end |= zeros > 0;
        return IMGPRE_OK;
    }
    if (result != ARCHIVE_EOF)
        return pass_junk(unpacker, result, zeros >= TAR_END_SIZE, error);

    /* Without zero blocks, whoever wrote the tar was stopped between two members. */
    unpacker->has_ended = true;
    return zeros > 0 && unpacker->status == IMGPRE_OK ? IMGPRE_OK : give_up(unpacker, error);
}

enum imgpre_status unpacker_next(struct unpacker *unpacker, struct entry *entry,
                                 struct name_set *folders, struct imgpre_error *error)
{
    *entry = (struct entry){ .type = ENTRY_END };
    while (entry->type == ENTRY_END && !unpacker->has_ended) {
        if (!unpacker->found) {
            TRY(find_header(unpacker, error));
            continue;
        }
        describe(unpacker, unpacker->found, entry);
        unpacker->entry_end = position_of(unpacker) + tar_padded_size(entry->size);

        bool is_folder = libarchive.archive_entry_filetype(unpacker->found) == AE_IFDIR;
        size_t number;

        unpacker->found = NULL;
        unpacker->is_in_entry = true;
        if (is_folder && folders)
            TRY(name_set_add(folders, entry->name, strlen(entry->name), &number, error));
    }
    unpacker->has_passed_end = false;
    return IMGPRE_OK;
}

bool unpacker_pauses(const struct unpacker *unpacker, int milliseconds)
{
    struct pollfd input = { .fd = unpacker->input.stream.origin.fd, .events = POLLIN };
    int pending = 0;

    while (unpacker->supplied + (uint64_t)pending <= unpacker->entry_end) {
        if (milliseconds < 0)
            return true;
        /* The entry's own padding may be all that has come, and would end any poll at once. */
        if (pending > 0)
            poll(NULL, 0, min_int(milliseconds, POLL_MS));
        milliseconds -= POLL_MS;
        if (poll(&input, 1, milliseconds < 0 ? 0 : POLL_MS) > 0 &&
            (input.revents != POLLIN || ioctl(input.fd, FIONREAD, &pending) != 0 || pending == 0))
            break;
    }
    return false;
}

bool unpacker_has_trailer(const struct unpacker *unpacker)
{
    return unpacker->has_trailer || unpacker->input.stream.has_trailer;
}

enum imgpre_status unpacker_pull(void *unpacker, void *out, size_t *size,
                                 struct imgpre_error *error)
{
    struct unpacker *self = unpacker;
    la_ssize_t count = self->status == IMGPRE_OK
                           ? libarchive.archive_read_data(self->archive, out, *size)
                           : ARCHIVE_FATAL;

    if (count < 0)
        return give_up(self, error);
    *size = (size_t)count;
    return IMGPRE_OK;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    libarchive.archive_read_free(unpacker->archive);
    decompressor_free(&unpacker->input);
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
                                 struct name_set *folders, struct imgpre_error *error)
{
    (void)unpacker, (void)entry, (void)folders;
    return require_archives(error);
}

enum imgpre_status unpacker_pull(void *unpacker, void *out, size_t *size,
                                 struct imgpre_error *error)
{
    (void)unpacker, (void)out, (void)size;
    return require_archives(error);
}

bool unpacker_pauses(const struct unpacker *unpacker, int milliseconds)
{
    (void)unpacker, (void)milliseconds;
    return false;
}

bool unpacker_has_trailer(const struct unpacker *unpacker)
{
    (void)unpacker;
    return false;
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
