#include "items/annotations/files.h"

#include <string.h>

#include "base/path.h"
#include "io/text/text_file.h"
#include "items/archives/list.h"

bool is_archived(const char *path)
{
    return archive_path_length(path) || archive_kind_at(path) != KIND_OTHER;
}

/* Damage fails the whole, since to YOLO a file that is missing means no objects. */
static enum imgpre_status name_members(struct item_list *files, const char *folder,
                                       struct buffer *path, struct imgpre_error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        struct item *file = item_list_at(files, i);

        if (file->member->is_damage)
            return fail(error, IMGPRE_ERR_DATA, "%.400s: %s", folder, file->member->problem);
        buffer_clear(path);
        buffer_printf(path, "%s%s%s", folder, path_ends_with(folder, "/") ? "" : "/", file->name);
        TRY(buffer_status(path, error));
        file->path = arena_text(&files->text, path->data, path->size);
        if (!file->path)
            return fail_memory(error);
    }
    return IMGPRE_OK;
}

enum imgpre_status annotation_files_list(struct partners *partners, const char *folder,
                                         bool (*takes)(const char *file_name),
                                         const struct observer *observer,
                                         struct imgpre_error *error)
{
    if (!is_archived(folder))
        return partners_open(partners, folder, takes, observer, error);
    TRY(partners_open_archive(partners, folder, takes, observer, error));

    struct buffer path = { 0 };
    enum imgpre_status status = name_members(&partners->files, folder, &path, error);

    buffer_free(&path);
    return status;
}

static enum imgpre_status read_member(const struct member *member, size_t limit,
                                      struct source *source, struct buffer *bytes,
                                      struct imgpre_error *error)
{
    if (member->size > limit)
        return fail_too_long(error, limit);
    TRY(member_open(member, source, error));

    void *room = buffer_extend(bytes, (size_t)source->size);

    return room ? source_read(source, 0, room, bytes->size, error) : fail_memory(error);
}

enum imgpre_status annotation_file_read(const struct item *file, size_t limit, bool is_text,
                                        struct buffer *bytes, struct imgpre_error *error)
{
    if (!file->member)
        return (is_text ? text_file_read : text_file_read_raw)(file->path, limit, bytes, error);

    struct source source = { 0 };
    enum imgpre_status status = read_member(file->member, limit, &source, bytes, error);

    source_free(&source);
    if (status == IMGPRE_OK && is_text)
        status = text_from_bytes(bytes, error);
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", file->path);
    return status;
}

static bool is_text_name(const char *name)
{
    return path_ends_with(name, ".json") || path_ends_with(name, ".txt");
}

enum imgpre_status archived_text_read(const char *path, size_t limit, struct buffer *text,
                                      bool *is_found, const struct observer *observer,
                                      struct imgpre_error *error)
{
    const char *name = path_base(path);
    struct partners siblings = { 0 };
    struct buffer folder = { 0 };

    buffer_add(&folder, path, (size_t)(name - path));

    enum imgpre_status status = buffer_status(&folder, error);

    *is_found = false;
    if (status == IMGPRE_OK)
        status = annotation_files_list(&siblings, folder.data, is_text_name, observer, error);
    for (size_t i = 0; i < siblings.files.count && status == IMGPRE_OK && !*is_found; i++) {
        const struct item *file = item_list_at(&siblings.files, i);

        *is_found = strcmp(file->name, name) == 0;
        if (*is_found)
            status = annotation_file_read(file, limit, true, text, error);
    }
    partners_free(&siblings);
    buffer_free(&folder);
    return status;
}
