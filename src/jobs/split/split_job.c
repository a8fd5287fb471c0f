#include "jobs/split/split_job.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "batch/companion_pieces.h"
#include "io/file_id.h"
#include "jobs/output/piece_output.h"
#include "jobs/output/placement.h"
#include "jobs/split/set_files.h"

struct split_job {
    struct runner *runner;
    struct batch *batch;
    struct split *split;
    struct set_files files;
    struct name_set swept;
};

/* A file to make. A task's are listed in task->data. */
struct delivery {
    const char *path;
    const char *original; /* NULL unless it is a file of its own */
    const char *target;   /* of a link; NULL for a copy */
    struct piece copy;
};

/* Which of an item's files, and where it goes. */
struct address {
    const char *root;   /* the folder that holds the sets */
    const char *ending; /* NULL for the image */
};

static enum imgpre_status spell_path(const struct split_job *job, const struct item *item, int set,
                                     struct address address, struct buffer *path,
                                     struct imgpre_error *error)
{
    char folder[PATH_MAX];

    if (snprintf(folder, sizeof folder, "%s%s%s", address.root,
                 path_ends_with(address.root, "/") ? "" : "/", set_names[set]) >= PATH_MAX)
        return fail_errno(error, ENAMETOOLONG, address.root);
    return placement_piece_path(&(struct placement){ job->batch, folder }, item, "", address.ending,
                                path, error);
}

static int set_of(const struct split_job *job, size_t position)
{
    return job->split->survey->lots[position].set;
}

static enum imgpre_status name_delivery(const struct split_job *job, struct task *task,
                                        struct address address, struct delivery *delivery)
{
    struct buffer path = { 0 };
    enum imgpre_status status =
        spell_path(job, &task->item, set_of(job, task->position), address, &path, &task->error);

    delivery->path = sample_keep_text(&task->sample, buffer_text(&path));
    buffer_free(&path);
    return delivery->path ? status : fail_memory(&task->error);
}

static const struct delivery *find_delivery(const struct task *task, const char *path)
{
    const struct delivery *deliveries = task->data.data;

    for (size_t i = 0; i < task->data.size / sizeof *deliveries; i++) {
        if (strcmp(path_base(deliveries[i].path), path_base(path)) == 0 &&
            is_same_place(deliveries[i].path, path))
            return &deliveries[i];
    }
    return NULL;
}

/* `original` is the path of the open `source`, if it is a file of its own. */
static enum imgpre_status deliver(const struct split_job *job, struct task *task,
                                  struct address address, const char *original,
                                  struct source *source)
{
    struct delivery delivery = { .original = original,
                                 .copy = { .offset = task->sample.spool.sink.size,
                                           .size = source->size } };
    char real[PATH_MAX];

    TRY(name_delivery(job, task, address, &delivery));

    const struct delivery *twin = find_delivery(task, delivery.path);

    /* Labels beside their images may be named as companions too. */
    if (twin && twin->original && source_equals_file(source, 0, source->size, twin->original))
        return IMGPRE_OK;
    if (twin)
        return fail(&task->error, IMGPRE_ERR_DATA,
                    "two of its files would be %.400s; give --masks-out or --annotations-out a "
                    "folder of its own",
                    delivery.path);
    if (job->split->links && original) {
        if (!realpath(original, real))
            return fail_errno(&task->error, errno, original);
        delivery.target = sample_keep_text(&task->sample, real);
        if (!delivery.target)
            return fail_memory(&task->error);
    } else {
        TRY(sample_write_source(&task->sample, source, &task->error));
    }
    buffer_add(&task->data, &delivery, sizeof delivery);
    return buffer_status(&task->data, &task->error);
}

static enum imgpre_status deliver_mask(const struct split_job *job, struct task *task)
{
    const struct batch_options *options = job->batch->options;
    struct imgpre_error ending;
    struct mask_file mask;

    TRY(task_open_mask_bytes(task, job->batch, &mask));
    if (!mask.extension)
        return IMGPRE_OK;
    error_set(&ending, "mask.%s", mask.extension);
    return deliver(job, task,
                   options->companions.masks_out
                       ? (struct address){ options->companions.masks_out, mask.extension }
                       : (struct address){ options->output, ending.message },
                   mask.path, &task->mask->source);
}

/* The images keep their bytes, so only the name changes: to the one within the set's folder. */
static enum imgpre_status read_coco_records(const struct split_job *job, struct task *task)
{
    const struct lot *lot = &job->split->survey->lots[task->position];
    struct annotations *annotations = task->state;
    const char *path;

    TRY(annotation_set_read(&job->batch->annotator.set, &task->item, lot->size, &task->sample.arena,
                            annotations, &path, &task->error));
    annotations->size = lot->size;
    annotations->file_name = strchr(task_last_result(task)->output, '/') + 1;
    return IMGPRE_OK;
}

/* An image without such a file has no objects. */
static enum imgpre_status deliver_annotations(const struct split_job *job, struct task *task)
{
    const struct annotation_set *set = &job->batch->annotator.set;
    const char *path = set->path ? annotation_set_path(set, &task->item) : NULL;

    if (!path)
        return IMGPRE_OK;

    struct address address = { job->files.root, set->format == ANNOTATIONS_COCO
                                                    ? ANNOTATIONS_ENDING
                                                    : path_extension(path) + 1 };
    enum imgpre_status status = source_open_path(task->source, path, &task->error);

