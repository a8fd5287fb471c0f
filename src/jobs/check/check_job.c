#include "jobs/check/check_job.h"

#include <errno.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/path.h"
#include "jobs/check/box_faults.h"
#include "jobs/check/examine.h"

static bool seeks_copies(const struct check *check)
{
    return check->rules.within_set || check->references;
}

static struct examiner examiner_of(const struct check *check, const struct runner *runner)
{
    return (struct examiner){ .batch = runner->batch,
                              .orients = check->orients,
                              .digests_bytes = seeks_copies(check),
                              .hashes_pictures = check->rules.finds_near,
                              .key = check->key };
}

static enum imgpre_status process_item(void *context, struct task *task)
{
    const struct check *check = context;
    const struct examiner examiner = examiner_of(check, check->runner);

    return examine_item(&examiner, task);
}

static enum imgpre_status process_reference(void *context, struct task *task)
{
    const struct check *check = context;
    const struct examiner examiner = examiner_of(check, check->references);

    return examine_reference(&examiner, task);
}

static enum imgpre_status keep_record(struct check *check, const struct batch *batch,
                                      struct task *task)
{
    struct copy_record record = { .item = whereabouts_of(&task->item),
                                  .print = ((const struct examination *)task->state)->print,
                                  .is_reference = batch != check->runner->batch };

    if (batch_is_stream(batch))
        record.item.name = arena_text(&check->names, task->item.name, strlen(task->item.name));
    if (!record.item.name)
        return fail_memory(&task->error);
    buffer_add(&check->records, &record, sizeof record);
    return buffer_status(&check->records, &task->error);
}

static enum imgpre_status commit_reference(void *context, struct task *task)
{
    struct check *check = context;

    return task->status == IMGPRE_OK ? keep_record(check, check->references->batch, task)
                                     : IMGPRE_OK;
}

static enum imgpre_status report(struct check *check, const struct finding *finding,
                                 struct imgpre_error *error)
{
    check->findings[finding->kind]++;
    return check->found ? check->found(check->context, finding, error) : IMGPRE_OK;
}

static enum imgpre_status judge(struct check *check, struct verdict verdict,
                                struct imgpre_error *error)
{
    check->bad += verdict.is_bad;
    check->good += !verdict.is_bad;
    return check->judged ? check->judged(check->context, &verdict, error) : IMGPRE_OK;
}

static enum imgpre_status report_task(struct check *check, struct task *task,
                                      enum finding_kind kind, const char *format, ...)
    PRINTF_LIKE(4, 5);

static enum imgpre_status report_task(struct check *check, struct task *task,
                                      enum finding_kind kind, const char *format, ...)
{
    struct imgpre_error detail;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&detail, format, arguments);
    va_end(arguments);
    return report(check, &(struct finding){ kind, whereabouts_of(&task->item), detail.message },
                  &task->error);
}

static enum imgpre_status report_oddities(struct check *check, struct task *task)
{
    const struct examination *result = task->state;
    const char *extension = path_extension(task->item.name);
    struct extent size = result->size;

    if (*extension && image_format_by_extension(extension + 1, NULL) != result->format)
        TRY(report_task(check, task, FINDING_WRONG_EXTENSION, "it is %s", result->format->title));
    if (result->orientation != ORIENT_UPRIGHT)
        TRY(report_task(check, task, FINDING_ROTATED, "EXIF orientation %d", result->orientation));
    if (result->is_cmyk)
        TRY(report_task(check, task, FINDING_CMYK, "CMYK, read as RGB"));
    if (*result->other_profile)
        TRY(report_task(check, task, FINDING_NOT_SRGB, "its profile is %s", result->other_profile));
    if (result->is_16_bit)
        TRY(report_task(check, task, FINDING_16_BIT, "16 bits a sample"));
    if (min_int(size.width, size.height) < check->min_side)
        TRY(report_task(check, task, FINDING_TINY, "only %dx%d", size.width, size.height));
    if (task->warning[0])
        TRY(report_task(check, task, FINDING_BLEMISH, "%s", task->warning));
    return IMGPRE_OK;
}

