#include "jobs/pack/resume.h"

#include "batch/retry.h"
#include "jobs/output/sidecar.h"

/* The shard's items are the kept ones from `first` on. */
static bool is_current(const struct shard_set *set, size_t first)
{
    uint64_t stamp = 0;

    for (size_t i = first; i < set->kept.count; i++)
        stamp = shard_set_add_stamp(set, stamp, kept_shards_at(&set->kept, i)->position);
    return record_holds(&set->record, set->recipe, stamp);
}

/* With other names this is another set, and not a stale one. */
static enum imgpre_status check_names(const struct shard_set *set, size_t first,
                                      struct imgpre_error *error)
{
    const struct batch *batch = set->runner->batch;
    const struct selection *selection = &batch->selection;

    for (size_t i = first; i < set->kept.count && !batch_is_stream(batch); i++) {
        const struct kept_item *item = kept_shards_at(&set->kept, i);

        if (item->position - selection->first >= selection->count ||
            item->stem != hash_stem(batch_item(batch, item->position)->name, 0))
            return fail_other_inputs(error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_shards(struct shard_set *set, struct imgpre_error *error)
{
    const struct observer *observer = set->runner->batch->observer;
    const size_t *numbers = set->numbers.data;
    bool has_record = record_exists(&set->record);

    TRY(record_read(&set->record, error));
    for (size_t i = 0; i < set->numbers.size / sizeof *numbers; i++) {
        size_t first = set->kept.count;

        TRY(shard_path(set->pattern, numbers[i], &set->path, error));
        TRY(kept_shards_add(&set->kept, buffer_text(&set->path), numbers[i], set->recipe, error));
        TRY(check_names(set, first, error));
        if (has_record && first < set->kept.count && !is_current(set, first))
            kept_shards_drop(&set->kept, first, set->kept.count);
    }
    if (!has_record && set->kept.count > 0)
        observer->warn(observer->context, buffer_text(&set->index_path), UNRECORDED_WARNING);
    return IMGPRE_OK;
}

/* Those between two shards are tried in their turn, but a shard cannot be opened in its middle. */
static void list_gaps(const struct kept_shards *kept, struct buffer *positions)
{
    for (size_t i = 1; i < kept->count; i++) {
        const struct kept_item *before = kept_shards_at(kept, i - 1);
        const struct kept_item *item = kept_shards_at(kept, i);

        for (size_t gap = before->position + 1;
             before->shard == item->shard && gap < item->position; gap++)
            buffer_add(positions, &gap, sizeof gap);
    }
}

/* A sample more shifts all that follow. */
static void drop_from_shard_of(struct kept_shards *kept, size_t position)
{
    size_t first = 0;

    while (kept_shards_at(kept, first)->position < position)
        first++;
    while (first > 0 &&
           kept_shards_at(kept, first - 1)->shard == kept_shards_at(kept, first)->shard)
        first--;
    kept_shards_drop(kept, first, kept->count);
}

enum imgpre_status shards_find_kept(struct shard_set *set, image_maker *make, void *context,
                                    struct imgpre_error *error)
{
    struct buffer gaps = { 0 };

    TRY(read_shards(set, error));
    if (batch_is_stream(set->runner->batch))
        return IMGPRE_OK;
    list_gaps(&set->kept, &gaps);

    enum imgpre_status status = batch_keep_mended(set->runner->batch, &gaps, make, context, error);

    if (status == IMGPRE_OK && gaps.size > 0)
        drop_from_shard_of(&set->kept, *(const size_t *)gaps.data);
    buffer_free(&gaps);
    return status;
}
