#include "codecs/metadata_follow.h"

#include <string.h>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/tiff/tags.h"
#include "codecs/xmp.h"

/* Gives the new size. Resources are named by "8BIM" and a number, and padded to even lengths. */
static size_t remove_photoshop_thumbnails(uint8_t *data, size_t size)
{
    enum { ID = 4, NAME = 6, LENGTH_SIZE = 4, OLD_THUMBNAIL = 1033, THUMBNAIL = 1036 };
    static const char jpeg_prefix[] = "Photoshop 3.0";
    size_t at = 0;

    if (size >= sizeof jpeg_prefix && memcmp(data, jpeg_prefix, sizeof jpeg_prefix) == 0)
        at = sizeof jpeg_prefix;
    while (size - at > NAME && memcmp(data + at, "8BIM", ID) == 0) {
        unsigned id = load_be16(data + at + ID);
        size_t start = at + NAME + size_round_up(1 + (size_t)data[at + NAME], 2) + LENGTH_SIZE;

        if (start > size || load_be32(data + start - LENGTH_SIZE) > size - start)
            break;

        size_t end =
            min_size(start + size_round_up(load_be32(data + start - LENGTH_SIZE), 2), size);

        if (id == OLD_THUMBNAIL || id == THUMBNAIL) {
            memmove(data + at, data + end, size - end);
            size -= end - at;
        } else {
            at = end;
        }
    }
    return size;
}

/* Overwrites with spaces each item whose opening tag holds `sign`. */
static void blank_gdal_items(char *xml, const char *sign)
{
    static const char closing[] = "</Item>";

    for (char *end; (xml = strstr(xml, "<Item ")) && (end = strstr(xml, closing)); xml = end) {
        *end = '\0';

        const char *found = strstr(xml, sign);
        bool is_stale = found && found < xml + strcspn(xml, ">");

        *end = closing[0];
        end += strlen(closing);
        if (is_stale)
            memset(xml, ' ', (size_t)(end - xml));
    }
}

/* The bands' names stay. GDAL works out statistics again when it finds none. */
static void follow_gdal_items(char *xml, struct image_change change)
{
    blank_gdal_items(xml, "name=\"STATISTICS_");
    if (change.remaps) {
        blank_gdal_items(xml, "role=\"scale\"");
        blank_gdal_items(xml, "role=\"offset\"");
        blank_gdal_items(xml, "role=\"unittype\"");
    }
}

static bool stays(const struct extra *extra, struct image_change change)
{
    if (!change.is_same_format || !(change.is_in_place || extra_is_tag(extra)))
        return false;
    if (extra->kind == EXTRA_COLOR || extra->kind == EXTRA_GDAL)
        return !change.recolors;
    return extra->kind != EXTRA_GEOMETRY || !change.reshapes;
}

static enum imgpre_status add_edited(struct extra_list *list, struct extra extra,
                                     struct image_change change)
{
    if (extra.kind != EXTRA_PHOTOSHOP && extra.kind != EXTRA_GDAL)
        return extra_list_add(list, extra);

    char *copy = arena_text(list->arena, (const char *)extra.data.data, extra.data.size);

    if (!copy)
        return fail_memory(list->error);
    extra.data.data = (const uint8_t *)copy;
    if (extra.kind == EXTRA_GDAL)
        follow_gdal_items(copy, change);
    else
        extra.count = extra.data.size =
            remove_photoshop_thumbnails((uint8_t *)copy, extra.data.size);
    return extra_list_add(list, extra);
}

static enum imgpre_status follow_extras(struct metadata *metadata, struct image_change change,
                                        struct arena *arena, struct imgpre_error *error)
{
    const struct extra *extra = metadata->extras;
    struct extra_list list = { &metadata->extras, arena, error };

    for (metadata->extras = NULL; extra; extra = extra->next) {
        if (stays(extra, change))
            TRY(add_edited(&list, *extra, change));
    }
    return IMGPRE_OK;
}

enum imgpre_status metadata_follow(struct metadata *metadata, struct image_change change,
                                   struct arena *arena, struct imgpre_error *error)
{
    bool was_turned = change.is_upright && metadata->orientation > 1;

    if (change.is_upright)
        metadata->orientation = 1;
    if (change.swaps_axes) {
        double x_dpi = metadata->x_dpi;

        metadata->x_dpi = metadata->y_dpi;
        metadata->y_dpi = x_dpi;
    }
    if (change.dpi > 0)
        metadata->x_dpi = metadata->y_dpi = change.dpi;
    if (change.recolors)
        metadata->icc = (struct span){ 0 };

    if (!change.is_same_format)
        TRY(tiff_tags_to_exif(metadata, arena, error));
    if (metadata->exif.size > 0) {
        uint8_t *exif = arena_copy(arena, metadata->exif.data, metadata->exif.size);

        if (!exif)
            return fail_memory(error);
        metadata->exif = (struct span){ exif, exif_follow(exif, metadata->exif.size, change) };
    }
    if (metadata->xmp.size > 0) {
        char *xmp = arena_text(arena, (const char *)metadata->xmp.data, metadata->xmp.size);

        if (!xmp)
            return fail_memory(error);
        xmp_remove_thumbnails(xmp);
        if (was_turned)
            xmp_set_orientation(xmp, 1);
        metadata->xmp.data = (const uint8_t *)xmp;
    }
    TRY(georeference_follow(&metadata->georeference, change.move, arena, error));
    return follow_extras(metadata, change, arena, error);
}
