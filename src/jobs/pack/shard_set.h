/*
 * A set of shards, being written in order. Its index is removed before the first shard changes, and
 * published last: where it stands, it agrees with them.
 */
#ifndef JOBS_PACK_SHARD_SET_H
#define JOBS_PACK_SHARD_SET_H

#include <stdatomic.h>

#include "batch/stamps.h"
#include "jobs/output/lock.h"
#include "jobs/output/record.h"
#include "jobs/output/runner.h"
#include "jobs/output/tar_output.h"
#include "jobs/pack/kept_shards.h"
#include "jobs/pack/shard_index.h"
#include "jobs/pack/shard_pattern.h"

/* A shard ends before it would pass either, but always takes one item. */
struct shard_limits {
    uint64_t items, size;
};

/* Set the first five, zero the rest, and call shard_set_open. */
struct shard_set {
    struct runner *runner;
    const struct shard_pattern *pattern; /* NULL for one shard, to a stream */
    struct shard_limits limits;
    uint64_t recipe;
    struct shard_index *index; /* gains the shards */

    struct kept_shards kept;
    size_t kept_seen;
    atomic_bool has_let_go; /* of the kept shards that are still to come, which no longer fit */

    struct lock lock;
    struct stamps stamps;
    struct record record;
    uint64_t stamp; /* of the samples of the current shard */
    struct tar_output tar;
    struct buffer path, index_path, numbers;
};

/* Checks what is there, and changes none of it. Call shard_set_close whatever the result. */
enum imgpre_status shard_set_open(struct shard_set *set, struct imgpre_error *error);

/* The stamp of a shard with one more sample, from the item at `position`. */
uint64_t shard_set_add_stamp(const struct shard_set *set, uint64_t stamp, size_t position);

/* How many results of the item at `position` need not be made. Threads may call this at once. */
size_t shard_set_count_kept(const struct shard_set *set, size_t position);

/* True if this is the next sample of the kept shards, and can follow those so far. */
bool shard_set_holds(const struct shard_set *set, size_t position, const struct shard_note *note);

/* Then this takes it. */
enum imgpre_status shard_set_keep(struct shard_set *set, struct imgpre_error *error);

/*
 * Otherwise this finds the place of the next sample, whose members take `size` bytes: they then go
 * into set->tar. *has_place is false if it belongs in the middle of a shard that is kept.
 * A dry run only fills the index.
 */
enum imgpre_status shard_set_place(struct shard_set *set, size_t position, uint64_t size,
                                   bool *has_place, struct imgpre_error *error);

/* Has the kept shards that are still to come made again. Fails in the middle of one. */
enum imgpre_status shard_set_let_go(struct shard_set *set, struct imgpre_error *error);

/* Publishes the last shard, and the index. */
enum imgpre_status shard_set_finish(struct shard_set *set, struct imgpre_error *error);

void shard_set_close(struct shard_set *set);

/* The failure for kept shards that do not fit the run's items. */
enum imgpre_status fail_other_inputs(struct imgpre_error *error);

#endif
