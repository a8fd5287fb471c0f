#include "jobs/output/stale.h"

#include <string.h>

#include "items/annotations/neighbours.h"

enum { ITEMS_TO_SEE = 8 };

static bool has_moved(const struct task *task)
{
    const struct sample *sample = &task->sample;

    for (size_t i = 0; task->source_size.width && i < sample->result_count; i++) {
        if (sample_result(sample, i)->has_moved)
            return true;
    }
    return false;
}

static void look_for(struct stale_watch *watch, const struct batch *batch, const struct task *task,
                     enum neighbour_kind kind, const char *option)
{
    const struct observer *observer = batch->observer;
    struct buffer path = { 0 };
    struct imgpre_error note;

    /* A tensor is seldom meant to take the place of a dataset's images, and has its manifest. */
    if (!watch->has_warned[kind] && task->item.path &&
        neighbour_find(task->item.path, kind, !batch->chain->ending, &path)) {
        watch->has_warned[kind] = true;
        error_set(&note,
                  "it and its like will no longer fit the moved pixels; give %s to move them too",
                  option);
        observer->warn(observer->context, buffer_text(&path), note.message);
    }
    buffer_free(&path);
}

void stale_watch_item(struct stale_watch *watch, const struct batch *batch, struct task *task)
{
    if (watch->items_seen == ITEMS_TO_SEE || task->status != IMGPRE_OK || !has_moved(task) ||
        batch->annotator.only_measures || batch->chain->options.plan.mask)
        return;
    watch->items_seen++;
    if (!task->sample.annotated.annotations)
        look_for(watch, batch, task, NEIGHBOUR_ANNOTATIONS, "--annotations");
    if (!batch->masks.has_any)
        look_for(watch, batch, task, NEIGHBOUR_MASK, "--masks");
}
