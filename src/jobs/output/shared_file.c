#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for fallocate */
#include "jobs/output/shared_file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/sink.h"

enum { RESERVATION = 16 << 20, SMALLEST_MAPPED = 64 << 10 };

/* Only a hint. It runs ahead of the writes, so that no other thread has to wait for it. */
static void reserve(struct shared_file *file, int fd, uint64_t end)
{
    uint64_t start = file->asked;
    uint64_t wanted = end + RESERVATION;

    if (end < RESERVATION / 4 || end + RESERVATION / 2 <= start ||
        !atomic_compare_exchange_strong(&file->asked, &start, wanted))
        return;
    if (fallocate(fd, 0, (off_t)start, (off_t)(wanted - start)) == 0)
        file->granted = wanted;
}

/* Populating the pages reports a full disk as an error, where touching them would raise SIGBUS. */
static bool write_mapped(int fd, const void *data, size_t size, uint64_t offset)
{
#ifdef MADV_POPULATE_WRITE
    size_t lead = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    char *pages =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(offset - lead));

    if (pages == MAP_FAILED)
        return false;

    bool is_ready = madvise(pages, lead + size, MADV_POPULATE_WRITE) == 0;

    if (is_ready)
        memcpy(pages + lead, data, size);
    munmap(pages, lead + size);
    return is_ready;
#else
    (void)fd, (void)data, (void)size, (void)offset;
    return false;
#endif
}

int shared_file_write(struct shared_file *file, int fd, const void *data, size_t size,
                      uint64_t offset)
{
    reserve(file, fd, offset + size);
    if (file->queue >= LONGEST_WRITE_QUEUE && size >= SMALLEST_MAPPED &&
        offset + size <= file->granted && write_mapped(fd, data, size, offset))
        return 0;

    file->queue++;

    int number = write_all_at(fd, data, size, offset);

    file->queue--;
    return number;
}
