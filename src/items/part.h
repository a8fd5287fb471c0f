/* --part: one share of a job that many processes do together. */
#ifndef ITEMS_PART_H
#define ITEMS_PART_H

#include "base/buffer.h"

enum { MAX_PARTS = 99999 };

struct part {
    int index, count; /* a count of 0 means the whole job */
};

/* Reads "K/N" or "auto". For auto, *launcher names where the numbers came from; else it is NULL. */
enum imgpre_status part_parse(const char *text, struct part *part, const char **launcher,
                              struct imgpre_error *error);

/* False in a process that no launcher has started, where "auto" would fail for that reason. */
bool part_has_launcher(void);

/* The first of `total` items that belongs to part `index`. */
size_t part_start(struct part part, int index, size_t total);

/* Adds `path` with ".part-0000K-of-0000N" before its extension; for the whole job, just `path`. */
void part_path(struct buffer *out, const char *path, struct part part);

#endif
