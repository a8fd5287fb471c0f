/*
 * A thread of its own waits for the signals. It can take locks, which a handler cannot, and it acts
 * at once, however long the workers' current images take.
 */
#include "cli/signals.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/size.h"
#include "cli/terminal.h"
#include "io/sink.h"
#include "jobs/output/temporary.h"

enum { WATCHER_STACK = 256 << 10 };

static pthread_t watcher;
static sigset_t watched;
static void (*_Atomic last_words)(void);

static void *watch(void *unused)
{
    static const char erase_line[] = "\r\033[K";
    int number;

    (void)unused;
    if (sigwait(&watched, &number) != 0)
        return NULL;
    temporaries_abandon();
    if (number != SIGPIPE && terminal_is_live(stderr))
        write_all(STDERR_FILENO, erase_line, sizeof erase_line - 1);
    if (last_words)
        last_words();

    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &watched, NULL);
    raise(number);
    _exit(128 + number); /* as process 1 of a container, which default actions spare */
}

/* SIGPIPE goes to the thread that wrote, which hands it over and waits for the end. */
static void hand_over(int number)
{
    pthread_kill(watcher, number);
    for (;;)
        pause();
}

static bool start_watcher(void)
{
    pthread_attr_t attributes;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, WATCHER_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

    bool has_started = pthread_create(&watcher, &attributes, watch, NULL) == 0;

    pthread_attr_destroy(&attributes);
    return has_started;
}

void signals_say_last(void (*say_last)(void))
{
    last_words = say_last;
}

void signals_watch(void)
{
    static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
    sigset_t pipe_only;

    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&pipe_only);
    sigaddset(&pipe_only, SIGPIPE);
    watched = pipe_only;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction inherited;

        /* nohup and a shell's background jobs ask for some to be ignored. */
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&watched, endings[i]);
    }

    pthread_sigmask(SIG_BLOCK, &watched, NULL);
    if (!start_watcher()) {
        pthread_sigmask(SIG_UNBLOCK, &watched, NULL); /* a later run sweeps what is left */
        return;
    }
    sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = hand_over }, NULL);
    pthread_sigmask(SIG_UNBLOCK, &pipe_only, NULL);
}
