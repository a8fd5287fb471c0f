#include "jobs/pack/pack_job.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/path.h"
#include "items/names.h"
#include "jobs/output/placement.h"

enum { KEY_DIGITS = 9 };

struct pack_job {
    struct batch *batch;
    const struct file_format *format;
    struct shard_set set;
    struct buffer note, label; /* of the item being committed */
};

struct sample {
    const char *extension;
};

/* The item's name is in task->stored until its shard's takes that place. */
static struct shard_note note_of(const struct pack_job *job, const struct task *task)
{
    const struct labels *labels = job->batch->labels;
    const struct member *member = task->item.member;
    struct shard_note note = { buffer_text(&task->stored), task->label, NULL, job->set.recipe };

    if (labels && (uint64_t)task->label < labels_class_count(labels))
        note.class_name = labels_class_name(labels, (size_t)task->label);
    else if (labels && labels_take_packed(labels) && member)
        note.class_name = member->class_name;
    return note;
}

static enum imgpre_status find_in_kept_shards(const struct pack_job *job, struct task *task)
{
    const struct kept_item *kept = kept_shards_find(&job->set.kept, task->position);
    struct shard_note note = note_of(job, task);

    task->skipped = kept != NULL;
    task->stops_run = kept && kept->identity != shard_note_identity(&note);
    return task->stops_run ? fail_other_inputs(&task->error) : IMGPRE_OK;
}

static enum imgpre_status copy_into_task(struct task *task)
{
    struct source *source = &task->worker->source;
    void *bytes = source->size < SIZE_MAX ? buffer_extend(&task->data, (size_t)source->size) : NULL;

    if (!bytes)
        return fail_memory(&task->error);
    return source_read(source, 0, bytes, task->data.size, &task->error);
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct pack_job *job = context;
    const struct file_format *format = job->format;
    struct sample *sample = task->result;

    buffer_add_text(&task->stored, task->item.name);
    if (format->extension)
        replace_extension(&task->stored, format->extension);
    TRY(buffer_status(&task->stored, &task->error));
    TRY(find_in_kept_shards(job, task));
    if (task->skipped && !job->batch->options->manifest)
        return IMGPRE_OK;
    TRY(batch_open_image(job->batch, task));
    if (task->skipped)
        return IMGPRE_OK;

    struct encoding encoding = encoding_for_item(task, &format->image);

    /* Loaders pick by extension, so .JPEG and .jpg must come out alike. */
    sample->extension = format->extension ? format->extension : encoding.format->extensions[0];
    return format->copies ? copy_into_task(task) : encode_into_task(task, &encoding);
}

static enum imgpre_status add_member(struct pack_job *job, struct task *task, const char *extension,
                                     const struct buffer *bytes)
{
    char name[64];

    snprintf(name, sizeof name, "%0*zu.%s", KEY_DIGITS, task->position, extension);
    return tar_output_add(&job->set.tar, name, bytes, &task->error);
}

/* The image comes last, so that a reader of a stream knows all about it when it arrives. */
static enum imgpre_status add_sample(struct pack_job *job, struct task *task)
{
    const struct sample *sample = task->result;
    struct shard_note note = note_of(job, task);
    bool has_label = task->label >= 0;
    bool has_place;

    buffer_clear(&job->note);
    shard_note_format(&job->note, &note);
    buffer_clear(&job->label);
    buffer_printf(&job->label, "%" PRId64, task->label);

    uint64_t size = tar_member_size(job->note.size) + tar_member_size(task->data.size) +
                    (has_label ? tar_member_size(job->label.size) : 0);

    TRY(shard_set_place(&job->set, size, &has_place, &task->error));
    if (!has_place) {
        task->status = fail(&task->error, IMGPRE_ERR_DATA,
                            "it was left out when its shard was made; drop --resume to pack it");
        return IMGPRE_OK;
    }
    TRY(add_member(job, task, "json", &job->note));
    if (has_label)
        TRY(add_member(job, task, "cls", &job->label));
    return add_member(job, task, sample->extension, &task->data);
}

static const char *current_shard(const struct pack_job *job)
{
    return shard_index_at(job->set.index, job->set.index->count - 1)->path;
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct pack_job *job = context;

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    TRY(task->skipped ? shard_set_keep(&job->set, task->position, &task->error)
                      : add_sample(job, task));
    buffer_clear(&task->stored);
    if (task->status == IMGPRE_OK)
        buffer_add_text(&task->stored, path_base(current_shard(job)));
    return buffer_status(&task->stored, &task->error);
}

/* Under --shard-size the plan is an estimate, from the inputs' sizes. */
static enum imgpre_status plan_item(void *context, const struct item *item,
                                    struct imgpre_error *error)
{
    struct pack_job *job = context;
    const struct observer *observer = job->batch->observer;
    uint64_t size = item->member ? item->member->size : 0;
    uint64_t side_files = job->batch->labels ? 2 : 1;
    struct stat file;
    bool has_place;

    if (item->path && job->set.limits.size < UINT64_MAX && stat(item->path, &file) == 0)
        size = (uint64_t)file.st_size;
    TRY(shard_set_place(&job->set, tar_member_size(size) + side_files * tar_member_size(1),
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
    if (options->sample || options->shuffle)
        buffer_printf(out, " --seed %" PRIu64, options->seed);
}

/* Keys differ even where names do not, so such shards are good for training all the same. */
static enum imgpre_status warn_of_collisions(const struct pack_job *job, struct imgpre_error *error)
{
    const struct placement names = { .batch = job->batch, .extension = job->format->extension };
    const struct observer *observer = job->batch->observer;
    enum imgpre_status status = placement_check(&names, error);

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
    const struct job steps = {
        .context = job, .result_size = sizeof(struct sample), .process = process, .commit = commit
    };

    job->set.recipe = hash_text(batch->chain->fingerprint, buffer_text(&index->recipe));
    TRY(shard_set_open(&job->set, error));
    TRY(warn_of_collisions(job, error));
    if (batch->options->dry_run)
        return batch_visit(batch, plan_item, job, error);

    TRY(batch_run(batch, &steps, error));
    index->items = batch->tally.done + batch->tally.skipped;
    index->failed = batch->tally.failed;
    return shard_set_finish(&job->set, error);
}

enum imgpre_status write_shards(struct batch *batch, const struct packing *packing,
                                struct shard_index *index, struct imgpre_error *error)
{
    struct pack_job job = { .batch = batch,
                            .format = &packing->format,
                            .set = { .batch = batch,
                                     .pattern = packing->pattern,
                                     .limits = packing->limits,
                                     .index = index } };

    index->part = batch->options->part;
    index->labels = batch->labels;

    enum imgpre_status status = run(&job, error);

    shard_set_close(&job.set);
    buffer_free(&job.note);
    buffer_free(&job.label);
    return status;
}
