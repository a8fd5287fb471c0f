/* Shapes, and the sets of named arrays that results and tensor files consist of. */
#ifndef TENSOR_FILES_ARRAYS_H
#define TENSOR_FILES_ARRAYS_H

#include "base/arena.h"
#include "base/buffer.h"

enum { MAX_RANK = 8, MAX_ARRAYS = 12 };

/* A name becomes part of a file's. */
#define ARRAY_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

#define IMAGES_ARRAY "images"
#define LABELS_ARRAY "labels"

struct tensor_shape {
    enum imgpre_dtype dtype;
    int rank;
    int64_t sizes[MAX_RANK];
};

/* The elements in the axes from `first_axis` on, and their bytes. Both saturate at SIZE_MAX. */
size_t tensor_shape_count(const struct tensor_shape *shape, int first_axis);
size_t tensor_shape_bytes(const struct tensor_shape *shape, int first_axis);

/* In dtype too. */
bool tensor_shapes_equal(const struct tensor_shape *a, const struct tensor_shape *b);

/* Adds "2x3x224x224". */
void tensor_shape_format(struct buffer *out, const struct tensor_shape *shape);

/* Arrays of one name are joined along their first axis, whose indices are called rows. */
struct named_array {
    const char *name; /* borrowed */
    struct tensor_shape shape;
    /*
     * If set, this array is of i64 and one longer than there are results: result r has the rows of
     * the array so named from element r up to element r + 1. A single result's is { 0, rows }.
     */
    const char *offsets_of;
    /* Results may differ in the second axis, which a join pads with zeros to the longest. */
    bool is_ragged;
};

/* The first array holds the pixels. */
struct array_set {
    int count;
    struct named_array at[MAX_ARRAYS];
};

/* -1 if there is none. */
int array_set_find(const struct array_set *set, const char *name);

enum imgpre_status array_set_add(struct array_set *set, const struct named_array *array,
                                 struct imgpre_error *error);

/* With names that live in `arena`. */
enum imgpre_status array_set_copy(struct array_set *copy, const struct array_set *set,
                                  struct arena *arena, struct imgpre_error *error);

/* The arrays of no result at all: without rows, but for the 0 that starts any offsets. */
void array_set_empty(struct array_set *set);

bool array_sets_equal(const struct array_set *a, const struct array_set *b);

/*
 * Counts the rows of `more` into `set`. Fails, and changes nothing, unless both have the same
 * arrays, in any order, with rows of one shape and dtype. The message speaks of `more` as "it".
 */
enum imgpre_status array_set_join(struct array_set *set, const struct array_set *more,
                                  struct imgpre_error *error);

#endif
