/* A run over many items: what every job has in common. It writes no output, and prints nothing. */
#ifndef BATCH_BATCH_H
#define BATCH_BATCH_H

#include "batch/annotator.h"
#include "batch/task.h"
#include "items/items.h"
#include "items/labels/labels.h"
#include "items/selection.h"

/* Set the first three, zero the rest, and call batch_open. */
struct batch {
    const struct batch_options *options;
    const struct imgpre_chain *chain;
    const struct observer *observer;

    struct item_list list;
    struct labels *labels; /* NULL without --labels */
    struct annotator annotator;
    struct mask_set masks;
    struct selection selection;
    struct tally tally;

    /* For what refers to results by name. A job that changes their names sets these. */
    const char *extension; /* in place of each item's own */
    const char *lone_name; /* in place of the only item's */
    bool keeps_formats;    /* each result is encoded as its image was, if that can be written */

    uint64_t stream_hash;
    const char *spool_folder; /* for samples too large for memory; NULL keeps them there */
};

/* Finds the items, fixes the class ids and selects. Call batch_close whatever the result. */
enum imgpre_status batch_open(struct batch *batch, struct imgpre_error *error);
void batch_close(struct batch *batch);

/* The two halves of batch_open, between which items may be taken off the list. */
enum imgpre_status batch_find(struct batch *batch, struct imgpre_error *error);
enum imgpre_status batch_select(struct batch *batch, struct imgpre_error *error);

/* A stream has no list and an empty selection: its items show only in batch_run. */
static inline bool batch_is_stream(const struct batch *batch)
{
    return batch->list.piped.is_stream;
}

/* Item `position` of the whole job; this run has selection.count of them, from selection.first. */
static inline const struct item *batch_item(const struct batch *batch, size_t position)
{
    return item_list_at(&batch->list, batch->selection.order[position]);
}

/* Whether the run writes about every result, and so must plan an item that --resume skips. */
static inline bool batch_describes_all(const struct batch *batch)
{
    return batch->options->manifest || batch->options->annotations.output ||
           batch->options->companions.masks_out;
}

typedef enum imgpre_status item_visitor(void *context, const struct item *item,
                                        struct imgpre_error *error);

/* For --dry-run: visits each selected item. This uses up a stream. */
enum imgpre_status batch_visit(struct batch *batch, item_visitor *visit, void *context,
                               struct imgpre_error *error);

/* --dry-run: tells the observer that each selected item would go into `output`. */
enum imgpre_status batch_tell_plan(struct batch *batch, const char *output,
                                   struct imgpre_error *error);

/* UNLABELLED if the batch has no labels. A vector goes into `arena`. For any thread. */
enum imgpre_status batch_find_label(const struct batch *batch, const struct item *item,
                                    struct arena *arena, struct label *label,
                                    struct imgpre_error *error);

/* Adds an item's name and label to `hash`. For any thread, with an arena of its own. */
uint64_t batch_hash_item(const struct batch *batch, uint64_t hash, const struct item *item,
                         struct arena *scratch);

/* Of the whole job's names and labels, and so alike in its parts. A stream's, once it has run. */
uint64_t batch_inputs_hash(const struct batch *batch);

/* Does `job` for each selected item, keeps the tally and tells the observer. */
enum imgpre_status batch_run(struct batch *batch, const struct job *job,
                             struct imgpre_error *error);

/* What that does to process a task. For a `commit` that must do one again, after task_undo. */
enum imgpre_status batch_process(const struct batch *batch, const struct job *job,
                                 struct task *task);

/* How batch_run ends: tells the observer what could be known only after the last item. */
enum imgpre_status batch_report(const struct batch *batch, struct imgpre_error *error);

#endif
