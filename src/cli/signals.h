/* Ending cleanly on a signal. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/*
 * From now on SIGINT, SIGTERM, SIGHUP and a closed pipe remove the temporaries and then end the
 * process by that same signal, and a file-size limit is an ordinary write error.
 * Call it before any other thread starts.
 */
void signals_watch(void);

/* Has `say_last` called before a signal ends the process, when no file can change any more. */
void signals_say_last(void (*say_last)(void));

#endif
