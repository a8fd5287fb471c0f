/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library declares tee only with this */
#define _GNU_SOURCE
#include "jobs/tensors/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t peek_pipe(int fd, void *bytes, size_t size)
{
    ssize_t count = 0;
#ifdef __linux__
    int copy[2];

    if (pipe2(copy, O_CLOEXEC) != 0)
        return 0;
    do {
        count = tee(fd, copy[1], size, 0);
    } while (count < 0 && errno == EINTR);
    if (count > 0)
        count = read(copy[0], bytes, (size_t)count);
    close(copy[0]);
    close(copy[1]);
#else
    (void)fd, (void)bytes, (void)size;
#endif
    return count;
}

size_t peek_input(const char *path, void *bytes, size_t size)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    struct stat file;
    ssize_t count = 0;

    if ((is_standard_input ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0)
        return 0;
    /* Opening a named pipe and closing it again would end its writer. */
    if (is_standard_input && S_ISFIFO(file.st_mode)) {
        count = peek_pipe(STDIN_FILENO, bytes, size);
    } else if (is_standard_input && S_ISREG(file.st_mode)) {
        count = pread(STDIN_FILENO, bytes, size, lseek(STDIN_FILENO, 0, SEEK_CUR));
    } else if (S_ISREG(file.st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);

        if (fd >= 0) {
            count = read(fd, bytes, size);
            close(fd);
        }
    }
    return count > 0 ? (size_t)count : 0;
}
