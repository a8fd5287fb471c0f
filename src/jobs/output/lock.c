#include "jobs/output/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "io/file_id.h"
#include "jobs/output/output.h"

static int open_making_folders(char *path)
{
    const int flags = O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    int fd = open(path, flags, 0666);

    if (fd >= 0 || errno != ENOENT)
        return fd;
    errno = make_parent_folders(path);
    return errno == 0 ? open(path, flags, 0666) : -1;
}

int open_locked(char *path, int operation)
{
    for (;;) {
        int fd = open_making_folders(path);
        struct stat own;

        if (fd < 0)
            return -1;
        /* A file system without locks refuses in other ways. */
        if (flock(fd, operation) != 0 && errno == EWOULDBLOCK) {
            close(fd);
            errno = EWOULDBLOCK;
            return -1;
        }
        /* The last holder may have removed or replaced the file before it let go. */
        if (fstat(fd, &own) != 0 || file_id_at(path).inode == own.st_ino)
            return fd;
        close(fd);
    }
}

enum imgpre_status lock_take(struct lock *lock, const char *output, struct imgpre_error *error)
{
    struct buffer *path = &lock->file.path;
    const char *name = path_base(output);

    buffer_printf(path, "%.*s" LOCK_PREFIX "%016" PRIx64, (int)(name - output), output,
                  hash_text(0, name));
    TRY(buffer_status(path, error));
    lock->fd = open_locked(path->data, LOCK_EX | LOCK_NB);
    if (lock->fd < 0 && errno == EWOULDBLOCK)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.600s: another run is writing it; wait for that, or choose another -o",
                    output);
    if (lock->fd < 0)
        return fail_errno(error, errno, output);
    temporary_adopt(&lock->file);
    return IMGPRE_OK;
}

void lock_release(struct lock *lock)
{
    if (lock->file.is_listed) {
        unlink(buffer_text(&lock->file.path));
        temporary_forget(&lock->file);
        close(lock->fd);
    }
    buffer_free(&lock->file.path);
}
