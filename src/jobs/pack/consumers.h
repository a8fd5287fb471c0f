/* Warnings of shards that are sound, but that other programs would misread. */
#ifndef JOBS_PACK_CONSUMERS_H
#define JOBS_PACK_CONSUMERS_H

#include "items/observer.h"
#include "jobs/pack/shard_pattern.h"

/* The first two extensions that the images were given. Zeroed, it has none. */
struct image_endings {
    char first[16], second[16];
};

void image_endings_note(struct image_endings *endings, const char *ending);

void warn_of_mixed_formats(const struct image_endings *endings, const struct observer *observer);

/* For a pattern that gave only one shard. */
void warn_of_lone_shard(const struct shard_pattern *pattern, const struct observer *observer);

#endif
