/* untensorize: each sample of some tensors is an item of a batch, and becomes an image. */
#ifndef JOBS_UNTENSORIZE_UNTENSORIZE_H
#define JOBS_UNTENSORIZE_UNTENSORIZE_H

#include "base/name_set.h"
#include "chain/encode.h"
#include "jobs/output/runner.h"
#include "jobs/untensorize/restore.h"

/* What was typed, which wins over what a sidecar records. Zero means nothing. */
struct untensorize_options {
    const char *key;
    const struct scaling *preset; /* for red, green and blue */
    double divide;
    struct numbers mean, std;
    bool has_order, has_layout, has_depth;
    enum channel_order order;
    enum layout layout;
    enum sample_type depth;
    bool stretch, numbered;
    bool takes_bands; /* the output's format does */
};

struct listed_tensor {
    const char *path;    /* "-" for standard input */
    const char *problem; /* why it cannot be read, or NULL */
    struct span piped;   /* its bytes, if they cannot be read twice */
    struct tensor_file file;
    struct restoring how;
    bool is_mask;
    size_t first_item;
};

/* Set the first two, zero the rest, and call tensor_list_fill. */
struct tensor_list {
    struct runner *runner;
    const struct untensorize_options *options;

    struct buffer tensors; /* of struct listed_tensor */
    struct buffer pipes;   /* of struct buffer */
    struct name_set stems; /* the manifests' names, less their extensions */
    struct buffer name;
    struct arena arena;
    const struct scaling *last_scaling;
    /* For --resume: how the tensors were made and are undone; and the same of the last alone. */
    uint64_t fingerprint, last_fingerprint;
};

/* Stands for batch_open: lists and selects the samples. Free the list whatever the result. */
enum imgpre_status tensor_list_fill(struct tensor_list *list, struct imgpre_error *error);
void tensor_list_free(struct tensor_list *list);

/* The tensor that holds an item of the batch's list. */
const struct listed_tensor *tensor_list_find(const struct tensor_list *list, size_t item);

/* Writes the selected samples into the output: a folder, or else the file of the only one. */
enum imgpre_status untensorize(const struct tensor_list *list, const struct encoding *encoding,
                               bool into_folder, struct imgpre_error *error);

#endif
