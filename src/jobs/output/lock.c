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

enum imgpre_status fail_locked(struct imgpre_error *error, const char *output)
{
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "%.600s: another run is writing it; wait for that, or choose another -o", output);
}

/* Returns a descriptor, or -1 and errno. Where there are no locks, runs cannot see each other. */
static int open_locked(char *path)
{
    for (;;) {
        int fd = open_making_folders(path, O_RDWR | O_CREAT | O_NOFOLLOW);
        struct stat own;
        struct stat named;

        if (fd < 0)
            return -1;
        if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(fd);
            errno = EWOULDBLOCK;
            return -1;
        }
        /* The last holder may have removed the file in the moment before the lock. */
        if (fstat(fd, &own) != 0 || (stat(path, &named) == 0 && named.st_ino == own.st_ino))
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
    lock->fd = open_locked(path->data);
    if (lock->fd < 0)
        return errno == EWOULDBLOCK ? fail_locked(error, output) : fail_errno(error, errno, output);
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
