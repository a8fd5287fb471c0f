#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/size.h"

struct tasks {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

/* Each thread's scope. Not _Thread_local, with which glibc ends a host that is out of memory. */
static pthread_key_t scope_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static bool has_key;

static void make_key(void)
{
    has_key = pthread_key_create(&scope_key, NULL) == 0;
}

static struct parallel_scope *current_scope(void)
{
    pthread_once(&key_once, make_key);
    return has_key ? pthread_getspecific(scope_key) : NULL;
}

static void set_scope(struct parallel_scope *scope)
{
    if (has_key)
        pthread_setspecific(scope_key, scope);
}

void parallel_enter(struct parallel_scope *scope)
{
    *scope = (struct parallel_scope){ .outer = current_scope() };
    set_scope(scope);
}

void parallel_leave(struct parallel_scope *scope)
{
    set_scope(scope->outer);
    team_free(scope->team);
}

static void take_tasks(void *context, int thread)
{
    struct tasks *tasks = context;
    struct parallel_scope scope;
    size_t index;

    parallel_enter(&scope);
    while ((index = atomic_fetch_add(&tasks->next, 1)) < tasks->count)
        tasks->task(tasks->context, index, thread);
    parallel_leave(&scope);
}

void parallel_for(int threads, size_t count, parallel_task *task, void *context)
{
    struct tasks tasks = { task, context, count };

    if (threads <= 1 || count <= 1) {
        take_tasks(&tasks, 0);
        return;
    }

    struct parallel_scope *scope = current_scope();
    struct team *team = scope && scope->team ? scope->team : team_new();

    if (team)
        team_run(team, (int)min_size((size_t)threads, count), take_tasks, &tasks);
    else
        take_tasks(&tasks, 0);

    if (scope)
        scope->team = team;
    else
        team_free(team);
}
