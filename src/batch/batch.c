#include "batch/batch.h"

#include "base/hash.h"
#include "batch/frame_feed.h"
#include "items/archives/list.h"
#include "items/frames.h"

/* What is wrong with a file that an option names is wrong with the command line. */
static enum imgpre_status as_usage_error(enum imgpre_status status)
{
    return status == IMGPRE_OK || status == IMGPRE_ERR_MEMORY ? status : IMGPRE_ERR_ARGUMENT;
}

static enum imgpre_status settle_labels(struct batch *batch, struct imgpre_error *error)
{
    if (!batch->labels && batch->options->keeps_packed_labels && has_packed_labels(&batch->list))
        TRY(labels_open(&batch->labels, batch->options, error));
    return batch->labels ? labels_settle(batch->labels, &batch->list, batch->observer, error)
                         : IMGPRE_OK;
}

/* A lost member fails here, as its own cause says more than the lack of a label would. */
enum imgpre_status batch_find_label(const struct batch *batch, const struct item *item,
                                    struct arena *arena, struct label *label,
                                    struct imgpre_error *error)
{
    const struct member *member = item->member;

    *label = UNLABELLED;
    if (member && member->access == MEMBER_LOST)
        return fail(error, IMGPRE_ERR_DATA, "%s", member->problem);
    return batch->labels ? labels_find(batch->labels, item, arena, label, error) : IMGPRE_OK;
}

static const char *advise_on_others(const struct batch *batch, bool is_empty)
{
    if (batch->list.archives_passed_over)
        return "; to read archives, name them, as in DIR/*.tar";
    if (is_empty || !batch->options->companions.carries_files || batch->options->in_place)
        return "";
    return "; --with EXT takes those that share an image's stem along with it";
}

static enum imgpre_status report_list(const struct batch *batch, bool is_empty,
                                      struct imgpre_error *error)
{
    size_t others = batch->list.passed_over + batch->list.piped.scan.passed_over;
    struct imgpre_error note;

    error_set(&note, "passed over %zu other file%s, with no image's extension%s", others,
              others == 1 ? "" : "s", advise_on_others(batch, is_empty));
    if (is_empty)
        return fail(error, IMGPRE_ERR_DATA, "found no images%s%s", others ? "; " : "",
                    others ? note.message : " in the inputs");
    if (others)
        batch->observer->warn(batch->observer->context, NULL, note.message);
    return IMGPRE_OK;
}

/* An archive that gave nothing but damage must not pass for a mistake in the labels. */
static enum imgpre_status check_list(const struct batch *batch, struct imgpre_error *error)
{
    const struct item_list *list = &batch->list;
    const struct piped_input *stream = &list->piped;
    struct item first = { stream->name, NULL, &stream->member };

    if (batch->options->in_place && (list->archives.size || batch_is_stream(batch)))
        return fail(
            error, IMGPRE_ERR_ARGUMENT,
            "--in-place cannot change an archive or a stream; write to a folder, or a new --tar");
    if (!batch_is_stream(batch) || !stream->name)
        TRY(report_list(batch, list->count == 0, error));
    if (list->count > 0)
        first = *item_list_at(list, 0);
    if (batch->labels && list->count <= 1 && first.member && first.member->is_damage)
        return fail(error, IMGPRE_ERR_DATA, "%.300s: %s", first.name, first.member->problem);
    return IMGPRE_OK;
}

enum imgpre_status batch_find(struct batch *batch, struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;

    if (options->root && !is_folder(options->root))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--root: %s is not a folder%s", options->root,
                    archive_path_length(options->root)
                        ? "; to take one folder of an archive, give that path as the input"
                        : "");
    TRY(frame_range_parse(&batch->list.range, options->frames, options->max_frames, error));
    batch->list.range.is_shuffled = options->frames && options->shuffle;
    if (options->labels)
        TRY(as_usage_error(labels_open(&batch->labels, options, error)));
    return item_list_find(&batch->list, options, batch->observer, error);
}

