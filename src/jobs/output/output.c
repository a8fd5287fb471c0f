#include "jobs/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

/* A script that writes a million files one run at a time must not read their folder each time. */
enum { LONE_FILE_SWEEP = 4096 };

static bool names_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_stream(const char *path)
{
    struct stat file;

    return names_standard_output(path) || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

enum imgpre_status output_fail(const struct output *output, int number, struct imgpre_error *error)
{
    const char *path = buffer_text(&output->path);

    return fail_errno(error, number, strcmp(path, "-") == 0 ? "standard output" : path);
}

int make_parent_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';

        int number = mkdir(path, 0777) == 0 || access(path, F_OK) == 0 ? 0 : errno;

        *slash = '/';
        if (number != 0)
            return number;
    }
    return 0;
}

static int open_temporary(struct output *output)
{
    char *path = output->path.data;
    struct stat old;
    bool exists = lstat(path, &old) == 0;

    if (!exists && errno != ENOENT)
        return -1;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    if (!(output->flags & OUTPUT_ITEM))
        temporaries_sweep(path, LONE_FILE_SWEEP);

    int fd = temporary_create(&output->temporary, path);

    if (fd < 0 && errno == ENOENT) {
        errno = make_parent_folders(path);
        fd = errno == 0 ? temporary_create(&output->temporary, path) : -1;
    }
    /* Either may fail: only root can give a file away, and some file systems have no modes. */
    if (fd >= 0 && exists && S_ISREG(old.st_mode))
        fchmod(fd, old.st_mode & (fchown(fd, old.st_uid, old.st_gid) == 0 ? 07777 : 0777));
    return fd;
}

static int open_stream(const char *path)
{
    if (names_standard_output(path))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

enum imgpre_status output_open(struct output *output, const char *path, unsigned flags,
                               struct imgpre_error *error)
{
    bool is_item = flags & OUTPUT_ITEM;
    bool is_stream = !is_item && output_is_stream(path);
    char target[PATH_MAX];
    struct stat link;

    /* Writing through a link keeps the link. */
    if (!is_item && !is_stream && lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
        realpath(path, target))
        path = target;

    *output = (struct output){ .flags = flags };
    buffer_add_text(&output->path, path);
    TRY(buffer_status(&output->path, error));

    int fd = is_stream ? open_stream(path) : open_temporary(output);

    if (fd < 0) {
        enum imgpre_status status = output_fail(output, errno, error);

        buffer_free(&output->path);
        return status;
    }
    output->is_open = true;
    output->sink = sink_to_file(fd, &output->pending);
    return IMGPRE_OK;
}

enum imgpre_status output_blame(const struct output *output, enum imgpre_status status,
                                struct imgpre_error *error)
{
    return output->sink.write_errno ? output_fail(output, output->sink.write_errno, error) : status;
}

enum imgpre_status output_write(struct output *output, const void *data, size_t size,
                                struct imgpre_error *error)
{
    return output_blame(output, sink_write(&output->sink, data, size, error), error);
}

enum imgpre_status output_write_at(const struct output *output, const void *data, size_t size,
                                   uint64_t offset, struct imgpre_error *error)
{
    int number = write_all_at(output->sink.fd, data, size, offset);

    return number ? output_fail(output, number, error) : IMGPRE_OK;
}

enum imgpre_status output_share_at(struct output *output, const void *data, size_t size,
                                   uint64_t offset, struct imgpre_error *error)
{
    int number = shared_file_write(&output->shared, output->sink.fd, data, size, offset);

    return number ? output_fail(output, number, error) : IMGPRE_OK;
}

enum imgpre_status output_flush(struct output *output, struct imgpre_error *error)
{
    if (!output->is_open)
        return IMGPRE_OK;
    TRY(output_blame(output, sink_flush(&output->sink, error), error));
    if (!output->temporary.is_listed)
        return IMGPRE_OK;
    if ((output->flags & OUTPUT_SYNC) && fsync(output->sink.fd) != 0)
        return output_fail(output, errno, error);

    /* Network file systems report at close. Closing a copy hears them, and keeps the lock. */
    int copy = dup(output->sink.fd);

    return copy >= 0 && close(copy) == 0 ? IMGPRE_OK : output_fail(output, errno, error);
}

/* A new name survives a power loss only once its folder is flushed. Returns 0 or an errno. */
static int sync_folder(const char *path)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%.*s.", (int)(path_base(path) - path), path);

    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    int number = fd < 0 || fsync(fd) == 0 || errno == EINVAL ? 0 : errno;

    if (fd >= 0)
        close(fd);
    return number;
}

enum imgpre_status output_publish(struct output *output, struct imgpre_error *error)
{
    const char *path = buffer_text(&output->path);
    enum imgpre_status status = output_flush(output, error);

    if (status == IMGPRE_OK && output->temporary.is_listed) {
        int number = rename(buffer_text(&output->temporary.path), path) == 0 ? 0 : errno;

        if (number == 0)
            temporary_forget(&output->temporary);
        if (number == 0 && (output->flags & OUTPUT_SYNC))
            number = sync_folder(path);
        if (number != 0)
            status = output_fail(output, number, error);
    }
    output_discard(output);
    return status;
}

void output_discard(struct output *output)
{
    if (!output->is_open)
        return;
    if (output->temporary.is_listed) {
        unlink(buffer_text(&output->temporary.path));
        temporary_forget(&output->temporary);
    }
    close(output->sink.fd);
    buffer_free(&output->path);
    buffer_free(&output->pending);
    output->is_open = false;
}

enum imgpre_status output_finish(struct output *output, enum imgpre_status status,
                                 struct imgpre_error *error)
{
    if (status == IMGPRE_OK)
        return output_publish(output, error);
    status = output_blame(output, status, error);
    output_discard(output);
    return status;
}

enum imgpre_status output_put(const char *path, const struct buffer *contents, unsigned flags,
                              struct imgpre_error *error)
{
    struct output output;

    TRY(buffer_status(contents, error));
    TRY(output_open(&output, path, flags, error));
    return output_finish(&output, output_write(&output, contents->data, contents->size, error),
                         error);
}

enum imgpre_status output_link(const char *path, const char *target, struct imgpre_error *error)
{
    char copy[PATH_MAX];
    int number = snprintf(copy, sizeof copy, "%s", path) < PATH_MAX ? 0 : ENAMETOOLONG;

    if (number == 0 && unlink(path) != 0)
        number = errno == ENOENT ? make_parent_folders(copy) : errno;
    if (number == 0 && symlink(target, path) != 0)
        number = errno;
    return number ? fail_errno(error, number, path) : IMGPRE_OK;
}
