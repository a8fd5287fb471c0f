/* What an item is labelled with, and the forms in which that is stored. */
#ifndef ITEMS_LABELS_LABEL_H
#define ITEMS_LABELS_LABEL_H

#include "base/arena.h"
#include "io/text/json_writer.h"
#include "tensor/files/arrays.h"

/* Not -1, which data sets use for "ignore" and for the negative class. */
#define NO_LABEL INT64_MIN

enum { LABEL_WIDTH_LIMIT = 1 << 16 };

enum label_type { LABEL_CLASS, LABEL_FLOAT, LABEL_MULTI };

/* By type, and then NULL. */
extern const char *const label_type_names[];

/* An item's floats, or its classes if it may have several. */
struct label_vector {
    enum label_type type;
    size_t width; /* of its row in a tensor: the count of floats, or of all classes */
    size_t count;
    double *values;     /* the floats, or the classes' ids, rising */
    const char **names; /* of those classes; NULL if they have none */
};

/* One class, a vector, or neither. */
struct label {
    int64_t id;             /* NO_LABEL unless it is one class */
    const char *class_name; /* may be NULL */
    const struct label_vector *vector;
};

#define UNLABELLED ((struct label){ .id = NO_LABEL })

static inline bool label_exists(const struct label *label)
{
    return label->id != NO_LABEL || label->vector;
}

static inline enum label_type label_type_of(const struct label *label)
{
    return label->vector ? label->vector->type : LABEL_CLASS;
}

/* With room for `count` values, and names if it `is_named`. NULL when memory runs out. */
struct label_vector *label_vector_new(struct arena *arena, enum label_type type, size_t count,
                                      bool is_named);

/* Moves what the label points to into `arena`. */
enum imgpre_status label_keep(struct label *label, struct arena *arena, struct imgpre_error *error);

/* Of its id or its values. For a class, it is the id itself. */
uint64_t label_hash(const struct label *label);

/* Adds the member "label", if there is one: a number, or an array of numbers. */
void label_add_json(struct json_writer *json, const struct label *label);

/* An i64 id, f32 values, or a u8 of 0 or 1 for each class. A lone float has no axis of its own. */
struct named_array labels_array(enum label_type type, size_t width, int64_t rows);

static inline struct named_array label_array(const struct label *label)
{
    return labels_array(label_type_of(label), label->vector ? label->vector->width : 1, 1);
}

/* Writes the data of label_array. `row` need not be aligned. */
void label_fill_row(const struct label *label, void *row);

#endif
