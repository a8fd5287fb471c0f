#include "items/companions/partners.h"

#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "io/text/unicode.h"
#include "items/archives/list.h"
#include "items/frames.h"
#include "items/items.h"
#include "items/walk.h"

struct match {
    const struct item *file;
    const struct item *rival; /* NULL unless another file has the same stem */
};

/* Beside a.png, a.jpg is the picture, and not its mask. */
static bool is_jpeg_name(const char *name)
{
    return path_ends_with(name, ".jpg") || path_ends_with(name, ".jpeg");
}

static void add_rival(struct match *match, const struct item *file)
{
    if (is_jpeg_name(match->file->name) == is_jpeg_name(file->name))
        match->rival = file;
    else if (is_jpeg_name(match->file->name))
        *match = (struct match){ file };
}

static enum imgpre_status index_file(struct partners *partners, const struct item *file,
                                     struct buffer *spare, struct imgpre_error *error)
{
    const char *name = unicode_spell(file->name, UNICODE_COMPOSED, spare);
    size_t known = partners->stems.count;
    size_t number;

    TRY(buffer_status(spare, error));
    TRY(name_set_add(&partners->stems, name, (size_t)(path_extension(name) - name), &number,
                     error));
    if (number < known)
        add_rival((struct match *)partners->matches.data + number, file);
    else
        buffer_add(&partners->matches, &(struct match){ file }, sizeof(struct match));
    return buffer_status(&partners->matches, error);
}

enum imgpre_status partners_index(struct partners *partners, struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;
    struct buffer spare = { 0 };

    for (size_t i = 0; i < partners->files.count && status == IMGPRE_OK; i++)
        status = index_file(partners, item_list_at(&partners->files, i), &spare, error);
    buffer_free(&spare);
    return status;
}

enum imgpre_status partners_open(struct partners *partners, const char *folder,
                                 bool (*takes)(const char *file_name),
                                 const struct observer *observer, struct imgpre_error *error)
{
    const struct walk walk = { .list = &partners->files,
                               .takes = takes,
                               .name_prefix = "",
                               .observer = observer,
                               .error = error };

    partners->folder = folder;
    TRY(walk_folder(&walk, folder));
    TRY(item_list_add_frames(&partners->files, 1, error));
    return partners_index(partners, error);
}

enum imgpre_status partners_open_archive(struct partners *partners, const char *path,
                                         bool (*takes)(const char *file_name),
                                         const struct observer *observer,
                                         struct imgpre_error *error)
{
    const struct batch_options options = { .inputs = &path,
                                           .input_count = 1,
                                           .companions.takes_item = takes };

    if (!archive_path_length(path) && access(path, R_OK) != 0)
        return fail_errno(error, errno, path);
    if (!archive_path_length(path) && archive_kind_at(path) == KIND_OTHER)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s is no folder, and no zip or tar", path);
    partners->folder = path;
    TRY(item_list_find(&partners->files, &options, observer, error));
    if (partners->files.compressed)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s can be read only in order; decompress it to a plain .tar", path);
    TRY(item_list_add_frames(&partners->files, 1, error));
    return partners_index(partners, error);
}

enum imgpre_status partners_find(const struct partners *partners, const char *item_name,
                                 const struct item **file, struct imgpre_error *error)
{
    struct buffer spare = { 0 };
    const char *name = unicode_spell(item_name, UNICODE_COMPOSED, &spare);
    enum imgpre_status status = buffer_status(&spare, error);
    size_t number;
    bool is_found = name_set_find(&partners->stems, name, stem_length(name), &number);

    buffer_free(&spare);
    *file = NULL;
    if (status != IMGPRE_OK || !is_found)
        return status;

    const struct match *match = (const struct match *)partners->matches.data + number;

    if (match->rival)
        return fail(error, IMGPRE_ERR_DATA, "%.150s has both %.150s and %.150s for it; keep one",
                    partners->folder, match->file->name, match->rival->name);
    *file = match->file;
    return IMGPRE_OK;
}

void partners_free(struct partners *partners)
{
    item_list_free(&partners->files);
    name_set_free(&partners->stems);
    buffer_free(&partners->matches);
}
