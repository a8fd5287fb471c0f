/* pack --resume: which shards of an earlier run are what this one would make. */
#ifndef JOBS_PACK_RESUME_H
#define JOBS_PACK_RESUME_H

#include "jobs/pack/shard_set.h"

/* Fills an open set's kept shards. `make` tries again the items that those left out. */
enum imgpre_status shards_find_kept(struct shard_set *set, image_maker *make, void *context,
                                    struct imgpre_error *error);

#endif
