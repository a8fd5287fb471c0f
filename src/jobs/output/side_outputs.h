/* What a run writes beside its job's own output: the samples' side files, and their annotations. */
#ifndef JOBS_OUTPUT_SIDE_OUTPUTS_H
#define JOBS_OUTPUT_SIDE_OUTPUTS_H

#include "batch/batch.h"
#include "jobs/output/coco_output.h"

/* Set the first four, and zero the rest. Call side_outputs_close whatever the result. */
struct side_outputs {
    const struct batch *batch;
    unsigned flags; /* of outputs */
    enum imgpre_status (*protect)(void *context, const char *path, struct imgpre_error *error);
    void *context;

    struct name_set files, folders; /* so far */
    struct buffer path;             /* of the COCO file, or of YOLO's list of classes */
    struct coco_output coco;
    struct categories classes;
};

enum imgpre_status side_outputs_open(struct side_outputs *outputs, struct imgpre_error *error);

/* Before the job's `commit`. An item fails if an earlier one has the name of one of its files. */
enum imgpre_status side_outputs_claim(struct side_outputs *outputs, struct task *task);

/* After the job's `commit`, and before its `store`. */
enum imgpre_status side_outputs_commit(struct side_outputs *outputs, struct task *task);
enum imgpre_status side_outputs_store(const struct side_outputs *outputs, struct task *task);

enum imgpre_status side_outputs_publish(struct side_outputs *outputs, struct imgpre_error *error);
void side_outputs_close(struct side_outputs *outputs);

#endif