    if (status == IMGPRE_OK)
        return deliver(job, task, address, path, task->source);
    error_prefix(&task->error, "%s", path);
    return status;
}

static bool parts_coco_file(const struct split_job *job)
{
    return job->batch->annotator.set.coco.root != NULL;
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct split_job *job = context;
    const struct lot *lot = &job->split->survey->lots[task->position];
    const char *root = job->batch->options->output;

    if (lot->set == NO_SET)
        return fail(&task->error, IMGPRE_ERR_DATA, "%s", lot->problem);
    TRY(sample_add_result(&task->sample, "", matrix_identity(), &task->error));
    TRY(task_open_bytes(task, job->batch));
    TRY(deliver(job, task, (struct address){ root }, task->item.path, task->source));
    sample_result(&task->sample, 0)->output = ((const struct delivery *)task->data.data)->path +
                                              strlen(root) + !path_ends_with(root, "/");

    TRY(task_read_companions(task, job->batch));
    TRY(deliver_mask(job, task));
    TRY(parts_coco_file(job) ? read_coco_records(job, task) : deliver_annotations(job, task));
    for (int i = 0; i < task->companions->count; i++) {
        const struct companion_file *file = &task->companions->files[i];
        struct source bytes = { 0 };

        source_open_memory(&bytes, file->bytes.data, file->bytes.size);
        if (file->is_carried)
            TRY(deliver(job, task, (struct address){ root, file->ending }, file->path, &bytes));
    }
    return IMGPRE_OK;
}

/* A link is replaced, and not written through, so an earlier --link does not stand in the way. */
static enum imgpre_status protect(struct split_job *job, const char *path,
                                  struct imgpre_error *error)
{
    struct stat file;

    if (lstat(path, &file) == 0 && S_ISLNK(file.st_mode))
        return IMGPRE_OK;
    return runner_protect(job->runner, path, error);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct split_job *job = context;
    const struct delivery *deliveries = task->data.data;
    int set = set_of(job, task->position);

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    for (size_t i = 1; i < task->data.size / sizeof *deliveries; i++)
        TRY(protect(job, deliveries[i].path, &task->error));
    if (parts_coco_file(job))
        TRY(coco_output_add(&job->files.cocos[set], task->state, &task->error));
    job->split->counts[set]++;
    return IMGPRE_OK;
}

static enum imgpre_status store(void *context, struct task *task)
{
    struct split_job *job = context;
    const struct delivery *deliveries = task->data.data;
    unsigned flags = runner_output_flags(job->runner) | OUTPUT_ITEM;

    for (size_t i = 0; i < task->data.size / sizeof *deliveries; i++) {
        const struct delivery *delivery = &deliveries[i];

        TRY(temporaries_sweep_once(&job->swept, delivery->path, &task->error));
        TRY(delivery->target ? output_link(delivery->path, delivery->target, &task->error)
                             : piece_put(task, &delivery->copy, delivery->path, flags));
    }
    return IMGPRE_OK;
}

/* What an earlier split has left in another set would be the very leak that this one prevents. */
static enum imgpre_status check_place(struct split_job *job, size_t position, struct buffer *path,
                                      struct imgpre_error *error)
{
    const struct batch *batch = job->batch;
    const struct item *item = batch_item(batch, position);
    struct stat file;

    for (int set = 0; set < MOST_SETS; set++) {
        /* An item with no place fails later, in its turn. */
        if (spell_path(job, item, set, (struct address){ batch->options->output }, path, error) !=
            IMGPRE_OK)
            return buffer_status(path, error);
        if (set != set_of(job, position) && lstat(buffer_text(path), &file) == 0)
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%.400s is there already, but now belongs in %s; remove the earlier sets, "
                        "or choose another -o",
                        buffer_text(path), set_names[set_of(job, position)]);
        if (set != set_of(job, position))
            continue;
        TRY(protect(job, buffer_text(path), error));
        if (batch->options->dry_run) {
            batch->observer->planned(batch->observer->context, item->name, buffer_text(path));
            job->split->counts[set]++;
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_places(struct split_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    struct placement names = { batch };
    struct buffer path = { 0 };
    enum imgpre_status status = placement_check(&names, error);

    for (size_t i = 0; i < batch->selection.count && status == IMGPRE_OK; i++) {
        if (set_of(job, i) != NO_SET)
            status = check_place(job, i, &path, error);
        else if (batch->options->dry_run)
            batch->observer->warn(batch->observer->context, batch_item(batch, i)->name,
                                  job->split->survey->lots[i].problem);
    }
    placement_free(&names);
    buffer_free(&path);
    return status;
}

static enum imgpre_status run(struct split_job *job, struct imgpre_error *error)
{
    const struct job steps = { job, sizeof(struct annotations), process, commit, store };

    TRY(check_places(job, error));
    TRY(set_files_open(&job->files, job->split->survey->ratios.count, error));
    if (job->batch->options->dry_run)
        return IMGPRE_OK;
    TRY(runner_run(job->runner, &steps, error));
    return set_files_publish(&job->files, job->split->counts, error);
}

enum imgpre_status write_split(struct runner *runner, struct split *split,
                               struct imgpre_error *error)
{
    struct batch *batch = runner->batch;
    const char *root = split->annotations_out ? split->annotations_out : batch->options->output;
    struct split_job job = { runner, batch, split, .files = { runner, root } };
    enum imgpre_status status = run(&job, error);

    set_files_close(&job.files);
    name_set_free(&job.swept);
    return status;
}
