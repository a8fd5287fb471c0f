#include "io/file_id.h"

#include <limits.h>
#include <stdio.h>

#include "base/path.h"

static void go_to_parent(char path[PATH_MAX])
{
    size_t length = (size_t)(path_base(path) - path);

    while (length > 1 && path[length - 1] == '/')
        length--;
    if (length == 0)
        path[length++] = '.';
    path[length] = '\0';
}

bool is_same_place(const char *a, const char *b)
{
    char left[PATH_MAX], right[PATH_MAX];

    snprintf(left, sizeof left, "%s", a);
    snprintf(right, sizeof right, "%s", b);
    while (strcmp(left, right) != 0) {
        struct file_id left_id = file_id_at(left);
        struct file_id right_id = file_id_at(right);

        if (left_id.inode != 0 || right_id.inode != 0)
            return same_file(left_id, right_id);
        if (strcmp(path_base(left), path_base(right)) != 0)
            return false;
        go_to_parent(left);
        go_to_parent(right);
    }
    return true;
}
