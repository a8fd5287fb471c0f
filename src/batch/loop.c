#include "batch/loop.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/parallel.h"

/*
 * How far the threads may run ahead of one slow item: by many small results, or by a few that are
 * as large as a detector's. Of larger ones, each thread holds only its own.
 */
enum {
    TASKS_PER_THREAD = 64,
    BYTES_PER_THREAD = 4 << 20,
    LARGE_RESULTS_PER_THREAD = 4,
    LARGE_RESULT = 8 << 20,
    BYTES_OF_ALL_THREADS = 1 << 30,
};

struct queue {
    struct task *first, *last;
};

/* Tasks, and the bytes that they hold. */
struct load {
    size_t tasks, bytes;
};

struct run {
    const struct loop *loop;
    size_t threads;
    struct workspace *workspaces;

    pthread_mutex_t lock; /* guards the rest, and is never held while a job's code runs */
    pthread_cond_t changed;
    size_t taken, count;
    struct queue waiting;   /* taken and not yet committed, in order */
    struct queue committed; /* waiting to be stored */
    struct task *spare;     /* the most recently used first, while its memory is in the cache */
    struct load in_use, spared;
    size_t latest_bytes; /* of a task that was processed */
    bool is_fetching, is_committing;
    size_t working;  /* threads that are in a job's code */
    size_t starving; /* threads whose item ran out of memory, and is to be tried alone */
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

        task_free(task);
        task = next;
    }
}

/* Each thread may always have one task, however large. */
static bool has_room(const struct run *run, struct load load)
{
    size_t result = run->latest_bytes <= LARGE_RESULT ? run->latest_bytes : 0;
    size_t share = max_size(BYTES_PER_THREAD, LARGE_RESULTS_PER_THREAD * result);

    return load.tasks < run->threads ||
           (load.tasks < run->threads * TASKS_PER_THREAD &&
            load.bytes < min_size(run->threads * share, BYTES_OF_ALL_THREADS));
}

static struct task *take_spare(struct run *run)
{
    struct task *task = run->spare;

    if (!task)
        return task_new(run->loop->job.state_size);
    run->spare = task->next;
    run->spared.tasks--;
    run->spared.bytes -= task_capacity(task);
    return task;
}

static void put_aside(struct run *run, struct task *task)
{
    if (!has_room(run, run->spared)) {
        task_free(task);
        return;
    }
    task->next = run->spare;
    run->spare = task;
    run->spared.tasks++;
    run->spared.bytes += task_capacity(task);
}

static void stop(struct run *run, enum imgpre_status status, const struct imgpre_error *error)
{
    if (run->status == IMGPRE_OK && status != IMGPRE_OK) {
        run->status = status;
        *run->error = *error;
    }
}

/* A job's code runs between these two. */
static void begin_work(struct run *run, struct task *task, struct workspace *workspace)
{
    run->working++;
    pthread_mutex_unlock(&run->lock);
    task->worker = &workspace->worker;
    task->source = &workspace->source;
    task->companions = &workspace->companions;
    task->mask = &workspace->mask;
}

static void end_work(struct run *run, struct workspace *workspace)
{
    worker_close(&workspace->worker);
    source_close(&workspace->source);
    workspace->companions.count = 0;
    mask_worker_close(&workspace->mask);
    pthread_mutex_lock(&run->lock);
    run->working--;
}

/* False if no item came. */
static bool fetch(struct run *run, struct task *task, struct workspace *workspace)
{
    const struct loop *loop = run->loop;
    size_t index = run->taken;

    run->is_fetching = true;
    if (loop->in_turn)
        begin_work(run, task, workspace);

    enum imgpre_status status = loop->fetch(loop->job.context, index, task, &workspace->fetched);

    if (loop->in_turn) {
        end_work(run, workspace);
        pthread_cond_broadcast(&run->changed);
    }
    run->is_fetching = false;
    stop(run, status, &task->error);
    if (!task->item.name)
        run->count = run->taken;
    return status == IMGPRE_OK && task->item.name;
}

static void process(struct run *run, struct task *task, struct workspace *workspace)
{
    const struct job *job = &run->loop->job;

    begin_work(run, task, workspace);
    task->status = job->process(job->context, task);
    buffer_trim(&task->data);
    end_work(run, workspace);
}

static void free_idle_memory(struct run *run)
{
    free_tasks(run->spare);
    run->spare = NULL;
    run->spared = (struct load){ 0 };
    for (size_t i = 0; i < run->threads; i++) {
        worker_free(&run->workspaces[i].worker);
        source_free(&run->workspaces[i].source);
        companions_free(&run->workspaces[i].companions);
        mask_worker_free(&run->workspaces[i].mask);
    }
}

