/* For LD_PRELOAD: only the first THREADS_ALLOWED threads start, as under a limit on processes. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef int creator(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    static atomic_long started;
    const char *allowed = getenv("THREADS_ALLOWED");
    creator *create = (creator *)dlsym(RTLD_NEXT, "pthread_create");

    if (allowed && started++ >= strtol(allowed, NULL, 10))
        return EAGAIN;
    return create(thread, attributes, start, argument);
}
