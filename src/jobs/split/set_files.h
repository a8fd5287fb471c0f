/* The annotations that a set gets as a whole: its part of a COCO file, or the list of classes. */
#ifndef JOBS_SPLIT_SET_FILES_H
#define JOBS_SPLIT_SET_FILES_H

#include "jobs/output/coco_output.h"
#include "jobs/output/runner.h"
#include "jobs/split/assignment.h"

/* Set the first two, and zero the rest. Call set_files_close whatever the result. */
struct set_files {
    struct runner *runner;
    const char *root; /* the folder that holds the sets' annotations */

    struct coco_output cocos[MOST_SETS]; /* open if the annotations are one COCO file */
    struct buffer path, classes;
};

/* A dry run only checks the names. */
enum imgpre_status set_files_open(struct set_files *files, int sets, struct imgpre_error *error);

/* `counts` are those of each set's images. */
enum imgpre_status set_files_publish(struct set_files *files, const size_t counts[MOST_SETS],
                                     struct imgpre_error *error);
void set_files_close(struct set_files *files);

#endif
