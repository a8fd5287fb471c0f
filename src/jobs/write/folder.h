/* The job of writing each result's pieces as files in a folder, or in place of the inputs. */
#ifndef JOBS_WRITE_FOLDER_H
#define JOBS_WRITE_FOLDER_H

#include "jobs/output/runner.h"
#include "jobs/output/sidecar.h"

struct folder {
    struct runner *runner;
    const char *extension;     /* replaces each name's own, if it is set */
    enum tensor_format tensor; /* of the files that hold arrays */
    struct sidecar sidecar;    /* how the outputs are made */
    /* For unpack: no link is followed, and a recipe is noted only in place of another. */
    bool restores;

    /* Fills the task's sample. Of a skipped task it is asked only for names and transforms. */
    enum imgpre_status (*make)(void *context, struct task *task);
    void *context;
};

/* Checks the outputs' names before anything is written. --dry-run only tells the observer. */
enum imgpre_status folder_write(const struct folder *folder, struct imgpre_error *error);

#endif
