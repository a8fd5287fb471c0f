#include "jobs/output/shared_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/sink.h"
#include "unit.h"

/* No row starts on a page, and together they need several reservations. */
enum { HEADER = 100, ROW = 300001, ROWS = 150, THREADS = 4 };

struct filling {
    struct shared_file file;
    int fd;
    atomic_int failures;
};

static void make_row(uint8_t *row, size_t index)
{
    for (size_t i = 0; i < ROW; i++)
        row[i] = (uint8_t)(i % 251 + index);
}

static void write_row(void *context, size_t index, int thread)
{
    struct filling *filling = context;
    uint8_t *row = malloc(ROW);

    (void)thread;
    if (row)
        make_row(row, index);
    if (!row || shared_file_write(&filling->file, filling->fd, row, ROW, HEADER + index * ROW))
        filling->failures++;
    free(row);
}

static void fill_and_read_back(int queue)
{
    static uint8_t expected[ROW];
    static uint8_t found[ROW];
    struct filling filling = { .file = { .queue = queue },
                               .fd = open_nameless(temporary_folder()) };

    assert_true(filling.fd >= 0);
    parallel_for(THREADS, ROWS, write_row, &filling);
    assert_int_equal(filling.failures, 0);
    assert_int_equal(filling.file.queue, queue);
    for (size_t index = 0; index < ROWS; index++) {
        make_row(expected, index);
        assert_int_equal(pread(filling.fd, found, ROW, (off_t)(HEADER + index * ROW)), ROW);
        assert_memory_equal(found, expected, ROW);
    }
    close(filling.fd);
}

static void threads_write_in_turn(void **state)
{
    (void)state;
    fill_and_read_back(0);
}

static void threads_go_around_a_long_queue(void **state)
{
    (void)state;
    fill_and_read_back(LONGEST_WRITE_QUEUE - 1);
    fill_and_read_back(LONGEST_WRITE_QUEUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_write_in_turn),
        cmocka_unit_test(threads_go_around_a_long_queue),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
