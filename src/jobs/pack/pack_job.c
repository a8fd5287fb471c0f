#include "jobs/pack/pack_job.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/path.h"
#include "items/names.h"
#include "jobs/output/placement.h"
#include "jobs/pack/consumers.h"
#include "jobs/pack/resume.h"

enum { KEY_DIGITS = 9 };

struct pack_job {
    struct runner *runner;
    struct batch *batch;
    struct file_format format;
    struct shard_set set;
    struct image_endings endings;
    struct buffer name, note, label; /* of the result being committed */
};

static image_maker *maker_of(const struct pack_job *job)
{
    return job->format.copies ? make_copy : make_encoded;
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct pack_job *job = context;
    const struct batch *batch = job->batch;
    size_t kept = shard_set_count_kept(&job->set, task->position);
    image_maker *make = maker_of(job);

    if (kept > 0 && !batch_describes_all(batch) && !batch->chain->cut_count) {
        task->skipped = true;
        return sample_add_result(&task->sample, "", matrix_identity(), &task->error);
    }
    if (kept > 0) {
        /* An image's tiles may go on in a shard that is not kept. */
        task->skipped = true;
        TRY(task_make_results(task, batch, make, NULL));
        task->skipped = kept >= task->sample.result_count;
        if (task->skipped)
            return IMGPRE_OK;
        sample_open(&task->sample, batch->spool_folder);
    }
    return task_make_results(task, batch, make, &job->format.image);
}

static enum imgpre_status make_note(struct pack_job *job, struct task *task,
                                    const struct result *result, struct shard_note *note)
{
    buffer_clear(&job->name);
    buffer_add_text(&job->name, task->item.name);
    if (job->format.extension)
        replace_extension(&job->name, job->format.extension);
    else if (task->item.frame && job->format.copies && result->piece_count > 0)
        replace_extension(&job->name, sample_piece(&task->sample, result, 0)->ending);
    rename_stem(&job->name, result->suffix, NULL);
    *note = (struct shard_note){ buffer_text(&job->name), task->label, job->set.recipe };
    return buffer_status(&job->name, &task->error);
}

static void name_member(char name[static PATH_MAX], const struct task *task,
                        const struct result *result, const char *ending)
{
    snprintf(name, PATH_MAX, "%0*zu%s.%s", KEY_DIGITS, task->position, result->suffix, ending);
}

static enum imgpre_status add_text(struct pack_job *job, struct task *task,
                                   const struct result *result, const char *ending,
                                   const struct buffer *text)
{
    char name[PATH_MAX];

    name_member(name, task, result, ending);
    TRY(buffer_status(text, &task->error));
    return tar_output_add(&job->set.tar, name, (struct span){ text->data, text->size }, false,
                          &task->error);
}

/* Another tool's label gives way to the one that is written. */
static bool is_packed(const struct task *task, const struct piece *piece)
{
    return !label_exists(&task->label) || strcmp(piece->ending, "cls") != 0;
}

static enum imgpre_status add_piece(struct pack_job *job, struct task *task,
                                    const struct result *result, size_t index)
{
    const struct piece *piece = sample_piece(&task->sample, result, index);
    char name[PATH_MAX];
    struct span bytes;

    if (!is_packed(task, piece))
        return IMGPRE_OK;
    TRY(sample_read(&task->sample, piece, &bytes, &task->error));
    name_member(name, task, result, piece->ending);
    return tar_output_add(&job->set.tar, name, bytes, index > 0, &task->error);
}

/* Our note gives way to the sample's own JSON. */
static const char *note_ending(const struct sample *sample, const struct result *result)
{
    for (size_t i = 1; i < result->piece_count; i++) {
        if (strcasecmp(sample_piece(sample, result, i)->ending, "json") == 0)
            return SPARE_NOTE_ENDING;
    }
    return "json";
}

/* The image comes last, so that a reader of a stream knows all about it when it arrives. */
static enum imgpre_status add_sample(struct pack_job *job, struct task *task,
                                     const struct result *result, const struct shard_note *note)
{
    bool has_label = note->label.id != NO_LABEL;
    bool has_place;

    buffer_clear(&job->note);
    shard_note_format(&job->note, note);
    buffer_clear(&job->label);
    buffer_printf(&job->label, "%" PRId64, note->label.id);

    uint64_t size =
        tar_member_size(job->note.size) + (has_label ? tar_member_size(job->label.size) : 0);

    for (size_t i = 0; i < result->piece_count; i++) {
        const struct piece *piece = sample_piece(&task->sample, result, i);

        size += is_packed(task, piece) ? tar_member_size(piece->size) : 0;
    }
    TRY(shard_set_place(&job->set, task->position, size, &has_place, &task->error));
    if (!has_place) {
        task->status = fail(&task->error, IMGPRE_ERR_DATA,
                            "it was left out when its shard was made; drop --resume to pack it");
        return IMGPRE_OK;
    }
    TRY(add_text(job, task, result, note_ending(&task->sample, result), &job->note));
    if (has_label)
        TRY(add_text(job, task, result, "cls", &job->label));
    for (size_t i = 1; i < result->piece_count; i++)
        TRY(add_piece(job, task, result, i));
    image_endings_note(&job->endings, sample_piece(&task->sample, result, 0)->ending);
    return add_piece(job, task, result, 0);
}

static const char *current_shard(const struct pack_job *job)
{
    return shard_index_at(job->set.index, job->set.index->count - 1)->path;
}

static enum imgpre_status commit(void *context, struct task *task);

