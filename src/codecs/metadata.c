#include "codecs/metadata.h"

bool metadata_has_geometry(const struct metadata *metadata)
{
    for (const struct extra *extra = metadata->extras; extra; extra = extra->next) {
        if (extra->kind == EXTRA_GEOMETRY)
            return true;
    }
    return false;
}

enum imgpre_status extra_list_add(struct extra_list *list, struct extra extra)
{
    extra.next = NULL;
    *list->end = arena_copy(list->arena, &extra, sizeof extra);
    if (!*list->end)
        return fail_memory(list->error);
    list->end = &(*list->end)->next;
    return IMGPRE_OK;
}
