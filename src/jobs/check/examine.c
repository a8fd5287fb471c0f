#include "jobs/check/examine.h"

#include "batch/companion_pieces.h"

/* Without the library that reads profiles, there is nothing to tell. */
static enum imgpre_status note_profile(struct examination *result, struct worker *worker)
{
    struct profile *profile;
    enum imgpre_status status = worker_find_profile(worker, &profile);

    if (profile_is_other(profile))
        memcpy(result->other_profile, profile->name, sizeof profile->name);
    return status == IMGPRE_ERR_UNSUPPORTED ? IMGPRE_OK : status;
}

static enum imgpre_status decode(const struct examiner *examiner, struct task *task)
{
    struct examination *result = task->state;
    struct worker *worker = task->worker;
    const struct image_info *info = worker_info(worker);

    TRY(task_open_bytes(task, examiner->batch));

    enum imgpre_status status = task_plan_image(task, examiner->batch);

    result->is_junk = worker_met_junk(worker);
    TRY(status);

    enum orientation orientation = examiner->orients ? info->metadata.orientation : ORIENT_UPRIGHT;

    result->format = worker_format(worker);
    result->size = task->source_size = oriented_size(worker_upright(worker), orientation);
    result->orientation = info->metadata.orientation;
    result->is_cmyk = info->is_cmyk;
    result->is_16_bit = info->shape.type == SAMPLE_U16;
    result->print.pixels = (uint64_t)result->size.width * (uint64_t)result->size.height;
    TRY(note_profile(result, worker));
    if (examiner->hashes_pictures)
        return perceptual_hash_measure(&result->print.hash, worker_plan(worker), orientation);
    return engine_run(worker_plan(worker), &discarding_target);
}

static enum imgpre_status digest_rows(void *context, const struct view *rows,
                                      struct imgpre_error *error)
{
    struct digest *digest = context;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const struct digest_key key = { { digest->words[0], digest->words[1] } };

        *digest = digest_finish(digest_start(key), view_row(rows, y),
                                (size_t)rows->rect.width * rows->pixel_size);
    }
    return IMGPRE_OK;
}

/* A frame has no bytes of its own, so its pixels stand for them. */
static enum imgpre_status digest_frame(const struct examiner *examiner, struct task *task)
{
    struct fingerprint *print = &((struct examination *)task->state)->print;

    TRY(worker_open(task->worker, examiner->batch->chain, task->source, &task->error));
    print->digest = (struct digest){ { examiner->key.words[0], examiner->key.words[1] } };
    return engine_run(worker_plan(task->worker),
                      &(struct target){ .put = digest_rows, .context = &print->digest });
}

/* After any decoding, because a reader holds on to the source's buffer. */
static enum imgpre_status take_digest(const struct examiner *examiner, struct task *task)
{
    if (task->item.frame)
        return digest_frame(examiner, task);

    struct fingerprint *print = &((struct examination *)task->state)->print;
    struct source *source = task->source;
    struct digester digester = digest_start(examiner->key);
    struct stat file;
    struct span bytes;

    for (uint64_t offset = 0;; offset += digest_add(&digester, bytes.data, bytes.size)) {
        TRY(source_peek(source, offset, DIGEST_WORD, &bytes, &task->error));
        if (offset + bytes.size == source->size)
            break;
    }
    print->digest = digest_finish(digester, bytes.data, bytes.size);
    print->bytes = source->size;
    print->is_link = task->item.path && lstat(task->item.path, &file) == 0 && S_ISLNK(file.st_mode);
    return IMGPRE_OK;
}

/* Bad annotations are no verdict on the image's own bytes. */
static enum imgpre_status read_annotations(const struct examiner *examiner, struct task *task)
{
    struct examination *result = task->state;
    enum imgpre_status status =
        annotator_read(&examiner->batch->annotator, task, result->size,
                       examiner->orients ? result->orientation : ORIENT_UPRIGHT);

    result->annotations = status;
    return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
}

/* A mask must fit the image as other commands turn it, which the chain here does not. */
static enum imgpre_status examine_companions(const struct examiner *examiner, struct task *task)
{
    const struct batch *batch = examiner->batch;
    struct worker *image = task->worker;
    struct imgpre_chain turning = *batch->chain;
    struct worker header = { .threads = 1, .frame = image->frame };

    if (!batch->masks.has_any)
        return task_read_companions(task, batch);
    turning.options.no_orient = !examiner->orients;
    task->worker = &header;

    enum imgpre_status status = worker_open(&header, &turning, task->source, &task->error);

    if (status == IMGPRE_OK)
        status = task_open_companions(task, batch);
    if (status == IMGPRE_OK)
        status = task_try_mask(task);
    task->worker = image;
    worker_free(&header);
    return status;
}

enum imgpre_status examine_item(const struct examiner *examiner, struct task *task)
{
    TRY(decode(examiner, task));
    TRY(read_annotations(examiner, task));
    TRY(examine_companions(examiner, task));
    return examiner->digests_bytes ? take_digest(examiner, task) : IMGPRE_OK;
}

enum imgpre_status examine_reference(const struct examiner *examiner, struct task *task)
{
    TRY(examiner->hashes_pictures ? decode(examiner, task)
                                  : task_open_bytes(task, examiner->batch));
    return take_digest(examiner, task);
}
