/*
 * pack --resume: what the shards of an earlier run hold. A shard tells its own recipe, and its
 * keys are positions in the list, so no journal has to survive a kill.
 */
#ifndef JOBS_PACK_KEPT_SHARDS_H
#define JOBS_PACK_KEPT_SHARDS_H

#include "items/archives/shard_note.h"

struct kept_item {
    size_t position;
    size_t shard;
    uint64_t identity;
};

/* A zeroed one is empty. */
struct kept_shards {
    struct buffer items;
    size_t count;
};

/* A hash of the name and the label. */
uint64_t shard_note_identity(const struct shard_note *note);

/* Call it in the order of their numbers. A damaged shard adds nothing, and so is made again. */
enum imgpre_status kept_shards_add(struct kept_shards *kept, const char *path, size_t number,
                                   uint64_t recipe, struct imgpre_error *error);

/* NULL if there is no such item. */
const struct kept_item *kept_shards_at(const struct kept_shards *kept, size_t index);

/* How many results of the item at `position` they hold. */
size_t kept_shards_count(const struct kept_shards *kept, size_t position);

void kept_shards_free(struct kept_shards *kept);

#endif
