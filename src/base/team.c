#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for the affinity of threads */
#include "base/team.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* The default is 8 MB with glibc, which many threads multiply, and 128 KB with musl. */
    STACK_SIZE = 2 << 20,
    /* The next round often comes sooner than a sleeping thread could wake. */
    YIELDS_BEFORE_SLEEP = 200,
};

struct helper {
    struct team *team;
    int number;
    pthread_t thread;
    struct helper *next;
};

struct round {
    team_work *work;
    void *context;
    int threads; /* 0 once it is too late to join */
};

struct team {
    struct helper *helpers; /* the newest first */
    int size;               /* with the thread that made it */
    bool cannot_grow;

    pthread_mutex_t lock; /* guards the rest; the atomic ones are also read without it */
    pthread_cond_t announced, finished;
    struct round round;
    bool is_ending;
    atomic_uint announcements; /* of a round, or of the end */
    atomic_int busy;           /* helpers */
};

/* Returns with the lock held. */
static void await_announcement(struct team *team, unsigned heard)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && team->announcements == heard; i++)
        sched_yield();
    pthread_mutex_lock(&team->lock);
    while (team->announcements == heard)
        pthread_cond_wait(&team->announced, &team->lock);
}

/* Called with the lock held, which it gives up while it works. */
static void join_round(struct team *team, int number)
{
    struct round round = team->round;

    team->busy++;
    pthread_mutex_unlock(&team->lock);
    round.work(round.context, number);
    pthread_mutex_lock(&team->lock);
    if (--team->busy == 0)
        pthread_cond_signal(&team->finished);
}

static void *help(void *argument)
{
    const struct helper *helper = argument;
    struct team *team = helper->team;
    unsigned heard = 0;
    bool is_ending = false;

    while (!is_ending) {
        await_announcement(team, heard);
        heard = team->announcements;
        is_ending = team->is_ending;
        if (helper->number < team->round.threads)
            join_round(team, helper->number);
        pthread_mutex_unlock(&team->lock);
    }
    return NULL;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);

    bool has_started = pthread_create(thread, &attributes, run, argument) == 0;

    pthread_attr_destroy(&attributes);
    return has_started;
}

/*
 * In a virtual machine, Linux may take an idle CPU for a busy one, and leave a new thread beside
 * its parent for as long as a photo takes. Afterwards the thread is as free as before.
 */
static void move_off_this_cpu(pthread_t thread)
{
    int current = sched_getcpu();
    cpu_set_t allowed;

    if (current < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;

    cpu_set_t others = allowed;

    CPU_CLR((size_t)current, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

static bool add_helper(struct team *team)
{
    struct helper *helper = malloc(sizeof *helper);

    if (!helper)
        return false;
    *helper = (struct helper){ .team = team, .number = team->size, .next = team->helpers };
    if (!thread_start(&helper->thread, help, helper)) {
        free(helper);
        return false;
    }
    move_off_this_cpu(helper->thread);
    team->helpers = helper;
    team->size++;
    return true;
}

static void announce(struct team *team, struct round round, bool is_ending)
{
    pthread_mutex_lock(&team->lock);
    team->round = round;
    team->is_ending = is_ending;
    team->announcements++;
    pthread_mutex_unlock(&team->lock);
    pthread_cond_broadcast(&team->announced);
}

static void finish_round(struct team *team)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && team->busy > 0; i++)
        sched_yield();
    pthread_mutex_lock(&team->lock);
    team->round.threads = 0;
    while (team->busy > 0)
        pthread_cond_wait(&team->finished, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

struct team *team_new(void)
{
    struct team *team = malloc(sizeof *team);

    if (team)
        *team = (struct team){ .size = 1,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .announced = PTHREAD_COND_INITIALIZER,
                               .finished = PTHREAD_COND_INITIALIZER };
    return team;
}

void team_run(struct team *team, int threads, team_work *work, void *context)
{
    announce(team, (struct round){ work, context, threads }, false);
    while (team->size < threads && !team->cannot_grow)
        team->cannot_grow = !add_helper(team);
    work(context, 0);
    finish_round(team);
}

void team_free(struct team *team)
{
    if (!team)
        return;
    announce(team, (struct round){ 0 }, true);
    while (team->helpers) {
        struct helper *helper = team->helpers;

        team->helpers = helper->next;
        pthread_join(helper->thread, NULL);
        free(helper);
    }
    pthread_cond_destroy(&team->finished);
    pthread_cond_destroy(&team->announced);
    pthread_mutex_destroy(&team->lock);
    free(team);
}
