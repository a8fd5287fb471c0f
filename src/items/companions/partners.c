#include "items/companions/partners.h"

#include "base/path.h"
#include "items/names.h"
#include "items/walk.h"

struct match {
    const struct item *file;
    const struct item *rival; /* NULL unless another file has the same stem */
};

size_t stem_length(const char *item_name)
{
    if (has_image_extension(item_name) || path_ends_with(item_name, ".npy"))
        return (size_t)(path_extension(item_name) - item_name);
    return strlen(item_name);
}

static enum imgpre_status index_file(struct partners *partners, const struct item *file,
                                     struct imgpre_error *error)
{
    size_t length = (size_t)(path_extension(file->name) - file->name);
    size_t known = partners->stems.count;
    size_t number;

    TRY(name_set_add(&partners->stems, file->name, length, &number, error));
    if (number < known)
        ((struct match *)partners->matches.data)[number].rival = file;
    else
        buffer_add(&partners->matches, &(struct match){ file }, sizeof(struct match));
    return buffer_status(&partners->matches, error);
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
    for (size_t i = 0; i < partners->files.count; i++)
        TRY(index_file(partners, item_list_at(&partners->files, i), error));
    return IMGPRE_OK;
}

enum imgpre_status partners_find(const struct partners *partners, const char *item_name,
                                 const struct item **file, struct imgpre_error *error)
{
    size_t number;

    *file = NULL;
    if (!name_set_find(&partners->stems, item_name, stem_length(item_name), &number))
        return IMGPRE_OK;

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
