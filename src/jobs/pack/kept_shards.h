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
    uint64_t stem; /* of its item's name */
};

/* A zeroed one is empty. */
struct kept_shards {
    struct buffer items;
    size_t count;
};

/* A hash of the name and the label. */
uint64_t shard_note_identity(const struct shard_note *note);

/* A hash of a name, less its extension and then `suffix_length` more bytes. */
uint64_t hash_stem(const char *name, size_t suffix_length);

/* Call it in the order of their numbers. A damaged shard adds nothing, and so is made again. */
enum imgpre_status kept_shards_add(struct kept_shards *kept, const char *path, size_t number,
                                   uint64_t recipe, struct imgpre_error *error);

/* NULL if there is no such item. */
const struct kept_item *kept_shards_at(const struct kept_shards *kept, size_t index);

/* How many results of the item at `position` they hold. */
size_t kept_shards_count(const struct kept_shards *kept, size_t position);

/* Forgets the items from `first` up to `end`. */
void kept_shards_drop(struct kept_shards *kept, size_t first, size_t end);

void kept_shards_free(struct kept_shards *kept);

#endif
