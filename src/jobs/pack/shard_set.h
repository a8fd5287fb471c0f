/*
 * A set of shards, being written in order. Its index is removed before the first shard changes, and
 * published last: where it stands, it agrees with them.
 */
#ifndef JOBS_PACK_SHARD_SET_H
#define JOBS_PACK_SHARD_SET_H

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
    struct tar_output tar;
    bool has_changed;
    struct buffer path, index_path, numbers;
};

/* Checks what is there, and touches nothing. Call shard_set_close whatever the result. */
enum imgpre_status shard_set_open(struct shard_set *set, struct imgpre_error *error);

/*
 * Finds the place of the next item, whose members take `size` bytes: they then go into set->tar.
 * *has_place is false if it belongs in a shard that is kept. A dry run only fills the index.
 */
enum imgpre_status shard_set_place(struct shard_set *set, uint64_t size, bool *has_place,
                                   struct imgpre_error *error);

/* True if the next sample of the kept shards is this one. */
bool shard_set_holds(const struct shard_set *set, size_t position, const struct shard_note *note);

/* Then this takes the place of shard_set_place. */
enum imgpre_status shard_set_keep(struct shard_set *set, struct imgpre_error *error);

/* Publishes the last shard, and the index. */
enum imgpre_status shard_set_finish(struct shard_set *set, struct imgpre_error *error);

void shard_set_close(struct shard_set *set);

/* The failure for kept shards that do not fit the run's items. */
enum imgpre_status fail_other_inputs(struct imgpre_error *error);

#endif
