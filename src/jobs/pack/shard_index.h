/* The index of a set of shards: their counts, and how they were made. Keys are only ever added. */
#ifndef JOBS_PACK_SHARD_INDEX_H
#define JOBS_PACK_SHARD_INDEX_H

#include "base/arena.h"
#include "items/labels/labels.h"
#include "items/part.h"

enum { SHARD_INDEX_VERSION = 1 };

struct shard {
    const char *path;
    size_t items;
    uint64_t size;
};

/* A zeroed index is empty. */
struct shard_index {
    struct buffer recipe;
    struct part part;
    uint64_t inputs, contents;   /* in a part: batch_inputs_hash and stamps_hash_contents */
    const struct labels *labels; /* may be NULL */
    size_t items, failed;

    struct buffer shards;
    size_t count;
    struct arena paths;
};

static inline struct shard *shard_index_at(const struct shard_index *index, size_t number)
{
    return (struct shard *)index->shards.data + number;
}

/* Adds an empty shard. */
enum imgpre_status shard_index_add(struct shard_index *index, const char *path,
                                   struct imgpre_error *error);

void shard_index_format(struct buffer *out, const struct shard_index *index);
void shard_index_free(struct shard_index *index);

#endif
