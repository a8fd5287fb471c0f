#include "jobs/output/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"

enum {
    MOST_ATTEMPTS = 1000,
    /* Some cluster file systems keep locks per machine, so another's file must also be this old. */
    FOREIGN_GRACE_SECONDS = 3600,
};

/* Global, because a signal ends the whole process. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct temporary *first;
    unsigned long serial;
    int creating; /* threads that have listed a name and may be making its file */
    bool abandoned;
} registry = { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

static pthread_once_t host_once = PTHREAD_ONCE_INIT;
static char host_prefix[sizeof TEMPORARY_PREFIX + 16];

static void name_host(void)
{
    char host[256] = { 0 };

    gethostname(host, sizeof host - 1);
    snprintf(host_prefix, sizeof host_prefix, TEMPORARY_PREFIX "%08x-",
             (unsigned)hash_text(0, host));
}

static void enlist(struct temporary *temporary)
{
    temporary->is_listed = true;
    temporary->previous = NULL;
    temporary->next = registry.first;
    if (registry.first)
        registry.first->previous = temporary;
    registry.first = temporary;
}

static void list_new_name(struct temporary *temporary, const char *path)
{
    pthread_once(&host_once, name_host);
    pthread_mutex_lock(&registry.lock);
    while (registry.abandoned)
        pthread_cond_wait(&registry.changed, &registry.lock);

    buffer_clear(&temporary->path);
    buffer_add(&temporary->path, path, (size_t)(path_base(path) - path));
    buffer_printf(&temporary->path, "%s%ld-%lu", host_prefix, (long)getpid(), registry.serial++);
    enlist(temporary);
    registry.creating++;
    pthread_mutex_unlock(&registry.lock);
}

static void unlist(struct temporary *temporary)
{
    if (!temporary->is_listed)
        return;
    if (temporary->next)
        temporary->next->previous = temporary->previous;
    *(temporary->previous ? &temporary->previous->next : &registry.first) = temporary->next;
    temporary->is_listed = false;
}

/* Returns a descriptor, or a negated errno. */
static int create_locked(const struct buffer *path)
{
    struct stat file;

    if (path->failed)
        return -ENOMEM;

    int fd = open(buffer_text(path), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0)
        return -errno;
    /* A sweep may have taken the file in the moment before the lock. */
    if (flock(fd, LOCK_EX) == 0 && fstat(fd, &file) == 0 && file.st_nlink == 0) {
        close(fd);
        return -EEXIST;
    }
    return fd;
}

int temporary_create(struct temporary *temporary, const char *path)
{
    int result = -EEXIST;

    for (int attempt = 0; attempt < MOST_ATTEMPTS && result == -EEXIST; attempt++) {
        list_new_name(temporary, path);
        result = create_locked(&temporary->path);

        pthread_mutex_lock(&registry.lock);
        if (result < 0)
            unlist(temporary);
        registry.creating--;
        pthread_cond_broadcast(&registry.changed);
        pthread_mutex_unlock(&registry.lock);
    }
    if (result >= 0)
        return result;
    buffer_free(&temporary->path);
    errno = -result;
    return -1;
}

void temporary_adopt(struct temporary *temporary)
{
    pthread_mutex_lock(&registry.lock);
    enlist(temporary);
    if (registry.abandoned)
        unlink(buffer_text(&temporary->path));
    pthread_mutex_unlock(&registry.lock);
}

void temporary_forget(struct temporary *temporary)
{
    pthread_mutex_lock(&registry.lock);
    /* A thread whose file was just removed must not go on to report that as a fault. */
    while (registry.abandoned)
        pthread_cond_wait(&registry.changed, &registry.lock);
    unlist(temporary);
    pthread_mutex_unlock(&registry.lock);
    buffer_free(&temporary->path);
}

void temporaries_abandon(void)
{
    pthread_mutex_lock(&registry.lock);
    registry.abandoned = true;
    while (registry.creating > 0)
        pthread_cond_wait(&registry.changed, &registry.lock);
    for (const struct temporary *temporary = registry.first; temporary; temporary = temporary->next)
        unlink(buffer_text(&temporary->path));
    pthread_mutex_unlock(&registry.lock);
}

static void remove_if_dead(int folder, const char *name)
{
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool is_local = strncmp(name, host_prefix, strlen(host_prefix)) == 0;
    bool is_lock = strncmp(name, LOCK_PREFIX, strlen(LOCK_PREFIX)) == 0; /* and holds no work */
    struct stat file;

    if (fd < 0)
        return;
    if (flock(fd, LOCK_SH | LOCK_NB) == 0 && fstat(fd, &file) == 0 &&
        (is_local || is_lock || time(NULL) - file.st_mtime > FOREIGN_GRACE_SECONDS))
        unlinkat(folder, name, 0);
    close(fd);
}

void temporaries_sweep(const char *path, size_t most_entries)
{
    char name[PATH_MAX];

    pthread_once(&host_once, name_host);
    snprintf(name, sizeof name, "%.*s.", (int)(path_base(path) - path), path);

    DIR *folder = opendir(name);

    if (!folder)
        return;
    for (size_t seen = 0; seen < most_entries; seen++) {
        const struct dirent *entry = readdir(folder);

        if (!entry)
            break;
        if (strncmp(entry->d_name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
            remove_if_dead(dirfd(folder), entry->d_name);
    }
    closedir(folder);
}

enum imgpre_status temporaries_sweep_once(struct name_set *swept, const char *path,
                                          struct imgpre_error *error)
{
    size_t number;

    pthread_mutex_lock(&registry.lock);

    size_t known = swept->count;
    enum imgpre_status status =
        name_set_add(swept, path, (size_t)(path_base(path) - path), &number, error);

    pthread_mutex_unlock(&registry.lock);
    if (status == IMGPRE_OK && number == known)
        temporaries_sweep(path, SIZE_MAX);
    return status;
}
