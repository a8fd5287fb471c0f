#include "items/archives/shelf.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/sink.h"

enum {
    SHARE_OF_FREE_SPACE = 8, /* the output may need the same disk */
    LARGEST_MEMBER = 64 << 20,
};

/* None in a folder that is memory, where a large dataset would count against the job's limit. */
static uint64_t find_capacity(const char *folder)
{
    struct statfs disk;
    struct rlimit file_size;

    if (statfs(folder, &disk) != 0 || disk.f_type == TMPFS_MAGIC ||
        getrlimit(RLIMIT_FSIZE, &file_size) != 0)
        return 0;

    uint64_t share = (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize / SHARE_OF_FREE_SPACE;

    return share < file_size.rlim_cur ? share : file_size.rlim_cur;
}

bool shelf_has_room(struct shelf *shelf, uint64_t size)
{
    if (!shelf->is_tried) {
        shelf->is_tried = true;
        shelf->fd = open_nameless(temporary_folder());
        shelf->is_open = shelf->fd >= 0;
        shelf->capacity = shelf->is_open ? find_capacity(temporary_folder()) : 0;
    }
    return size <= LARGEST_MEMBER && shelf->size + size < shelf->capacity;
}

bool shelf_add(struct shelf *shelf, const struct buffer *bytes)
{
    if (write_all_at(shelf->fd, bytes->data, bytes->size, shelf->size) != 0) {
        shelf->capacity = 0;
        return false;
    }
    shelf->size += bytes->size;
    return true;
}

enum imgpre_status shelf_read(const struct shelf *shelf, uint64_t offset, size_t size,
                              struct buffer *out, struct imgpre_error *error)
{
    buffer_clear(out);
    buffer_extend(out, size);
    TRY(buffer_status(out, error));

    ssize_t count = pread(shelf->fd, out->data, size, (off_t)offset);

    return count == (ssize_t)size ? IMGPRE_OK
                                  : fail_errno(error, count < 0 ? errno : EIO, temporary_folder());
}

void shelf_close(struct shelf *shelf)
{
    if (shelf->is_open)
        close(shelf->fd);
    *shelf = (struct shelf){ 0 };
}
