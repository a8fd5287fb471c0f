#include "items/list.h"

#include <string.h>

#include "codecs/frames.h"

enum imgpre_status item_list_add(struct item_list *list, const char *name, const char *path,
                                 struct imgpre_error *error)
{
    size_t name_length = strlen(name);
    size_t path_length = path ? strlen(path) : 0;
    struct item item = { .path = path ? arena_text(&list->text, path, path_length) : NULL };

    if (item.path && name_length <= path_length &&
        strcmp(path + path_length - name_length, name) == 0)
        item.name = item.path + path_length - name_length;
    else
        item.name = arena_text(&list->text, name, name_length);
    buffer_add(&list->items, &item, sizeof item);
    if (!item.name || (path && !item.path) || list->items.failed)
        return fail_memory(error);
    list->count++;
    return IMGPRE_OK;
}

enum imgpre_status item_list_note_folder(struct item_list *list, const char *name, const char *path,
                                         struct imgpre_error *error)
{
    size_t length = strcspn(name, "/");

    if (length == 0 || (name[length] && name[length + 1]))
        return IMGPRE_OK;

    const struct item folder = { .name = arena_text(&list->text, name, length),
                                 .path = arena_text(&list->text, path, strlen(path)) };

    if (!folder.name || !folder.path)
        return fail_memory(error);
    buffer_add(&list->top_folders, &folder, sizeof folder);
    return buffer_status(&list->top_folders, error);
}

enum imgpre_status item_open(const struct item_list *list, const struct item *item,
                             struct source *source, struct imgpre_error *error)
{
    if (item->member)
        return member_open(item->member, source, error);
    if (item->path)
        return source_open_path(source, item->path, error);
    source_open_memory(source, list->piped.bytes.data, list->piped.bytes.size);
    return IMGPRE_OK;
}

void item_list_free(struct item_list *list)
{
    for (size_t i = 0; list->range.is_shuffled && i < list->count; i++) {
        const struct item_frame *frame = item_list_at(list, i)->frame;

        if (frame && frame->is_first)
            frame_list_drop_stills(frame->list);
    }
    arena_free(&list->text);
    buffer_free(&list->items);
    buffer_free(&list->top_folders);
    piped_input_close(&list->piped);
    buffer_free(&list->archives);
    shelf_close(&list->shelf);
    arena_free(&list->members);
    name_set_free(&list->phrases);
}