/* Text or unknown bytes are only junk under the name of an image that we would have read. */
static bool may_be_sound(const struct task *task)
{
    const struct examination *result = task->state;
    const char *extension = path_extension(task->item.name);

    if (task->status == IMGPRE_ERR_IO)
        return task->item.path && (access(task->item.path, F_OK) == 0 || errno != ENOENT);
    if (result->is_junk && *extension && image_format_by_extension(extension + 1, NULL))
        return false;
    return task->status != IMGPRE_ERR_DATA;
}

static enum imgpre_status report_annotations(struct check *check, struct task *task, bool *is_bad)
{
    static const enum finding_kind kinds[] = {
        [BOX_OUTSIDE] = FINDING_BOX_OUTSIDE, [BOX_EMPTY] = FINDING_EMPTY_BOX
    };
    enum imgpre_status status = ((const struct examination *)task->state)->annotations;
    const struct annotated *annotated = &task->sample.annotated;
    struct imgpre_error detail;

    if (status != IMGPRE_OK) {
        enum finding_kind kind = annotated->path ? FINDING_BAD_ANNOTATIONS : FINDING_UNANNOTATED;

        *is_bad = true;
        return report_task(check, task, status == IMGPRE_ERR_SHAPE ? FINDING_OTHER_SIZE : kind,
                           "%s", task->error.message);
    }
    if (!annotated->annotations)
        return IMGPRE_OK;
    if (!annotated->path)
        return report_task(check, task, FINDING_NO_LABEL_FILE, "it has no objects");
    for (enum box_fault fault = 0; fault < COUNT_OF(kinds); fault++) {
        if (!box_fault_find(annotated->annotations, fault, &detail))
            continue;
        *is_bad = true;
        TRY(report_task(check, task, kinds[fault], "%s: %s", annotated->path, detail.message));
    }
    return IMGPRE_OK;
}

/* One part of a job tells them all. */
static enum imgpre_status report_orphans(struct check *check, struct imgpre_error *error)
{
    const struct batch *batch = check->runner->batch;
    const struct annotation_set *set = &batch->annotator.set;
    struct imgpre_error detail;

