/*
 * The JSON that says how outputs were made: NAME.json beside a tensor, and .imgpre.json in a
 * folder. Every later release must read what this one writes, so keys are only ever added.
 */
#ifndef JOBS_OUTPUT_SIDECAR_H
#define JOBS_OUTPUT_SIDECAR_H

#include "chain/chain.h"
#include "io/text/json_writer.h"
#include "items/labels/labels.h"
#include "items/part.h"
#include "tensor/files/tensor_file.h"

enum { SIDECAR_VERSION = 1 };

#define FOLDER_SIDECAR ".imgpre.json"

#define UNRECORDED_WARNING                                                                      \
    "it has no record of its inputs' sizes and times, as from version 1.0, so an edited input " \
    "is not noticed; drop --resume to make it again"

struct sidecar {
    const char *recipe;
    uint64_t fingerprint; /* of the files that the recipe names */
    /* The outputs tell the stamps of their inputs. Those of version 1.0 do not. */
    bool has_record;
    /* In a folder of those: files older than this sidecar are from another recipe. */
    bool replaces_other;

    /* For tensors. */
    bool has_tensor;
    struct tensor_shape shape; /* in a folder, of rank 0 */
    enum tensor_form form;
    enum layout layout;
    enum channel_order order;
    int channels;
    struct scaling scaling; /* a mask's is 1, 0, 1 */
    struct quantising quantising;
    int groups; /* of the group norm that followed, or 0 */
    bool is_mask;

    bool has_labels;
    enum label_type label_type;
    const char *const *classes;
    size_t class_count;

    /* For one tensor of many items. */
    struct array_set arrays; /* the first is `shape` */
    int64_t results;
    size_t items, failed;
    uint64_t inputs; /* batch_inputs_hash */
    uint64_t stamp;  /* of all the inputs, as --resume compares them */
    struct part part;
    uint64_t contents; /* in a part: stamps_hash_contents */
};

/* The recipe and the tensor's description, from a settled chain. The rest is left zero. */
struct sidecar sidecar_of_chain(const struct imgpre_chain *chain);

/* Describes `labels`, which may be NULL. The list of classes is kept in `storage`. */
enum imgpre_status sidecar_take_labels(struct sidecar *sidecar, const struct labels *labels,
                                       struct buffer *storage, struct imgpre_error *error);

/* An object of the arrays from `first` on, with their shapes and dtypes. */
void sidecar_add_arrays(struct json_writer *json, const struct array_set *arrays, int first);

/* Of the recipe, the files that it reads, and the classes. Never 0. */
uint64_t sidecar_hash_recipe(const struct sidecar *sidecar);

void sidecar_format(struct buffer *out, const struct sidecar *sidecar);

/* The texts live in `arena`. If there is no such file, sidecar->recipe is NULL. */
enum imgpre_status sidecar_read(struct sidecar *sidecar, const char *path, struct arena *arena,
                                struct imgpre_error *error);

/* Fails, showing both, unless `old` (read from `path`) has the recipe of `wanted`. */
enum imgpre_status sidecar_check_recipe(const struct sidecar *old, const struct sidecar *wanted,
                                        const char *path, struct imgpre_error *error);

/* True if `old`, which was read from a file, has the classes of `wanted`, in their order. */
bool sidecars_share_classes(const struct sidecar *old, const struct sidecar *wanted);

#endif
