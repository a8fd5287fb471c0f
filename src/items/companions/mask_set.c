#include "items/companions/mask_set.h"

#include "base/hash.h"
#include "base/path.h"
#include "io/file_id.h"

static enum imgpre_status list_files(struct partners *partners, const char *path,
                                     const struct observer *observer, struct imgpre_error *error)
{
    TRY(is_folder(path) ? partners_open(partners, path, is_image_or_npy, observer, error)
                        : partners_open_archive(partners, path, NULL, observer, error));
    if (partners->files.count == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s holds no images", path);
    return IMGPRE_OK;
}

static bool has_packed_mask(const struct member *member)
{
    for (const struct companion *at = member ? member->companions : NULL; at; at = at->next) {
        if (strcasecmp(at->ending, MASK_ENDING) == 0)
            return true;
    }
    return false;
}

/* Of a stream only the first sample is known. */
static bool has_packed_masks(const struct item_list *list)
{
    for (size_t i = 0; i < list->count && list->archives.size; i++) {
        if (has_packed_mask(item_list_at(list, i)->member))
            return true;
    }
    return has_packed_mask(&list->piped.member);
}

enum imgpre_status mask_set_open(struct mask_set *masks, const struct companion_options *options,
                                 const struct item_list *list, const struct observer *observer,
                                 struct imgpre_error *error)
{
    if (options->mask_use < MASKS_OPENED)
        return IMGPRE_OK;
    masks->has_any = options->masks || has_packed_masks(list);
    masks->has_map = options->mask_map != NULL;
    if (!masks->has_any && options->mask_option)
        return fail(
            error, IMGPRE_ERR_ARGUMENT,
            "--%s needs --masks DIR, or shards that hold KEY.mask.png%s", options->mask_option,
            strcmp(options->mask_option, "mask-fill") == 0 ? ", or --mask; images take --fill"
                                                           : "");
    if (masks->has_map)
        TRY(mask_map_read(&masks->map, options->mask_map, error));
    masks->hash = hash_text(mask_map_hash(&masks->map) + options->mask_dtype,
                            options->masks_out ? options->masks_out : "");
    if (!options->masks)
        return IMGPRE_OK;

    /* The pages of a stack of masks then have the names of the images' pages. */
    masks->partners.files.range = list->range;

    enum imgpre_status status = list_files(&masks->partners, options->masks, observer, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "--masks");
    return status;
}

void mask_set_free(struct mask_set *masks)
{
    partners_free(&masks->partners);
    mask_map_free(&masks->map);
}

/* STEM.mask.png is how masks are written beside their images. */
static enum imgpre_status find_either(const struct partners *partners, const char *name,
                                      const struct item **file, struct imgpre_error *error)
{
    struct buffer beside = { 0 };

    buffer_add_text(&beside, name);
    replace_extension(&beside, MASK_ENDING);

    enum imgpre_status status = buffer_status(&beside, error);

    if (status == IMGPRE_OK)
        status = partners_find(partners, buffer_text(&beside), file, error);
    buffer_free(&beside);
    TRY(status);
    return *file ? IMGPRE_OK : partners_find(partners, name, file, error);
}

static bool is_same_item(const struct item *a, const struct item *b)
{
    if (a->member && b->member)
        return a->member->archive_stamp == b->member->archive_stamp &&
               a->member->offset == b->member->offset;
    return strcmp(path_base(a->name), path_base(b->name)) == 0 &&
           same_file(file_id_at(a->path), file_id_at(b->path));
}

enum imgpre_status mask_set_find(const struct mask_set *masks, const struct item *item,
                                 const struct item **file, struct imgpre_error *error)
{
    const char *folder = masks->partners.folder;

    TRY(find_either(&masks->partners, item->name, file, error));
    if (!*file)
        return fail(error, IMGPRE_ERR_DATA, "it has no mask, such as %.300s%s%.*s.png", folder,
                    path_ends_with(folder, "/") ? "" : "/", (int)stem_length(item->name),
                    item->name);
    if (is_same_item(item, *file))
        return fail(error, IMGPRE_ERR_DATA, "it has no mask in %.300s but itself", folder);
    return IMGPRE_OK;
}
