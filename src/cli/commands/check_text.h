/* What check prints: a table, JSON, or a list of paths. */
#ifndef CLI_COMMANDS_CHECK_TEXT_H
#define CLI_COMMANDS_CHECK_TEXT_H

#include "cli/report.h"
#include "cli/table.h"
#include "io/text/json_writer.h"
#include "jobs/check/check_job.h"

enum check_output { CHECK_TABLE, CHECK_JSON, CHECK_GOOD_PATHS, CHECK_BAD_PATHS };

/* Set the first three, and zero the rest. */
struct check_printer {
    enum check_output output;
    struct check *check;
    struct report *report;

    struct table table;
    size_t printed;  /* findings */
    size_t unlisted; /* notes that a terminal was spared */
    size_t withheld; /* bad paths that are not safe to remove */
    size_t unseen;   /* bad paths that may be sound */
    struct buffer text, phrase;
    struct json_writer json; /* into `text` */
};

/* Makes the check report to the printer. */
void check_printer_start(struct check_printer *printer);

/* Given how the check ended, prints the counts, frees the printer, and returns how all ended. */
enum imgpre_status check_printer_finish(struct check_printer *printer, enum imgpre_status status,
                                        struct imgpre_error *error);

#endif
