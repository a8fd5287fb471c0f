/* Labels that would quietly become the wrong classes: fractions, stray words, other spellings. */
#ifndef ITEMS_LABELS_CLASS_SLIPS_H
#define ITEMS_LABELS_CLASS_SLIPS_H

#include "items/labels/class_list.h"

/* The classes that a table holds. Set the path, and zero the rest. */
struct used_classes {
    const char *path;
    struct name_set names;
    struct buffer lines; /* where each first stands, as size_t */
};

enum imgpre_status used_classes_add(struct used_classes *used, const char *name, size_t line,
                                    struct imgpre_error *error);
void used_classes_free(struct used_classes *used);

static inline size_t used_classes_line(const struct used_classes *used, size_t number)
{
    return ((const size_t *)used->lines.data)[number];
}

/* Tells whether all are numbers, gaps aside, and whether those are ids or names in `classes`. */
enum imgpre_status judge_numbers(const struct used_classes *used, const struct class_list *classes,
                                 bool *are_numbers, bool *are_ids, struct imgpre_error *error);

/* For names that no list vouches for: refuses two spellings of one, and warns of odd ones. */
enum imgpre_status check_class_names(const struct used_classes *used,
                                     const struct observer *observer, struct imgpre_error *error);

#endif
