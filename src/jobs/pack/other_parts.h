/* The parts of a set of shards must be made from the same inputs, or items are lost or doubled. */
#ifndef JOBS_PACK_OTHER_PARTS_H
#define JOBS_PACK_OTHER_PARTS_H

#include "jobs/pack/shard_index.h"
#include "jobs/pack/shard_pattern.h"

/* Fails unless the index of the next part that has finished, if any, agrees with this one. */
enum imgpre_status other_parts_check(const struct shard_pattern *pattern,
                                     const struct shard_index *index, struct imgpre_error *error);

#endif
