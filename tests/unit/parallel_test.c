#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "unit.h"

enum { THREADS = 4, TASKS = 500, ROUNDS = 200, HANG_SECONDS = 60 };

struct tally {
    int threads;
    int runs[TASKS];
    atomic_bool is_taken[THREADS];
    atomic_bool has_clash;
};

static void count_run(void *context, size_t index, int thread)
{
    struct tally *tally = context;

    if (thread >= tally->threads || atomic_exchange(&tally->is_taken[thread], true)) {
        tally->has_clash = true;
        return;
    }
    tally->runs[index]++;
    tally->is_taken[thread] = false;
}

static bool each_runs_once(int threads, size_t count)
{
    struct tally tally = { .threads = threads };
    bool is_right = true;

    parallel_for(threads, count, count_run, &tally);
    for (size_t index = 0; index < TASKS; index++)
        is_right &= tally.runs[index] == (index < count);
    return is_right && !tally.has_clash;
}

static bool rounds_of_any_size_pass(void)
{
    bool is_right = true;

    for (int round = 0; round < ROUNDS; round++)
        is_right &= each_runs_once(1 + round % THREADS, (size_t)(round * round % TASKS));
    return is_right;
}

static void each_task_runs_once_with_scratch_of_its_own(void **state)
{
    struct parallel_scope scope;

    (void)state;
    assert_true(rounds_of_any_size_pass());
    parallel_enter(&scope);
    assert_true(rounds_of_any_size_pass());
    parallel_leave(&scope);
}

static void run_rounds(void *context, size_t index, int thread)
{
    (void)thread;
    ((bool *)context)[index] = rounds_of_any_size_pass();
}

static void tasks_may_have_threads_of_their_own(void **state)
{
    bool passed[THREADS] = { false };

    (void)state;
    parallel_for(THREADS, THREADS, run_rounds, passed);
    for (int i = 0; i < THREADS; i++)
        assert_true(passed[i]);
}

struct meeting {
    pthread_barrier_t barrier;
    int meetings_seen[THREADS];
};

static void meet(void *context, size_t index, int thread)
{
    static _Thread_local int meetings_seen;
    struct meeting *meeting = context;

    (void)index;
    meeting->meetings_seen[thread] = ++meetings_seen;
    pthread_barrier_wait(&meeting->barrier);
}

/* How many meetings the last thread has been to. It ends only if all the threads run at once. */
static int hold_meeting(void)
{
    struct meeting meeting;

    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    parallel_for(THREADS, THREADS, meet, &meeting);
    pthread_barrier_destroy(&meeting.barrier);
    return meeting.meetings_seen[THREADS - 1];
}

static void threads_last_as_long_as_their_scope(void **state)
{
    struct parallel_scope scope;

    (void)state;
    parallel_enter(&scope);
    assert_int_equal(hold_meeting(), 1);
    assert_int_equal(hold_meeting(), 2);
    parallel_leave(&scope);
    assert_int_equal(hold_meeting(), 1);
    assert_int_equal(hold_meeting(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_with_scratch_of_its_own),
        cmocka_unit_test(tasks_may_have_threads_of_their_own),
        cmocka_unit_test(threads_last_as_long_as_their_scope),
    };

    alarm(HANG_SECONDS);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
