/*
 * An archive may hold both "a.png" and "a.png/b.png", and a folder cannot. The later one fails,
 * whichever thread would have come first.
 */
#ifndef JOBS_WRITE_OUTPUT_TREE_H
#define JOBS_WRITE_OUTPUT_TREE_H

#include "jobs/output/placement.h"

/* A zeroed tree is empty. */
struct output_tree {
    bool is_planned;
    /* The folders that the list may need. A file of any other name can be in nobody's way. */
    struct name_set planned;
    struct name_set folders, files; /* taken so far */
};

/* Optional, and saves remembering every file. */
enum imgpre_status output_tree_plan(struct output_tree *tree, const struct placement *placement,
                                    struct imgpre_error *error);

/* Fails with IMGPRE_ERR_DATA if an earlier output is in the way. */
enum imgpre_status output_tree_add(struct output_tree *tree, const char *path,
                                   struct imgpre_error *error);

void output_tree_free(struct output_tree *tree);

#endif