    if (!set->path || batch_is_stream(batch) || batch->options->part.index > 0)
        return IMGPRE_OK;
    error_set(&detail, "it is in %s, and no input is its image", set->path);
    for (size_t i = 0; i < annotation_set_count(set); i++) {
        const char *name = annotation_set_orphan(set, i);

        if (name)
            TRY(report(check, &(struct finding){ FINDING_NO_IMAGE, { name }, detail.message },
                       error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status report_item(struct check *check, struct task *task)
{
    struct verdict verdict = { whereabouts_of(&task->item), .is_bad = task->status != IMGPRE_OK };
    enum finding_kind failure =
        task->status == IMGPRE_ERR_DATA ? FINDING_DAMAGED : FINDING_UNREADABLE;

    if (task->blames_companion)
        failure = FINDING_BAD_COMPANION;
    verdict.may_be_sound = verdict.is_bad && (task->blames_companion || may_be_sound(task));
    TRY(verdict.is_bad ? report_task(check, task, failure, "%s", task->error.message)
                       : report_oddities(check, task));
    if (!verdict.is_bad) {
        TRY(report_annotations(check, task, &verdict.is_bad));
        check->badly_annotated += verdict.is_bad;
    }
    if (!verdict.is_bad && seeks_copies(check))
        return keep_record(check, check->runner->batch, task);
    return judge(check, verdict, &task->error);
}

static enum imgpre_status commit_item(void *context, struct task *task)
{
    struct check *check = context;
    enum imgpre_status status = report_item(check, task);

    check->has_stopped = status != IMGPRE_OK;
    return status;
}

enum imgpre_status check_start(struct check *check, struct imgpre_error *error)
{
    const struct job job = { check, sizeof(struct examination), process_reference,
                             commit_reference };

    check->runner->batch->annotator.only_measures = true;
    /* Where the system has no entropy to give, a known key still rules out accidents. */
    if (getentropy(&check->key, sizeof check->key) != 0)
        check->key = (struct digest_key){ 0 };
    return check->references ? runner_run(check->references, &job, error) : IMGPRE_OK;
}

/* `images` are the items, as the masks' partners. */
static enum imgpre_status report_unpaired(struct check *check, struct partners *images,
                                          struct buffer *name, struct imgpre_error *error)
{
    const struct item_list *masks = &check->runner->batch->masks.partners.files;

    TRY(partners_index(images, error));
    for (size_t i = 0; i < masks->count; i++) {
        const struct item *mask = item_list_at(masks, i);
        const struct item *image;

        buffer_clear(name);
        buffer_add_text(name, mask->name);
        if (has_ending(mask->name, MASK_ENDING)) {
            buffer_truncate(name, name->size - strlen(MASK_ENDING));
            buffer_add_text(name, "png");
        }
        TRY(buffer_status(name, error));
        if (partners_find(images, buffer_text(name), &image, NULL) == IMGPRE_OK && !image)
            TRY(report(
                check,
                &(struct finding){ FINDING_ORPHAN, whereabouts_of(mask), "this mask has no image" },
                error));
    }
    return IMGPRE_OK;
}

enum imgpre_status check_orphans(struct check *check, struct imgpre_error *error)
{
    const struct batch *batch = check->runner->batch;
    struct partners images = { .folder = "", .files = batch->list };
    struct buffer name = { 0 };

    if (!batch->masks.partners.folder || batch_is_stream(batch))
        return IMGPRE_OK;

    enum imgpre_status status = report_unpaired(check, &images, &name, error);

    images.files = (struct item_list){ 0 };
    partners_free(&images);
    buffer_free(&name);
    return status;
}

enum imgpre_status check_items(struct check *check, struct imgpre_error *error)
{
    const struct job job = { check, sizeof(struct examination), process_item, commit_item };
    enum imgpre_status status = runner_run(check->runner, &job, error);
    struct tally *tally = &check->runner->batch->tally;
    bool ran_to_the_end = !check->has_stopped && !check->runner->batch->options->strict;

    /* That no input could be used fails other commands, but here it is an answer. */
    if (status == IMGPRE_ERR_DATA && ran_to_the_end && tally->done == 0 && check->bad)
        status = IMGPRE_OK;
    tally->done -= check->badly_annotated;
    tally->failed += check->badly_annotated;
    return status == IMGPRE_OK ? report_orphans(check, error) : status;
}

static enum imgpre_status report_copy(struct check *check, const struct copy_record *copy,
                                      struct verdict *verdict, struct imgpre_error *error)
{
    char detail[48];
    struct finding finding = { FINDING_DUPLICATE, copy->item, "the same bytes as",
                               &copy->original->item, copy->distance };

    verdict->is_its_original = copy_is_its_original(copy);
    if (verdict->is_its_original) {
        finding.kind = FINDING_REPEATED;
        finding.detail = "the same file as";
    } else if (copy->distance != SAME_BYTES) {
        snprintf(detail, sizeof detail, "%d bit%s from", copy->distance,
                 copy->distance == 1 ? "" : "s");
        finding.kind = FINDING_NEAR_DUPLICATE;
        finding.detail = detail;
    }
    if (copy->original->is_reference)
        finding.kind = FINDING_LEAK;
    verdict->is_bad = finding_is_problem(finding.kind);
    return report(check, &finding, error);
}

enum imgpre_status check_copies(struct check *check, struct imgpre_error *error)
{
    struct copy_record *records = check->records.data;
    size_t count = check->records.size / sizeof *records;

    if (count > 0)
        TRY(copies_find(records, count, check->rules, error));
    for (size_t i = 0; i < count; i++) {
        struct verdict verdict = { records[i].item };

        if (records[i].is_reference)
            continue;
        check->flat += check->rules.finds_near && !records[i].print.hash.is_telling;
        if (records[i].original)
            TRY(report_copy(check, &records[i], &verdict, error));
        TRY(judge(check, verdict, error));
    }
    return IMGPRE_OK;
}

void check_free(struct check *check)
{
    buffer_free(&check->records);
    arena_free(&check->names);
}