/* For a task that was skipped before the shards that hold it turned out not to fit. */
static enum imgpre_status make_after_all(struct pack_job *job, struct task *task)
{
    TRY(shard_set_let_go(&job->set, &task->error));
    task_undo(task, 0);
    task->status =
        batch_process(job->batch, &(struct job){ .context = job, .process = process }, task);
    return task->stops_run || task->status == IMGPRE_ERR_MEMORY ? task->status : commit(job, task);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct pack_job *job = context;

    for (size_t i = 0; task->status == IMGPRE_OK && i < task->sample.result_count; i++) {
        struct result *result = sample_result(&task->sample, i);
        struct shard_note note;

        TRY(make_note(job, task, result, &note));
        if (shard_set_holds(&job->set, task->position, &note))
            TRY(shard_set_keep(&job->set, &task->error));
        else if (task->skipped)
            return i == 0 ? make_after_all(job, task) : fail_other_inputs(&task->error);
        else
            TRY(add_sample(job, task, result, &note));
        if (task->status == IMGPRE_OK)
            result->output = path_base(current_shard(job));
    }
    return IMGPRE_OK;
}

/* Under --shard-size the plan is an estimate, from the inputs' sizes. */
static enum imgpre_status plan_item(void *context, const struct item *item,
                                    struct imgpre_error *error)
{
    struct pack_job *job = context;
    const struct observer *observer = job->batch->observer;
    uint64_t size = item->member ? item->member->size : 0;
    uint64_t side_files =
        job->batch->labels && labels_type(job->batch->labels) == LABEL_CLASS ? 2 : 1;
    struct stat file;
    bool has_place;

    if (item->path && job->set.limits.size < UINT64_MAX && stat(item->path, &file) == 0)
        size = (uint64_t)file.st_size;
    TRY(shard_set_place(&job->set, 0, tar_member_size(size) + side_files * tar_member_size(1),
                        &has_place, error));
    observer->planned(observer->context, item->name, current_shard(job));
    return IMGPRE_OK;
}

void packing_recipe(struct buffer *out, const struct batch *batch, const struct packing *packing)
{
    const struct batch_options *options = batch->options;

    if (!packing->format.copies) {
        file_format_recipe(out, batch, &packing->format);
        buffer_add_text(out, " + ");
    } else if (batch->chain->steps) {
        buffer_printf(out, "%s + ", buffer_text(&batch->chain->recipe));
    }
    buffer_add_text(out, "pack");
    if (packing->limits.items < UINT64_MAX)
        buffer_printf(out, " --shard-items %" PRIu64, packing->limits.items);
    if (packing->limits.size < UINT64_MAX)
        buffer_printf(out, " --shard-size %" PRIu64, packing->limits.size);
    if (options->sample)
        buffer_printf(out, " --sample %" PRIu64, options->sample);
    if (options->shuffle)
        buffer_add_text(out, " --shuffle");
    /* A random chain's own recipe has these two. */
    if ((options->sample || options->shuffle) && !batch->chain->is_random)
        buffer_printf(out, " --seed %" PRIu64, options->seed);
    if (options->shuffle && options->epoch && !batch->chain->is_random)
        buffer_printf(out, " --epoch %" PRIu64, options->epoch);
}

/* Keys differ even where names do not, so such shards are good for training all the same. */
static enum imgpre_status warn_of_collisions(const struct pack_job *job, struct imgpre_error *error)
{
    struct placement names = { .batch = job->batch, .extension = job->format.extension };
    const struct observer *observer = job->batch->observer;
    enum imgpre_status status = placement_check(&names, error);

    placement_free(&names);
    if (status != IMGPRE_ERR_ARGUMENT)
        return status;
    error_prefix(error, "unpack will refuse these shards");
    observer->warn(observer->context, NULL, error->message);
    return IMGPRE_OK;
}

static enum imgpre_status run(struct pack_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    struct shard_index *index = job->set.index;
    const struct job steps = { .context = job, .process = process, .commit = commit };

    job->set.recipe = hash_text(batch->chain->fingerprint, buffer_text(&index->recipe));
    TRY(shard_set_open(&job->set, error));
    TRY(warn_of_collisions(job, error));
    if (batch->options->dry_run)
        return batch_visit(batch, plan_item, job, error);

    if (batch->options->resume)
        TRY(shards_find_kept(&job->set, maker_of(job), &job->format.image, error));
    TRY(runner_run(job->runner, &steps, error));
    for (size_t number = 0; number < index->count; number++)
        index->items += shard_index_at(index, number)->items;
    index->failed = batch->tally.failed;
    TRY(shard_set_finish(&job->set, error));
    warn_of_mixed_formats(&job->endings, batch->observer);
    if (job->set.pattern && index->count == 1)
        warn_of_lone_shard(job->set.pattern, batch->observer);
    return IMGPRE_OK;
}

enum imgpre_status write_shards(struct runner *runner, const struct packing *packing,
                                struct shard_index *index, struct imgpre_error *error)
{
    struct batch *batch = runner->batch;
    struct pack_job job = { .runner = runner,
                            .batch = batch,
                            .format = packing->format,
                            .set = { .runner = runner,
                                     .pattern = packing->pattern,
                                     .limits = packing->limits,
                                     .index = index } };

    index->part = batch->options->part;
    index->labels = batch->labels;

    enum imgpre_status status = run(&job, error);

    shard_set_close(&job.set);
    buffer_free(&job.name);
    buffer_free(&job.note);
    buffer_free(&job.label);
    return status;
}
