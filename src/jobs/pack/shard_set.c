#include "jobs/pack/shard_set.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "jobs/pack/other_parts.h"

enum imgpre_status fail_other_inputs(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "the shards there were made from other inputs or labels; drop --resume to replace "
                "them, or choose another -o");
}

/* Bad items and --shard-size may make it fewer. */
static size_t most_shards(const struct shard_set *set)
{
    size_t items = set->runner->batch->selection.count;

    if (batch_is_stream(set->runner->batch) || set->runner->batch->chain->cut_count)
        return SIZE_MAX;
    if (set->limits.size < UINT64_MAX)
        return items;
    return items ? (size_t)((items - 1) / set->limits.items) + 1 : 0;
}

static enum imgpre_status describe_inputs(struct shard_set *set, struct imgpre_error *error)
{
    const struct batch *batch = set->runner->batch;

    TRY(stamps_take(&set->stamps, batch, STAMP_WHOLE_JOB, error));
    if (!batch->options->part.count)
        return IMGPRE_OK;
    set->index->inputs = batch_inputs_hash(batch);
    set->index->contents = stamps_hash_contents(&set->stamps, batch);
    return other_parts_check(set->pattern, set->index, error);
}

enum imgpre_status shard_set_open(struct shard_set *set, struct imgpre_error *error)
{
    if (!set->pattern)
        return runner_output_path(set->runner, &set->path, error);

    TRY(shard_index_path(set->pattern, &set->index_path, error));
    TRY(runner_protect(set->runner, buffer_text(&set->index_path), error));
    TRY(record_name(&set->record, buffer_text(&set->index_path), error));
    TRY(shard_survey(set->pattern, most_shards(set), &set->numbers, error));

    const size_t *numbers = set->numbers.data;

    for (size_t i = 0; i < set->numbers.size / sizeof *numbers; i++) {
        TRY(shard_path(set->pattern, numbers[i], &set->path, error));
        TRY(runner_protect(set->runner, buffer_text(&set->path), error));
    }
    TRY(describe_inputs(set, error));
    if (set->runner->batch->options->dry_run)
        return IMGPRE_OK;
    return lock_take(&set->lock, buffer_text(&set->index_path), error);
}

static struct shard *last_shard(const struct shard_set *set)
{
    return shard_index_at(set->index, set->index->count - 1);
}

static enum imgpre_status begin_changing(struct shard_set *set, struct imgpre_error *error)
{
    const char *index_path = buffer_text(&set->index_path);

    if (set->record.is_open)
        return IMGPRE_OK;
    if (unlink(index_path) != 0 && errno != ENOENT)
        return fail_errno(error, errno, index_path);
    return record_open(&set->record, error);
}

static enum imgpre_status publish_shard(struct shard_set *set, struct imgpre_error *error)
{
    if (!set->tar.output.is_open)
        return IMGPRE_OK;
    if (!set->pattern)
        return tar_output_publish(&set->tar, error);

    struct record_entry entry = { .recipe = set->recipe,
                                  .stamp = BEING_REPLACED,
                                  .count = 1,
                                  .name = path_base(last_shard(set)->path) };

    TRY(output_flush(&set->tar.output, error));
    TRY(begin_changing(set, error));
    TRY(record_add(&set->record, &entry, error));
    TRY(tar_output_publish(&set->tar, error));
    entry.stamp = set->stamp;
    entry.size = set->tar.output.sink.size;
    return record_add(&set->record, &entry, error);
}

/* Ends the current shard, and lists the next, with its path in set->path. */
static enum imgpre_status turn_to_next(struct shard_set *set, struct imgpre_error *error)
{
    TRY(publish_shard(set, error));
    if (set->pattern)
        TRY(shard_path(set->pattern, set->index->count, &set->path, error));
    return shard_index_add(set->index, buffer_text(&set->path), error);
}

static bool has_room(const struct shard_set *set, uint64_t size)
{
    bool is_growing =
        set->runner->batch->options->dry_run ? set->index->count > 0 : set->tar.output.is_open;

    return is_growing && last_shard(set)->items < set->limits.items &&
           last_shard(set)->size + size <= set->limits.size;
}

