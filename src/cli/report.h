/* What a batch shows as it runs: failures, warnings, the progress bar and the closing count. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/terminal.h"
#include "items/observer.h"

struct report {
    struct observer observer;
    bool quiet, verbose;
    bool omits_failures; /* for a command whose own output lists them */
    bool omits_tally;    /* for one image, which is no batch */

    bool is_live, bar_is_shown;
    double started, last_drawn; /* in seconds */
};

/* The report must not move afterwards. */
void report_start(struct report *report, bool quiet, bool verbose);

/* Erases the progress bar, if it is there: call it before printing anything else. */
void report_clear(struct report *report);

void report_tally(struct report *report, const struct tally *tally);

#endif