enum imgpre_status batch_select(struct batch *batch, struct imgpre_error *error)
{
    TRY(check_list(batch, error));
    TRY(item_list_add_frames(&batch->list, batch->options->jobs, error));
    TRY(as_usage_error(settle_labels(batch, error)));
    TRY(as_usage_error(annotator_open(&batch->annotator, &batch->options->annotations, &batch->list,
                                      batch->chain, batch->observer, error)));
    TRY(as_usage_error(mask_set_open(&batch->masks, &batch->options->companions, &batch->list,
                                     batch->observer, error)));
    TRY(selection_make(&batch->selection, &batch->list, batch->options, error));
    batch->tally.total = batch_is_stream(batch) ? SIZE_MAX : batch->selection.count;
    return IMGPRE_OK;
}

enum imgpre_status batch_open(struct batch *batch, struct imgpre_error *error)
{
    TRY(batch_find(batch, error));
    return batch_select(batch, error);
}

void batch_close(struct batch *batch)
{
    annotator_close(&batch->annotator);
    selection_free(&batch->selection);
    mask_set_free(&batch->masks);
    labels_free(batch->labels);
    batch->labels = NULL;
    item_list_free(&batch->list);
}

/* Only a file's bytes tell its frames. */
static enum imgpre_status visit_frames_of_stream(struct batch *batch, item_visitor *visit,
                                                 void *context, struct imgpre_error *error)
{
    struct task *task = task_new(0);
    struct frame_feed feed = { 0 };
    struct buffer bytes = { 0 };
    enum imgpre_status status;

    if (!task)
        return fail_memory(error);
    do {
        task_reset(task, 0);
        status = frame_feed_from_stream(&feed, &batch->list, task, &bytes);
        if (status == IMGPRE_OK && task->item.name)
            status = visit(context, &task->item, &task->error);
    } while (status == IMGPRE_OK && task->item.name);
    if (status != IMGPRE_OK)
        *error = task->error;
    frame_feed_close(&feed);
    buffer_free(&bytes);
    task_free(task);
    return status;
}

enum imgpre_status batch_visit(struct batch *batch, item_visitor *visit, void *context,
                               struct imgpre_error *error)
{
    struct piped_input *piped = &batch->list.piped;

    if (piped->is_stream && batch->list.range.is_set)
        return visit_frames_of_stream(batch, visit, context, error);
    for (size_t i = 0; i < batch->selection.count; i++)
        TRY(visit(context, batch_item(batch, batch->selection.first + i), error));
    while (piped->is_stream) {
        TRY(piped_input_next(piped, error));
        if (!piped->name)
            break;
        TRY(visit(context, &(struct item){ piped->name, NULL, &piped->member }, error));
    }
    return IMGPRE_OK;
}

struct plan_teller {
    const struct observer *observer;
    const char *output;
};

static enum imgpre_status tell_item(void *context, const struct item *item,
                                    struct imgpre_error *error)
{
    const struct plan_teller *teller = context;

    (void)error;
    teller->observer->planned(teller->observer->context, item->name, teller->output);
    return IMGPRE_OK;
}

enum imgpre_status batch_tell_plan(struct batch *batch, const char *output,
                                   struct imgpre_error *error)
{
    return batch_visit(batch, tell_item, &(struct plan_teller){ batch->observer, output }, error);
}

uint64_t batch_hash_item(const struct batch *batch, uint64_t hash, const struct item *item,
                         struct arena *scratch)
{
    struct label label = UNLABELLED;

    arena_reset(scratch);
    if (batch->labels && batch_find_label(batch, item, scratch, &label, NULL) != IMGPRE_OK)
        label.id = -2; /* as stored hashes have it */
    /* Pages that go into one file are made together, or not at all. */
    if (item->frame && batch->options->joins_pages)
        return hash_text(hash_text(hash, batch->options->frames), item->frame->file_name);
    return hash_text(hash + label_hash(&label), item->name);
}

uint64_t batch_inputs_hash(const struct batch *batch)
{
    uint64_t hash = batch->stream_hash;
    struct arena scratch = { 0 };

    for (size_t position = 0; position < batch->selection.whole_count; position++)
        hash = batch_hash_item(batch, hash, batch_item(batch, position), &scratch);
    arena_free(&scratch);
    return hash;
}

enum imgpre_status batch_report(const struct batch *batch, struct imgpre_error *error)
{
    piped_input_warn(&batch->list.piped, batch->observer);
    annotator_report(&batch->annotator, batch->observer);
    if (batch->labels && batch_is_stream(batch))
        labels_warn_of_unused_rows(batch->labels, batch->observer);
    return batch_is_stream(batch) ? report_list(batch, false, error) : IMGPRE_OK;
}
