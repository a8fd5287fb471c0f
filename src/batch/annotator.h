/* A batch's annotations: where they come from, in what form they leave, and what became of them. */
#ifndef BATCH_ANNOTATOR_H
#define BATCH_ANNOTATOR_H

#include "batch/task.h"
#include "items/annotations/set.h"

/* A zeroed one has no annotations. Call annotator_close whatever comes of opening it. */
struct annotator {
    struct annotation_options options;
    struct annotation_set set;
    enum annotation_format format; /* to write */
    bool only_measures;            /* the job writes no annotations */

    size_t objects, dropped;
};

enum imgpre_status annotator_open(struct annotator *annotator,
                                  const struct annotation_options *options,
                                  const struct item_list *items, const struct imgpre_chain *chain,
                                  const struct observer *observer, struct imgpre_error *error);
void annotator_close(struct annotator *annotator);

/* For a job that writes no annotations, and tells classes apart by their ids. */
enum imgpre_status annotator_only_measure(struct annotator *annotator, struct imgpre_error *error);

/* Whether --annotations-out is one file for the whole run, not a folder. */
static inline bool annotator_writes_one_file(const struct annotator *annotator)
{
    return annotator->options.output && annotator->format == ANNOTATIONS_COCO;
}

/*
 * For `process`: fills task->sample.annotated, which stays empty if the batch has no annotations.
 * `size` is the image's, after `orientation`. Another size fails with IMGPRE_ERR_SHAPE.
 */
enum imgpre_status annotator_read(const struct annotator *annotator, struct task *task,
                                  struct extent size, int orientation);

/* The same for the image that the task's worker has open. */
enum imgpre_status annotator_read_open(const struct annotator *annotator, struct task *task);

/* Then this gives those that a plan leaves, or NULL. They last as long as the sample. */
enum imgpre_status annotator_follow(const struct annotator *annotator, struct task *task,
                                    const struct plan *plan, struct annotations **followed);

/* For `commit`: counts the item's objects. */
void annotator_count(struct annotator *annotator, const struct task *task);

/* Tells how many were dropped, if any were. */
void annotator_report(const struct annotator *annotator, const struct observer *observer);

#endif
