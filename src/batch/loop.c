#include "batch/loop.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

/* How far the threads may run ahead of one slow item. */
enum { TASKS_PER_THREAD = 64, BYTES_PER_THREAD = 4 << 20 };

/* Up to this many items go one at a time, each split between all the threads, if there are more. */
enum { FEW_ITEMS = 3 };

struct queue {
    struct task *first, *last;
};

struct run {
    const struct loop *loop;
    int lanes, threads_per_item;

    pthread_mutex_t lock; /* guards the rest, and is never held while a job's code runs */
    pthread_cond_t changed;
    size_t taken, count;
    struct queue window;    /* taken and not yet committed, in order */
    struct queue committed; /* waiting to be stored */
    struct task *spare;     /* the most recently used first, while its memory is in the cache */
    size_t tasks_in_use, bytes_in_use;
    bool is_fetching, is_committing;
    enum imgpre_status status;
    struct imgpre_error *error;
};

static void push(struct queue *queue, struct task *task)
{
    task->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static struct task *pop(struct queue *queue)
{
    struct task *task = queue->first;

    queue->first = task->next;
    return task;
}

static void free_tasks(struct task *task)
{
    while (task) {
        struct task *next = task->next;

        output_discard(&task->output);
        buffer_free(&task->data);
        buffer_free(&task->stored);
        arena_free(&task->texts);
        free(task->result);
        free(task);
        task = next;
    }
}

static struct task *new_task(size_t result_size)
{
    struct task *task = calloc(1, sizeof *task);

    if (task)
        task->result = malloc(max_size(result_size, 1));
    if (task && !task->result) {
        free(task);
        return NULL;
    }
    return task;
}

static void reset_task(struct task *task, size_t position, size_t result_size)
{
    *task = (struct task){ .position = position,
                           .label = -1,
                           .row = -1,
                           .stored = task->stored,
                           .data = task->data,
                           .texts = task->texts,
                           .result = memset(task->result, 0, result_size) };
    buffer_clear(&task->stored);
    buffer_clear(&task->data);
}

static void stop(struct run *run, enum imgpre_status status, const struct imgpre_error *error)
{
    if (run->status == IMGPRE_OK && status != IMGPRE_OK) {
        run->status = status;
        *run->error = *error;
    }
}

/* False if no item came. */
static bool fetch(struct run *run, struct task *task)
{
    bool exists = true;

    run->is_fetching = true;
    pthread_mutex_unlock(&run->lock);

    enum imgpre_status status = run->loop->fetch(run->loop->job.context, task, &exists);

    pthread_mutex_lock(&run->lock);
    run->is_fetching = false;
    pthread_cond_signal(&run->changed);
    stop(run, status, &task->error);
    if (!exists)
        run->count = run->taken;
    return status == IMGPRE_OK && exists;
}

static void put_aside(struct run *run, struct task *task)
{
    task->next = run->spare;
    run->spare = task;
}

static void process_next(struct run *run, struct imgpre_worker *worker)
{
    const struct job *job = &run->loop->job;
    struct task *task = run->spare ? run->spare : new_task(job->result_size);

    if (!task) {
        run->status = fail_memory(run->error);
        return;
    }
    run->spare = task->next;
    reset_task(task, run->taken, job->result_size);
    task->worker = worker;
    if (run->loop->fetch && !fetch(run, task)) {
        put_aside(run, task);
        return;
    }
    run->taken++;
    push(&run->window, task);
    run->tasks_in_use++;

    pthread_mutex_unlock(&run->lock);
    if (task->status == IMGPRE_OK)
        task->status = job->process(job->context, task);
    task->worker = NULL;
    worker_close(worker);
    pthread_mutex_lock(&run->lock);

    task->is_processed = true;
    task->held_bytes = task->data.size;
    run->bytes_in_use += task->held_bytes;
}

static void commit_next(struct run *run)
{
    const struct job *job = &run->loop->job;
    struct task *task = pop(&run->window);

    run->is_committing = true;
    pthread_mutex_unlock(&run->lock);

    enum imgpre_status status = job->commit(job->context, task);

    pthread_mutex_lock(&run->lock);
    run->is_committing = false;
    stop(run, status, &task->error);
    if (status != IMGPRE_OK)
        task->status = status;
    push(&run->committed, task);
}

static void store_next(struct run *run)
{
    const struct job *job = &run->loop->job;
    struct task *task = pop(&run->committed);
    enum imgpre_status status = IMGPRE_OK;

    pthread_mutex_unlock(&run->lock);
    if (job->store && task->status == IMGPRE_OK)
        status = job->store(job->context, task);
    output_discard(&task->output);
    pthread_mutex_lock(&run->lock);

    stop(run, status, &task->error);
    run->tasks_in_use--;
    run->bytes_in_use -= task->held_bytes;
    put_aside(run, task);
}

static bool can_commit(const struct run *run)
{
    return run->status == IMGPRE_OK && !run->is_committing && run->window.first &&
           run->window.first->is_processed;
}

static bool has_room(const struct run *run)
{
    size_t lanes = (size_t)run->lanes;

    return run->tasks_in_use < lanes || (run->tasks_in_use < lanes * TASKS_PER_THREAD &&
                                         run->bytes_in_use < lanes * BYTES_PER_THREAD);
}

/* A thread leaves when no item is left to take: whoever is still busy finishes the rest. */
static void run_lane(void *context, size_t lane, int thread)
{
    struct run *run = context;
    struct imgpre_worker worker = { .threads = run->threads_per_item };

    (void)lane;
    (void)thread;
    pthread_mutex_lock(&run->lock);
    for (;;) {
        if (can_commit(run)) {
            commit_next(run);
        } else if (run->committed.first) {
            store_next(run);
        } else if (run->status != IMGPRE_OK || run->taken == run->count) {
            break;
        } else if (!run->is_fetching && has_room(run)) {
            process_next(run, &worker);
        } else {
            pthread_cond_wait(&run->changed, &run->lock);
            continue;
        }
        pthread_cond_broadcast(&run->changed);
    }
    pthread_mutex_unlock(&run->lock);
    worker_free(&worker);
}

enum imgpre_status loop_run(const struct loop *loop, struct imgpre_error *error)
{
    size_t threads = (size_t)loop->threads;
    bool splits_items = loop->count <= FEW_ITEMS && loop->count < threads;
    struct run run = { .loop = loop,
                       .lanes = splits_items ? 1 : (int)min_size(threads, loop->count),
                       .threads_per_item = splits_items ? loop->threads : 1,
                       .count = loop->count,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER,
                       .error = error };

    parallel_for(run.lanes, (size_t)run.lanes, run_lane, &run);
    free_tasks(run.window.first);
    free_tasks(run.spare);
    pthread_cond_destroy(&run.changed);
    pthread_mutex_destroy(&run.lock);
    return run.status;
}
