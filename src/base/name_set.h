/* Distinct names, numbered in the order that they came. A zeroed set is empty and ready. */
#ifndef BASE_NAME_SET_H
#define BASE_NAME_SET_H

#include "base/arena.h"
#include "base/buffer.h"

struct name_set {
    size_t count;

    struct arena text;
    struct buffer names;
    size_t *slots; /* a name's number plus one, or 0 */
    size_t slot_count;
};

/* Copies the name if it is new. */
enum imgpre_status name_set_add(struct name_set *set, const char *name, size_t length,
                                size_t *number, struct imgpre_error *error);
bool name_set_find(const struct name_set *set, const char *name, size_t length, size_t *number);
const char *name_set_at(const struct name_set *set, size_t number);
void name_set_free(struct name_set *set);

#endif
