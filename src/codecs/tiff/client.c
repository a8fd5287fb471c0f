#ifdef HAVE_TIFF

#include "codecs/tiff/client.h"

#include <pthread.h>

static int close_nothing(thandle_t context)
{
    (void)context;
    return 0;
}

static void tell(struct tiff_client *client, bool is_error, const char *format, va_list arguments)
{
    struct imgpre_error text;

    error_set_list(&text, format, arguments);
    client->listen(client, is_error, text.message);
}

#if TIFF_HAS_OWN_HANDLERS

/* Both handlers return 1, which keeps the message from libtiff's global ones. */
static int on_error(TIFF *tiff, void *client, const char *module, const char *format,
                    va_list arguments)
{
    (void)tiff;
    (void)module;
    tell(client, true, format, arguments);
    return 1;
}

static int on_warning(TIFF *tiff, void *client, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff;
    (void)module;
    tell(client, false, format, arguments);
    return 1;
}

TIFF *tiff_client_open(struct tiff_client *client, const char *name, const char *mode)
{
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();

    if (!options) {
        client->listen(client, true, "out of memory");
        return NULL;
    }
    libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, client);
    libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, client);

    TIFF *tiff =
        libtiff.TIFFClientOpenExt(name, mode, client, client->read, client->write, client->seek,
                                  close_nothing, client->size, NULL, NULL, options);

    libtiff.TIFFOpenOptionsFree(options);
    return tiff;
}

void tiff_client_close(struct tiff_client *client, TIFF *tiff)
{
    (void)client;
    if (tiff)
        libtiff.TIFFClose(tiff);
}

#else /* The handlers are the whole process's, so ours pass on what is about the host's files. */

struct handlers {
    TIFFErrorHandler plain;
    TIFFErrorHandlerExt with_context;
};

static pthread_once_t taking_over = PTHREAD_ONCE_INIT;
static struct handlers hosts_errors, hosts_warnings;
static pthread_mutex_t clients_lock = PTHREAD_MUTEX_INITIALIZER;
static struct tiff_client *open_clients;

static void lock_clients(void)
{
    pthread_mutex_lock(&clients_lock);
}

static void unlock_clients(void)
{
    pthread_mutex_unlock(&clients_lock);
}

/* A fork waits for the lock, which its child could otherwise never take. */
__attribute__((constructor)) static void hold_off_forks(void)
{
    pthread_atfork(lock_clients, unlock_clients, unlock_clients);
}

/* The link to the client, or else the last one. Needs the lock. */
static struct tiff_client **find_link(const void *client)
{
    struct tiff_client **link = &open_clients;

    while (*link && *link != client)
        link = &(*link)->next;
    return link;
}

static void deliver(thandle_t context, bool is_error, const char *module, const char *format,
                    va_list arguments)
{
    const struct handlers *host = is_error ? &hosts_errors : &hosts_warnings;
    va_list copy;

    lock_clients();

    struct tiff_client *client = *find_link(context);

    unlock_clients();
    if (client) {
        tell(client, is_error, format, arguments);
        return;
    }
    va_copy(copy, arguments);
    if (host->plain)
        host->plain(module, format, copy);
    va_end(copy);
    if (host->with_context)
        host->with_context(context, module, format, arguments);
}

static void on_error(thandle_t context, const char *module, const char *format, va_list arguments)
{
    deliver(context, true, module, format, arguments);
}

static void on_warning(thandle_t context, const char *module, const char *format, va_list arguments)
{
    deliver(context, false, module, format, arguments);
}

static void take_over_handlers(void)
{
    hosts_errors.plain = libtiff.TIFFSetErrorHandler(NULL);
    hosts_errors.with_context = libtiff.TIFFSetErrorHandlerExt(on_error);
    hosts_warnings.plain = libtiff.TIFFSetWarningHandler(NULL);
    hosts_warnings.with_context = libtiff.TIFFSetWarningHandlerExt(on_warning);
}

TIFF *tiff_client_open(struct tiff_client *client, const char *name, const char *mode)
{
    pthread_once(&taking_over, take_over_handlers);
    lock_clients();
    client->next = open_clients;
    open_clients = client;
    unlock_clients();
    return libtiff.TIFFClientOpen(name, mode, client, client->read, client->write, client->seek,
                                  close_nothing, client->size, NULL, NULL);
}

void tiff_client_close(struct tiff_client *client, TIFF *tiff)
{
    if (tiff)
        libtiff.TIFFClose(tiff);
    lock_clients();

    struct tiff_client **link = find_link(client);

    if (*link)
        *link = client->next;
    unlock_clients();
}

#endif

#endif
