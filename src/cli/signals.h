/* Ending cleanly on a signal. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/*
 * From now on SIGINT, SIGTERM, SIGHUP and a closed pipe remove the temporaries and then end the
 * process by that same signal, and a file-size limit is an ordinary write error.
 * Call it before any other thread starts.
 */
void signals_watch(void);

#endif
