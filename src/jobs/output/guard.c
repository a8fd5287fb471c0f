#include "jobs/output/guard.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_ids(const void *a, const void *b)
{
    const struct file_id *left = a;
    const struct file_id *right = b;

    if (left->device != right->device)
        return left->device < right->device ? -1 : 1;
    return (left->inode > right->inode) - (left->inode < right->inode);
}

void guard_add(struct guard *guard, const char *path)
{
    struct stat file;

    if (!path || (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0 ||
        !S_ISREG(file.st_mode))
        return;

    struct file_id id = file_id_of(&file);

    buffer_add(&guard->ids, &id, sizeof id);
    guard->is_sorted = false;
}

bool guard_has(struct guard *guard, struct file_id id)
{
    size_t count = guard->ids.size / sizeof id;

    if (count == 0)
        return false;
    if (!guard->is_sorted) {
        qsort(guard->ids.data, count, sizeof id, compare_ids);
        guard->is_sorted = true;
    }
    return bsearch(&id, guard->ids.data, count, sizeof id, compare_ids) != NULL;
}

enum imgpre_status guard_check(struct guard *guard, const char *output, struct imgpre_error *error)
{
    TRY(buffer_status(&guard->ids, error));
    if (!guard_has(guard, file_id_at(output)))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "%s: this output would replace an input; name another, or, to change images "
                "where they are, take --in-place",
                output);
}

void guard_free(struct guard *guard)
{
    buffer_free(&guard->ids);
    guard->is_sorted = false;
}
