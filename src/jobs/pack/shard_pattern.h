/* The names of a set of shards, from a pattern such as "train-%05d.tar". */
#ifndef JOBS_PACK_SHARD_PATTERN_H
#define JOBS_PACK_SHARD_PATTERN_H

#include "items/part.h"

/* A zeroed pattern is ready for parsing. */
struct shard_pattern {
    struct buffer before, after; /* the number; `after` lacks the ".tar" */
    bool is_numbered;            /* otherwise there is one shard, and `after` is empty */
    int digits;
    struct part part;
};

/* `text` ends in ".tar". Call shard_pattern_free whatever the result. */
enum imgpre_status shard_pattern_parse(struct shard_pattern *pattern, const char *text,
                                       struct part part, struct imgpre_error *error);
void shard_pattern_free(struct shard_pattern *pattern);

/* These replace `path`. The index of "train-%05d.tar" is "train.index.json". */
enum imgpre_status shard_path(const struct shard_pattern *pattern, size_t number,
                              struct buffer *path, struct imgpre_error *error);
enum imgpre_status shard_index_path(const struct shard_pattern *pattern, struct buffer *path,
                                    struct imgpre_error *error);

/*
 * Puts the numbers of this part's existing shards in `numbers`, as sorted size_t. Fails at a stale
 * one, which a glob would mix with them: it is numbered `count` or more, or split into other parts.
 */
enum imgpre_status shard_survey(const struct shard_pattern *pattern, size_t count,
                                struct buffer *numbers, struct imgpre_error *error);

#endif
