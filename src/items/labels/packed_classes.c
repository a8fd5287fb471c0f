#include "items/labels/packed_classes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAMED_CLASSES = 1 << 24 };

enum imgpre_status packed_classes_note(struct packed_classes *classes, int64_t id, const char *name,
                                       struct imgpre_error *error)
{
    const char *const unknown = NULL;

    classes->has_any = true;
    if (!name || id >= MOST_NAMED_CLASSES)
        return IMGPRE_OK;
    while (classes->names.size / sizeof name <= (size_t)id) {
        buffer_add(&classes->names, &unknown, sizeof unknown);
        TRY(buffer_status(&classes->names, error));
    }

    const char **known = (const char **)classes->names.data + id;

    if (*known && strcmp(*known, name) != 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "label %" PRId64 " is '%.200s' in one shard and '%.200s' in another; give "
                    "--classes to number the classes anew",
                    id, *known, name);
    *known = name;
    return IMGPRE_OK;
}

enum imgpre_status packed_classes_list(const struct packed_classes *classes,
                                       struct class_list *list, struct imgpre_error *error)
{
    const char *const *names = classes->names.data;

    for (size_t id = 0; id < classes->names.size / sizeof *names; id++) {
        char number[24];

        snprintf(number, sizeof number, "%zu", id);
        TRY(class_list_add(list, names[id] ? names[id] : number, error));
    }
    return IMGPRE_OK;
}

void packed_classes_free(struct packed_classes *classes)
{
    buffer_free(&classes->names);
}
