#include "jobs/write/output_tree.h"

#include <string.h>

static enum imgpre_status add_folders(struct name_set *set, const char *path,
                                      struct imgpre_error *error)
{
    size_t number;

    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        TRY(name_set_add(set, path, (size_t)(slash - path), &number, error));
    return IMGPRE_OK;
}

enum imgpre_status output_tree_plan(struct output_tree *tree, const struct placement *placement,
                                    struct imgpre_error *error)
{
    const struct item_list *list = &placement->batch->list;
    struct buffer path = { 0 };
    enum imgpre_status status = IMGPRE_OK;

    tree->is_planned = true;
    for (size_t i = 0; i < list->count && status == IMGPRE_OK; i++) {
        /* An item with no place fails later, in its turn. */
        if (placement_path(placement, item_list_at(list, i), &path, error) == IMGPRE_OK)
            status = add_folders(&tree->planned, buffer_text(&path), error);
        else
            status = buffer_status(&path, error);
    }
    buffer_free(&path);
    return status;
}

enum imgpre_status output_tree_add(struct output_tree *tree, const char *path,
                                   struct imgpre_error *error)
{
    size_t length = strlen(path);
    size_t number;

    if (name_set_find(&tree->folders, path, length, &number))
        return fail(error, IMGPRE_ERR_DATA, "%.400s is the folder of an earlier item; rename one",
                    path);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (name_set_find(&tree->files, path, (size_t)(slash - path), &number))
            return fail(error, IMGPRE_ERR_DATA,
                        "its folder %.400s is the file of an earlier item; rename one",
                        name_set_at(&tree->files, number));
    }
    if (!tree->is_planned || name_set_find(&tree->planned, path, length, &number))
        TRY(name_set_add(&tree->files, path, length, &number, error));
    return add_folders(&tree->folders, path, error);
}

void output_tree_free(struct output_tree *tree)
{
    name_set_free(&tree->planned);
    name_set_free(&tree->folders);
    name_set_free(&tree->files);
}
