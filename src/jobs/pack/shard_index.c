#include "jobs/pack/shard_index.h"

#include "base/path.h"
#include "io/text/json_writer.h"

enum { WIDS_VERSION = 1 };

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
static void add_classes(struct json_writer *json, const struct labels *labels)
{
    if (labels_type(labels) != LABEL_CLASS)
        json_add_text(json, "label_type", label_type_names[labels_type(labels)]);
    json_begin_array(json, "classes", JSON_INLINE);
    for (size_t id = 0; id < labels_class_count(labels); id++)
        json_add_text(json, NULL, labels_class_name(labels, id));
    json_end(json);
}

/* In the words of WebDataset's own indices. */
static void add_shards(struct json_writer *json, const struct shard_index *index)
{
    json_add_integer(json, "wids_version", WIDS_VERSION);
    json_begin_array(json, "shardlist", JSON_TALL);
    for (size_t number = 0; number < index->count; number++) {
        const struct shard *shard = shard_index_at(index, number);

        json_begin_object(json, NULL, JSON_INLINE);
        json_add_name(json, "url", path_base(shard->path));
        json_add_count(json, "nsamples", shard->items);
        json_add_count(json, "filesize", shard->size);
        json_end(json);
    }
    json_end(json);
}

void shard_index_format(struct buffer *out, const struct shard_index *index)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_TALL);
    json_add_integer(&json, "format_version", SHARD_INDEX_VERSION);
    json_add_name(&json, "recipe", buffer_text(&index->recipe));
    json_add_count(&json, "count", index->items);
    json_add_count(&json, "failed", index->failed);
    if (index->part.count) {
        json_add_integer(&json, "part", index->part.index);
        json_add_integer(&json, "parts", index->part.count);
        json_add_hash(&json, "inputs", index->inputs);
        json_add_hash(&json, "contents", index->contents);
    }
    if (index->labels)
        add_classes(&json, index->labels);
    add_shards(&json, index);
    json_end(&json);
}

void shard_index_free(struct shard_index *index)
{
    buffer_free(&index->recipe);
    buffer_free(&index->shards);
    arena_free(&index->paths);
}
