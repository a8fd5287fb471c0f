/* The job of packing items into WebDataset shards, each as KEY.json, KEY.cls and its image. */
#ifndef JOBS_PACK_PACK_JOB_H
#define JOBS_PACK_PACK_JOB_H

#include "jobs/pack/shard_set.h"
#include "jobs/write/file_job.h"

struct packing {
    struct file_format format;           /* which may say to copy */
    const struct shard_pattern *pattern; /* NULL for one shard, to the stream that -o names */
    struct shard_limits limits;          /* UINT64_MAX where there is none */
};

/* Adds the chain, and the options that change the shards' bytes. */
void packing_recipe(struct buffer *out, const struct batch *batch, const struct packing *packing);

/* Fills an index that has only its recipe so far. */
enum imgpre_status write_shards(struct runner *runner, const struct packing *packing,
                                struct shard_index *index, struct imgpre_error *error);

#endif
