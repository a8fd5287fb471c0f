#include "jobs/pack/shard_index.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/path.h"

enum imgpre_status shard_index_add(struct shard_index *index, const char *path,
                                   struct imgpre_error *error)
{
    const struct shard shard = { .path = arena_text(&index->paths, path, strlen(path)) };

    buffer_add(&index->shards, &shard, sizeof shard);
    if (!shard.path || index->shards.failed)
        return fail_memory(error);
    index->count++;
    return IMGPRE_OK;
}

/* Under the key that --classes looks for. */
static void add_classes(struct buffer *out, const struct labels *labels)
{
    if (labels_type(labels) != LABEL_CLASS)
        buffer_printf(out, ",\n  \"label_type\": \"%s\"", label_type_names[labels_type(labels)]);
    buffer_add_text(out, ",\n  \"classes\": [");
    for (size_t id = 0; id < labels_class_count(labels); id++) {
        buffer_add_text(out, id ? ", " : "");
        escape_for_json(out, labels_class_name(labels, id));
    }
    buffer_add_char(out, ']');
}

/* In the words of WebDataset's own indices. */
static void add_shards(struct buffer *out, const struct shard_index *index)
{
    buffer_add_text(out, ",\n  \"wids_version\": 1,\n  \"shardlist\": [");
    for (size_t number = 0; number < index->count; number++) {
        const struct shard *shard = shard_index_at(index, number);

        buffer_add_text(out, number ? ",\n    {" : "\n    {");
        escape_json_name(out, "url", path_base(shard->path));
        buffer_printf(out, ", \"nsamples\": %zu, \"filesize\": %" PRIu64 "}", shard->items,
                      shard->size);
    }
    buffer_add_text(out, index->count ? "\n  ]" : "]");
}

void shard_index_format(struct buffer *out, const struct shard_index *index)
{
    buffer_printf(out, "{\n  \"format_version\": %d,\n  ", SHARD_INDEX_VERSION);
    escape_json_name(out, "recipe", buffer_text(&index->recipe));
    buffer_printf(out, ",\n  \"count\": %zu,\n  \"failed\": %zu", index->items, index->failed);
    if (index->part.count)
        buffer_printf(out, ",\n  \"part\": %d,\n  \"parts\": %d", index->part.index,
                      index->part.count);
    if (index->labels)
        add_classes(out, index->labels);
    add_shards(out, index);
    buffer_add_text(out, "\n}\n");
}

void shard_index_free(struct shard_index *index)
{
    buffer_free(&index->recipe);
    buffer_free(&index->shards);
    arena_free(&index->paths);
}