static enum imgpre_status start_shard(struct shard_set *set, struct imgpre_error *error)
{
    TRY(turn_to_next(set, error));
    TRY(runner_protect_manifest(set->runner, buffer_text(&set->path), error));
    last_shard(set)->size = TAR_END_SIZE;
    set->stamp = 0;
    if (set->runner->batch->options->dry_run)
        return IMGPRE_OK;
    return tar_output_open(&set->tar, buffer_text(&set->path), runner_output_flags(set->runner),
                           error);
}

uint64_t shard_set_add_stamp(const struct shard_set *set, uint64_t stamp, size_t position)
{
    /* A stream's items are not known in advance, so its shards are never kept. */
    bool is_known = position < set->stamps.count;

    return hash_next(stamp + position,
                     is_known ? stamp_at(&set->stamps, position) : set->stamps.all);
}

size_t shard_set_count_kept(const struct shard_set *set, size_t position)
{
    return set->has_let_go ? 0 : kept_shards_count(&set->kept, position);
}

static const struct kept_item *next_kept(const struct shard_set *set)
{
    return set->has_let_go ? NULL : kept_shards_at(&set->kept, set->kept_seen);
}

static bool is_inside_kept_shard(const struct shard_set *set)
{
    return next_kept(set) && next_kept(set)->shard < set->index->count;
}

enum imgpre_status shard_set_let_go(struct shard_set *set, struct imgpre_error *error)
{
    if (is_inside_kept_shard(set))
        return fail_other_inputs(error);
    set->has_let_go = true;
    return IMGPRE_OK;
}

enum imgpre_status shard_set_place(struct shard_set *set, size_t position, uint64_t size,
                                   bool *has_place, struct imgpre_error *error)
{
    const struct kept_item *kept = next_kept(set);
    bool needs_shard = !has_room(set, size);

    *has_place = !is_inside_kept_shard(set);
    if (!*has_place)
        return IMGPRE_OK;
    if (kept && (kept->position < position || (needs_shard && kept->shard == set->index->count)))
        set->has_let_go = true;
    if (needs_shard)
        TRY(start_shard(set, error));
    last_shard(set)->items++;
    last_shard(set)->size += size;
    set->stamp = shard_set_add_stamp(set, set->stamp, position);
    return IMGPRE_OK;
}

bool shard_set_holds(const struct shard_set *set, size_t position, const struct shard_note *note)
{
    const struct kept_item *item = next_kept(set);

    return item && item->position == position && item->identity == shard_note_identity(note) &&
           item->shard <= set->index->count;
}

enum imgpre_status shard_set_keep(struct shard_set *set, struct imgpre_error *error)
{
    const struct kept_item *item = kept_shards_at(&set->kept, set->kept_seen++);
    struct stat file;

    if (item->shard == set->index->count) {
        TRY(turn_to_next(set, error));
        if (stat(buffer_text(&set->path), &file) != 0)
            return fail_errno(error, errno, buffer_text(&set->path));
        last_shard(set)->size = (uint64_t)file.st_size;
    }
    last_shard(set)->items++;
    return IMGPRE_OK;
}

enum imgpre_status shard_set_finish(struct shard_set *set, struct imgpre_error *error)
{
    if (next_kept(set))
        return fail_other_inputs(error);
    TRY(publish_shard(set, error));
    if (!set->pattern)
        return IMGPRE_OK;
    if (set->record.is_open)
        TRY(record_tidy(&set->record, set->index->count, error));
    TRY(shard_survey(set->pattern, set->index->count, &set->numbers, error));

    struct buffer text = { 0 };

    shard_index_format(&text, set->index);

    enum imgpre_status status =
        output_put(buffer_text(&set->index_path), &text, runner_output_flags(set->runner), error);

    buffer_free(&text);
    TRY(status);
    /* Another part may have finished during this run. */
    status = other_parts_check(set->pattern, set->index, error);
    if (status != IMGPRE_OK)
        unlink(buffer_text(&set->index_path));
    return status;
}

void shard_set_close(struct shard_set *set)
{
    tar_output_discard(&set->tar);
    lock_release(&set->lock);
    stamps_free(&set->stamps);
    record_close(&set->record);
    kept_shards_free(&set->kept);
    buffer_free(&set->path);
    buffer_free(&set->index_path);
    buffer_free(&set->numbers);
}
