#include "items/names.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "codecs/open.h"
#include "io/file_id.h"
#include "tensor/files/tensor_file.h"

bool has_image_extension(const char *name)
{
    const char *extension = path_extension(name);

    if (*extension++ == '\0' || strcasecmp(extension, "npy") == 0)
        return false;
    /* JPEG 2000 is taken too: refused by name, it is not lost unseen. */
    return image_format_by_extension(extension, NULL) || strcasecmp(extension, "jp2") == 0;
}

bool is_image_or_npy(const char *name)
{
    return has_image_extension(name) || path_ends_with(name, ".npy");
}

/* A FIFO can be read only once, so it is taken at its name. */
static bool holds_written_format(const char *path)
{
    struct source source = { 0 };
    struct span head;
    const struct image_format *format = NULL;

    if (is_regular_file(path) && source_open_path(&source, path, NULL) == IMGPRE_OK &&
        source_peek(&source, 0, FORMAT_HEAD_SIZE, &head, NULL) == IMGPRE_OK)
        format = image_format_of(head);
    source_free(&source);
    return format && !format->is_read_only;
}

bool needs_stand_in(const char *name, const char *path)
{
    const char *extension = path_extension(name);
    const struct image_format *format =
        *extension ? image_format_by_extension(extension + 1, NULL) : NULL;

    return format && format->is_read_only && !(path && holds_written_format(path));
}

static bool is_hidden_part(const char *part, size_t length)
{
    /* Thumbnails, copies and deleted files, as macOS, Windows, Synology and QNAP keep them. */
    static const char *const system_folders[] = {
        "__MACOSX", "$RECYCLE.BIN", "@eaDir", "#recycle", "#snapshot", "@Recycle",
    };

    for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
        if (strncmp(part, system_folders[i], length) == 0 && system_folders[i][length] == '\0')
            return true;
    }
    return part[0] == '.';
}

bool is_hidden_name(const char *name)
{
    return is_hidden_part(name, strlen(name));
}

bool has_hidden_part(const char *path)
{
    for (; *path; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");
        bool is_step = length <= 2 && strspn(path, ".") == length;

        if (!is_step && is_hidden_part(path, length))
            return true;
        path += length;
    }
    return false;
}

size_t stem_length(const char *name)
{
    return is_image_or_npy(name) ? (size_t)(path_extension(name) - name) : strlen(name);
}

void replace_extension(struct buffer *name, const char *extension)
{
    buffer_truncate(name, stem_length(buffer_text(name)));
    buffer_printf(name, ".%s", extension);
}

void rename_stem(struct buffer *name, const char *suffix, const char *ending)
{
    const char *own = path_extension(buffer_text(name));
    char extension[NAME_MAX + 1] = "";
    enum tensor_format format;

    if (has_image_extension(buffer_text(name)) ||
        (*own && tensor_format_by_extension(own + 1, &format)))
        snprintf(extension, sizeof extension, "%s", own);
    buffer_truncate(name, name->size - strlen(extension));
    buffer_printf(name, "%s%s%s", suffix, ending ? "." : extension, ending ? ending : "");
}

const char *name_of_listed_path(const char *path)
{
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

/* Adds each part of `path`, and a slash after it. False if ".." climbs above `floor` bytes. */
static bool add_parts(struct buffer *out, const char *path, size_t floor)
{
    bool stays_inside = true;

    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");

        if (length == 2 && strncmp(path, "..", 2) == 0) {
            size_t end = out->size > floor ? out->size - 1 : floor;

            stays_inside &= out->size > floor;
            while (end > floor && buffer_text(out)[end - 1] != '/')
                end--;
            buffer_truncate(out, end);
        } else if (length != 1 || path[0] != '.') {
            buffer_add(out, path, length);
            buffer_add_char(out, '/');
        }
        path += length;
    }
    return stays_inside;
}

bool name_inside_folder(struct buffer *out, const char *name)
{
    size_t start = out->size;

    if (!add_parts(out, name, start) || out->size == start)
        return false;
    buffer_truncate(out, out->size - 1);
    return true;
}

/* The parts of the absolute path. With `resolve`, links are followed, but never a file's own. */
static enum imgpre_status spell_absolute(struct buffer *out, const char *path, bool resolve,
                                         struct imgpre_error *error)
{
    char real[PATH_MAX];

    buffer_clear(out);
    if (resolve) {
        const char *base = path_base(path);

        buffer_add(out, path, (size_t)(base - path));
        if (realpath(out->size ? buffer_text(out) : ".", real)) {
            buffer_clear(out);
            add_parts(out, real, 0);
            add_parts(out, base, 0);
            return buffer_status(out, error);
        }
        buffer_clear(out);
    }
    if (path[0] != '/') {
        if (!getcwd(real, sizeof real))
            return fail_errno(error, errno, "the current folder");
        add_parts(out, real, 0);
    }
    add_parts(out, path, 0);
    return buffer_status(out, error);
}

static void add_relative(struct buffer *out, const char *path, const char *root)
{
    size_t shared = 0;

    for (size_t i = 0; root[i] && root[i] == path[i]; i++) {
        if (root[i] == '/')
            shared = i + 1;
    }
    for (const char *slash = strchr(root + shared, '/'); slash; slash = strchr(slash + 1, '/'))
        buffer_add_text(out, "../");
    buffer_add_text(out, path + shared);
}

static enum imgpre_status spell_both(struct buffer *full_path, struct buffer *full_root,
                                     const char *path, const char *root, struct imgpre_error *error)
{
    char real[PATH_MAX];

    TRY(spell_absolute(full_path, path, false, error));
    TRY(spell_absolute(full_root, root, false, error));
    if (strncmp(buffer_text(full_path), buffer_text(full_root), full_root->size) == 0 ||
        !realpath(root, real))
        return IMGPRE_OK;

    /* One of the two may have been typed through a link. */
    TRY(spell_absolute(full_root, real, false, error));
    return spell_absolute(full_path, path, true, error);
}

enum imgpre_status name_below_root(struct buffer *out, const char *path, const char *root,
                                   struct imgpre_error *error)
{
    struct buffer full_path = { 0 };
    struct buffer full_root = { 0 };
    size_t start = out->size;
    enum imgpre_status status = spell_both(&full_path, &full_root, path, root, error);

    if (status == IMGPRE_OK) {
        add_relative(out, buffer_text(&full_path), buffer_text(&full_root));
        if (out->size > start)
            buffer_truncate(out, out->size - 1);
        status = buffer_status(out, error);
    }
    buffer_free(&full_path);
    buffer_free(&full_root);
    return status;
}
