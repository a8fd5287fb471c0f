#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&loading);
}

static void unlock(void)
{
    pthread_mutex_unlock(&loading);
}

/*
 * A fork waits for any load, or its child would have half a library and a lock that is held for
 * good. First use would be too late to arrange that, since a fork may by then be under way.
 */
__attribute__((constructor)) static void hold_off_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static bool find_functions(struct library *library, void *handle)
{
    for (size_t i = 0; library->names[i]; i++) {
        library->functions[i] = dlsym(handle, library->names[i]);
        if (!library->functions[i])
            return false;
    }
    return true;
}

static enum imgpre_status open_library(struct library *library, struct imgpre_error *error)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);

    if (handle && find_functions(library, handle)) {
        library->state = LIBRARY_LOADED;
        return IMGPRE_OK;
    }
    library->state = LIBRARY_MISSING;
    error_set(error, "this needs %s; install the package that holds %s (%s)", library->package,
              library->soname, dlerror());
    if (handle)
        dlclose(handle);
    return IMGPRE_ERR_UNSUPPORTED;
}

/* A failure is not final: the process may only have been short of memory or descriptors. */
enum imgpre_status library_load(struct library *library, struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;

    if (library->state == LIBRARY_LOADED)
        return IMGPRE_OK;
    lock();
    if (library->state != LIBRARY_LOADED)
        status = open_library(library, error);
    unlock();
    return status;
}

bool library_is_present(struct library *library)
{
    return library->state != LIBRARY_MISSING && library_load(library, NULL) == IMGPRE_OK;
}
