#include "io/archive/tar_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"

static enum imgpre_status enter(struct tar_reader *reader, const struct origin *origin,
                                struct imgpre_error *error)
{
    struct unpacker *level;
    enum imgpre_status status = unpacker_open(&level, origin, KIND_TAR, error);

    if (status != IMGPRE_OK) {
        unpacker_close(level);
        return status;
    }
    reader->folder_lengths[reader->depth] = reader->name.size;
    reader->levels[reader->depth++] = level;
    return IMGPRE_OK;
}

enum imgpre_status tar_open_file(struct tar_reader *reader, const char *path,
                                 struct imgpre_error *error)
{
    struct stat file;

    reader->fd = open(path, O_RDONLY | O_CLOEXEC);
    reader->owns_fd = reader->fd >= 0;
    if (reader->fd < 0 || fstat(reader->fd, &file) != 0)
        return fail_errno(error, errno, NULL);

    const struct origin origin = { .fd = reader->fd,
                                   .is_range = true,
                                   .end = (uint64_t)file.st_size };

    return enter(reader, &origin, error);
}

enum imgpre_status tar_open_pipe(struct tar_reader *reader, int fd, struct span head,
                                 struct imgpre_error *error)
{
    return enter(reader, &(struct origin){ .fd = fd, .head = head }, error);
}

/* Turns the current name from an archive's into a folder's, and goes in. */
static enum imgpre_status descend(struct tar_reader *reader, const struct entry *entry,
                                  size_t stem_length, struct imgpre_error *error)
{
    struct origin origin = { .pull = unpacker_pull, .context = reader->levels[reader->depth - 1] };

    if (entry->has_offset)
        origin = (struct origin){ .fd = reader->fd,
                                  .is_range = true,
                                  .offset = entry->offset,
                                  .end = entry->offset + entry->size };
    buffer_truncate(&reader->name, stem_length);
    buffer_add_char(&reader->name, '/');
    TRY(buffer_status(&reader->name, error));
    return enter(reader, &origin, error);
}

static const char *without_top(const char *name)
{
    while (name[0] == '/' || (name[0] == '.' && name[1] == '/'))
        name++;
    return name;
}

/* Gives the entry the names that it has seen from the outermost archive. */
static enum imgpre_status extend_names(struct tar_reader *reader, struct entry *entry,
                                       struct imgpre_error *error)
{
    size_t shared = reader->name.size;

    buffer_add_text(&reader->name, without_top(entry->name));
    entry->name = buffer_text(&reader->name);
    TRY(buffer_status(&reader->name, error));
    if (!entry->target)
        return IMGPRE_OK;

    if (entry->type == ENTRY_SYMBOLIC_LINK)
        shared = entry->target[0] == '/' ? 0 : (size_t)(path_base(entry->name) - entry->name);
    buffer_clear(&reader->target);
    buffer_add(&reader->target, entry->name, shared);
    buffer_add_text(&reader->target, entry->target);
    entry->target = buffer_text(&reader->target);
    return buffer_status(&reader->target, error);
}

static enum imgpre_status find_next(struct tar_reader *reader, struct entry *entry,
                                    struct imgpre_error *error)
{
    while (reader->depth > 0) {
        int top = reader->depth - 1;
        size_t stem_length;

        buffer_truncate(&reader->name, reader->folder_lengths[top]);
        TRY(unpacker_next(reader->levels[top], entry, top == 0 ? reader->folders : NULL, error));
        if (entry->type == ENTRY_END) {
            reader->has_trailer |= unpacker_has_trailer(reader->levels[top]);
            unpacker_close(reader->levels[--reader->depth]);
            continue;
        }
        TRY(extend_names(reader, entry, error));
        reader->size = entry->size;
        reader->volume += entry->follows_end;
        /* macOS leaves a "._x.tar" beside each "x.tar". */
        if (entry->type != ENTRY_FILE || reader->depth == TAR_DEEPEST ||
            path_base(entry->name)[0] == '.' ||
            archive_kind_by_name(entry->name, &stem_length) != KIND_TAR)
            return IMGPRE_OK;
        TRY(descend(reader, entry, stem_length, error));
    }
    *entry = (struct entry){ .type = ENTRY_END };
    return IMGPRE_OK;
}

enum imgpre_status tar_next(struct tar_reader *reader, struct entry *entry,
                            struct imgpre_error *error)
{
    enum imgpre_status status = find_next(reader, entry, error);

    reader->turn++;
    if (status != IMGPRE_OK && status != IMGPRE_ERR_MEMORY && reader->name.size)
        error_prefix(error, "the tar of %.300s", buffer_text(&reader->name));
    return status;
}

enum imgpre_status tar_read(struct tar_reader *reader, struct buffer *out,
                            struct imgpre_error *error)
{
    return unpacker_read(reader->levels[reader->depth - 1], reader->size, out, error);
}

void tar_close(struct tar_reader *reader)
{
    while (reader->depth > 0)
        unpacker_close(reader->levels[--reader->depth]);
    if (reader->owns_fd)
        close(reader->fd);
    buffer_free(&reader->name);
    buffer_free(&reader->target);
    *reader = (struct tar_reader){ 0 };
}
