/* A large file that many threads fill at once, each at its own offset. */
#ifndef JOBS_OUTPUT_SHARED_FILE_H
#define JOBS_OUTPUT_SHARED_FILE_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Linux lets one thread at a time write() to a file. Writing through a mapping takes no turn, but
 * about six times as long, so it pays only for a thread that finds this many ahead of it.
 */
enum { LONGEST_WRITE_QUEUE = 6 };

/* It starts zeroed. */
struct shared_file {
    _Atomic uint64_t asked, granted; /* how far the file's space reaches */
    atomic_int queue;
};

/*
 * Returns 0 or an errno. Space is taken in large pieces, which is cheaper than page by page, so the
 * file may end up longer than what was written: truncate it.
 */
int shared_file_write(struct shared_file *file, int fd, const void *data, size_t size,
                      uint64_t offset);

#endif