/* So that whether an item fits does not depend on what the other threads were doing. */
static void process_alone(struct run *run, struct task *task, struct workspace *workspace)
{
    task_undo(task, run->loop->job.state_size);
    sample_free(&task->sample);
    run->starving++;
    while (run->working > 0)
        pthread_cond_wait(&run->changed, &run->lock);
    free_idle_memory(run);
    process(run, task, workspace);
    run->starving--;
}

static void process_next(struct run *run, struct workspace *workspace)
{
    struct task *task = take_spare(run);

    if (!task) {
        run->status = fail_memory(run->error);
        return;
    }
    if (!fetch(run, task, workspace)) {
        task_free(task);
        return;
    }
    run->taken++;
    push(&run->waiting, task);
    run->in_use.tasks++;

    if (task->status == IMGPRE_OK) {
        process(run, task, workspace);
        if (task->status == IMGPRE_ERR_MEMORY && run->threads > 1)
            process_alone(run, task, workspace);
    }
    task->fetched = NULL;
    task->is_processed = true;
    /* Bytes in a file count too, since the file stays open. */
    task->held_bytes = max_size(task_capacity(task), (size_t)task->sample.spool.sink.size);
    run->in_use.bytes += task->held_bytes;
    run->latest_bytes = task->held_bytes;
}

static void commit_next(struct run *run, struct workspace *workspace)
{
    const struct job *job = &run->loop->job;
    struct task *task = pop(&run->waiting);

    run->is_committing = true;
    begin_work(run, task, workspace);

    enum imgpre_status status = job->commit(job->context, task);

    end_work(run, workspace);
    run->is_committing = false;
    stop(run, status, &task->error);
    if (status != IMGPRE_OK)
        task->status = status;
    push(&run->committed, task);
}

static void store_next(struct run *run, struct workspace *workspace)
{
    const struct job *job = &run->loop->job;
    struct task *task = pop(&run->committed);
    size_t held_bytes = task->held_bytes;
    enum imgpre_status status = IMGPRE_OK;

    begin_work(run, task, workspace);
    if (job->store && task->status == IMGPRE_OK)
        status = job->store(job->context, task);
    if (status == IMGPRE_OK)
        task_reset(task, job->state_size);
    end_work(run, workspace);

    stop(run, status, &task->error);
    run->in_use.tasks--;
    run->in_use.bytes -= held_bytes;
    put_aside(run, task);
}

static bool can_commit(const struct run *run)
{
    return run->status == IMGPRE_OK && !run->is_committing && run->waiting.first &&
           run->waiting.first->is_processed;
}

/* A thread leaves when no item is left to take: whoever is still busy finishes the rest. */
static void run_thread(void *context, size_t index, int thread)
{
    struct run *run = context;
    struct workspace *workspace = &run->workspaces[index];

    (void)thread;
    pthread_mutex_lock(&run->lock);
    for (;;) {
        if (can_commit(run)) {
            commit_next(run, workspace);
        } else if (run->committed.first) {
            store_next(run, workspace);
        } else if (run->status != IMGPRE_OK || run->taken == run->count) {
            break;
        } else if (!run->is_fetching && !run->starving && has_room(run, run->in_use)) {
            process_next(run, workspace);
        } else {
            pthread_cond_wait(&run->changed, &run->lock);
            continue;
        }
        pthread_cond_broadcast(&run->changed);
    }
    pthread_mutex_unlock(&run->lock);
}

enum imgpre_status loop_run(const struct loop *loop, struct imgpre_error *error)
{
    size_t threads = loop->splits_items ? 1 : min_size((size_t)loop->threads, loop->count);
    struct run run = { .loop = loop,
                       .threads = threads,
                       .workspaces = calloc(max_size(threads, 1), sizeof *run.workspaces),
                       .count = loop->count,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER,
                       .error = error };

    if (!run.workspaces)
        return fail_memory(error);
    /* Threads that no item is left for help with those that there are. */
    for (size_t i = 0; i < threads; i++)
        run.workspaces[i].worker.threads = (int)(((size_t)loop->threads + i) / threads);
    parallel_for((int)threads, threads, run_thread, &run);

    free_tasks(run.waiting.first);
    free_idle_memory(&run);
    for (size_t i = 0; i < threads; i++)
        buffer_free(&run.workspaces[i].fetched);
    free(run.workspaces);
    pthread_cond_destroy(&run.changed);
    pthread_mutex_destroy(&run.lock);
    return run.status;
}
