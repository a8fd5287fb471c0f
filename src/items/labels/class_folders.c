#include "items/labels/class_folders.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/size.h"
#include "io/file_id.h"
#include "io/text/csv.h"
#include "io/text/unicode.h"

enum { MOST_NAMED_FOLDERS = 10 };

/* 0 if the name has no folder. */
static size_t first_folder_length(const char *name)
{
    const char *slash = strchr(name, '/');

    return slash && strncmp(name, "../", 3) != 0 ? (size_t)(slash - name) : 0;
}

enum imgpre_status class_folders_note(struct name_set *used, const char *item_name,
                                      struct imgpre_error *error)
{
    size_t length = first_folder_length(item_name);
    size_t number;

    return length > 0 ? name_set_add(used, item_name, length, &number, error) : IMGPRE_OK;
}

static void warn_of_folder(const struct item *folder, const struct observer *observer)
{
    struct imgpre_error cause;

    /* The path of a folder in an archive is the archive's. */
    if (is_regular_file(folder->path) || access(folder->path, R_OK | X_OK) == 0)
        error_set(&cause, "the folder holds no images");
    else if (errno == ENOENT)
        error_set(&cause, "it is a link to nothing");
    else
        error_set_errno(&cause, errno, "it cannot be read");
    observer_warn(observer, folder->path,
                  "%.200s, so the class '%.200s' gets no id, and those after it move up; "
                  "--classes keeps ids in place",
                  cause.message, folder->name);
}

static void warn_of_absent_classes(const struct item_list *items, const struct class_list *classes,
                                   const struct observer *observer)
{
    const struct item *folders = items->top_folders.data;
    size_t absent = 0;

    for (size_t i = 0; i < items->top_folders.size / sizeof *folders; i++) {
        if (strcmp(folders[i].name, "..") != 0 && !class_list_has(classes, folders[i].name) &&
            absent++ < MOST_NAMED_FOLDERS)
            warn_of_folder(&folders[i], observer);
    }
    if (absent > MOST_NAMED_FOLDERS)
        observer_warn(observer, NULL, "%zu more class folders get no id",
                      absent - MOST_NAMED_FOLDERS);
}

/* The order stays that of the bytes, which is torchvision's. */
static void warn_of_decomposed_order(const struct class_list *classes,
                                     const struct observer *observer)
{
    struct buffer spares[2] = { 0 };

    for (size_t id = 1; id < class_list_count(classes); id++) {
        const char *name = class_list_name(classes, id - 1);

        if (strcmp(unicode_spell(name, UNICODE_COMPOSED, &spares[0]),
                   unicode_spell(class_list_name(classes, id), UNICODE_COMPOSED, &spares[1])) > 0) {
            observer_warn(observer, name,
                          "class folders are spelt decomposed (NFD), and a composed copy would "
                          "sort to other ids; --classes keeps ids in place");
            break;
        }
    }
    buffer_free(&spares[0]);
    buffer_free(&spares[1]);
}

static bool are_named_as_sets(const struct class_list *classes)
{
    for (size_t id = 0; id < class_list_count(classes); id++) {
        if (!csv_is_word(class_list_name(classes, id),
                         "train training val valid validation dev test testing"))
            return false;
    }
    return true;
}

enum imgpre_status class_folders_list(const struct name_set *used, const struct item_list *items,
                                      struct class_list *classes, const struct observer *observer,
                                      struct imgpre_error *error)
{
    TRY(class_list_sort(classes, used, error));
    warn_of_absent_classes(items, classes, observer);
    warn_of_decomposed_order(classes, observer);
    if (class_list_count(classes) == 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "--labels dirs found no class folders; give the folder that holds them, as "
                    "the input or as --root");
    if (class_list_count(classes) == 1)
        return fail(error, IMGPRE_ERR_DATA,
                    "--labels dirs found only the class '%.200s'; give the folder that holds the "
                    "class folders as --root (in an archive, as the input: data.zip/train), or "
                    "give --classes",
                    class_list_name(classes, 0));
    if (are_named_as_sets(classes))
        observer_warn(observer, NULL,
                      "--labels dirs takes '%s' and '%s' for classes; if the class folders lie in "
                      "them, give one of them as the input",
                      class_list_name(classes, 0), class_list_name(classes, 1));
    return IMGPRE_OK;
}

enum imgpre_status class_folders_find(const struct class_list *classes, const char *item_name,
                                      struct label *label, struct imgpre_error *error)
{
    size_t length = first_folder_length(item_name);
    char folder[PATH_MAX];
    int64_t id;

    if (length == 0)
        return fail(error, IMGPRE_ERR_DATA, "it has no label, as it is in no class folder");
    snprintf(folder, sizeof folder, "%.*s", (int)min_size(length, sizeof folder), item_name);
    TRY(class_list_find(classes, folder, &id, error));
    *label = class_list_label(classes, id);
    return IMGPRE_OK;
}
