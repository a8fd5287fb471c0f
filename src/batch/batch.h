/* A run over many items: what every command that reads images has in common. */
#ifndef BATCH_BATCH_H
#define BATCH_BATCH_H

#include "batch/task.h"
#include "items/labels/labels.h"
#include "items/selection.h"
#include "jobs/output/guard.h"

/* Set the first three, zero the rest, and call batch_open. */
struct batch {
    const struct batch_options *options;
    const struct imgpre_chain *chain;
    const struct observer *observer;

    struct item_list list;
    struct labels *labels; /* NULL without --labels */
    struct selection selection;
    struct tally tally;

    struct guard guard;
    bool guard_is_filled;
    uint64_t stream_hash;
    struct output manifest;
    struct output *own_manifest; /* a job may set this, to get the lines as well */
};

/* Finds the items, fixes the class ids and selects. Call batch_close whatever the result. */
enum imgpre_status batch_open(struct batch *batch, struct imgpre_error *error);
void batch_close(struct batch *batch);

/* A tar stream has no list and an empty selection: its items show only in batch_run. */
static inline bool batch_is_stream(const struct batch *batch)
{
    return batch->list.piped.is_stream;
}

/* Item `position` of the whole job; this run has selection.count of them, from selection.first. */
static inline const struct item *batch_item(const struct batch *batch, size_t position)
{
    return item_list_at(&batch->list, batch->selection.order[position]);
}

/* Fails if writing `path` would replace one of the run's inputs. */
enum imgpre_status batch_protect_inputs(struct batch *batch, const char *path,
                                        struct imgpre_error *error);

/* Fails if the run's --manifest goes to `path`. */
enum imgpre_status batch_protect_manifest(const struct batch *batch, const char *path,
                                          struct imgpre_error *error);

/* Both of those. */
enum imgpre_status batch_protect(struct batch *batch, const char *path, struct imgpre_error *error);

typedef enum imgpre_status item_visitor(void *context, const struct item *item,
                                        struct imgpre_error *error);

/* For --dry-run: visits each selected item. This uses up a stream. */
enum imgpre_status batch_visit(struct batch *batch, item_visitor *visit, void *context,
                               struct imgpre_error *error);

/* --dry-run: tells the observer that each selected item would go into `output`. */
enum imgpre_status batch_tell_plan(struct batch *batch, const char *output,
                                   struct imgpre_error *error);

/* Adds the path of the run's one output: "-" for standard output, and a part's own under --part. */
enum imgpre_status batch_output_path(const struct batch *batch, struct buffer *path,
                                     struct imgpre_error *error);

/* True if the run must write a --manifest, and no earlier run has left it. */
bool batch_lacks_manifest(const struct batch *batch);

/* The output flags that the options ask for. */
unsigned batch_output_flags(const struct batch *batch);

/* A hash of the whole job's names and labels, in order: the same for each of its parts.
 * A stream's is known only after the run. */
uint64_t batch_inputs_hash(const struct batch *batch);

/*
 * Does `job` for each selected item, tells the observer, and writes any --manifest.
 * Fails if no item could be used, unless this is one part of many.
 */
enum imgpre_status batch_run(struct batch *batch, const struct job *job,
                             struct imgpre_error *error);

/* For `process`: opens the item's bytes as task->worker->source. */
enum imgpre_status batch_open_bytes(const struct batch *batch, struct task *task);

/* For `process`: opens the bytes, plans the chain, and notes the geometry and any warning. */
enum imgpre_status batch_open_image(const struct batch *batch, struct task *task);

#endif
