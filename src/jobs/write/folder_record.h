/* What a folder of outputs knows of itself: its recipe, and what each file was made from. */
#ifndef JOBS_WRITE_FOLDER_RECORD_H
#define JOBS_WRITE_FOLDER_RECORD_H

#include <time.h>

#include "jobs/output/record.h"
#include "jobs/output/runner.h"
#include "jobs/output/sidecar.h"

/* Set the first three, and zero the rest. */
struct folder_record {
    const struct runner *runner;
    const char *folder;     /* with its slash */
    struct sidecar sidecar; /* this run's */

    struct record record;
    uint64_t recipe;
    bool is_unrecorded;    /* version 1.0 made the files, and did not note their inputs */
    struct timespec since; /* such files are another recipe's if they are older */
};

/*
 * Refuses to resume another recipe, and to write beside a live run of one; then notes this run's.
 * `any_exist` tells whether some of its outputs are there. A dry run touches nothing.
 */
enum imgpre_status folder_record_open(struct folder_record *folder, bool any_exist,
                                      struct imgpre_error *error);

/* In place of that, for files that no recipe made: any that the folder has no longer holds. */
enum imgpre_status folder_record_retire(struct folder_record *folder, struct imgpre_error *error);

/* Under --resume: true if the item of this stamp, whose plain output is `path`, needs no work. */
bool folder_record_holds(const struct folder_record *folder, uint64_t stamp, const char *path);

/* Notes the task's files: before they are written, as BEING_REPLACED, and then with its stamp. */
enum imgpre_status folder_record_note(const struct folder_record *folder, struct task *task,
                                      uint64_t stamp);

/* After a run: tidies the record, and warns of what is left of the samples that were replaced. */
enum imgpre_status folder_record_finish(struct folder_record *folder, struct imgpre_error *error);

#endif
