#include "items/annotations/coco_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "io/text/unicode.h"
#include "items/names.h"

/* Bounds what a name of thousands of folders can cost. */
enum { LONGEST_TAIL = 512 };

/* A match is as strong as it is long, but these outweigh any length. */
#define SAME_EXTENSION (SIZE_MAX / 4)
#define SAME_NAME (SIZE_MAX / 2)

struct ending {
    size_t image;
    bool is_whole; /* the image's whole name, which goes before the ends of others */
    bool is_shared;
};

struct match {
    const struct ending *ending; /* NULL if there is none */
    size_t strength;
};

/* The best that items have matched an image, and how many did so. */
struct claim {
    size_t strength, count;
};

static const char *next_ending(const char *path)
{
    const char *slash = strchr(path, '/');

    return slash ? slash + 1 : NULL;
}

static enum imgpre_status add_endings(struct ending_table *table, const char *name, size_t length,
                                      size_t image, struct imgpre_error *error)
{
    for (const char *start = name; start; start = next_ending(start)) {
        if (start != name && length - (size_t)(start - name) > LONGEST_TAIL)
            continue;

        struct ending ending = { image, start == name, false };
        size_t known = table->endings.count;
        size_t number;

        TRY(name_set_add(&table->endings, start, length - (size_t)(start - name), &number, error));
        if (number == known) {
            buffer_add(&table->entries, &ending, sizeof ending);
            TRY(buffer_status(&table->entries, error));
            continue;
        }

        struct ending *earlier = (struct ending *)table->entries.data + number;

        if (ending.is_whole == earlier->is_whole)
            earlier->is_shared = true;
        else if (ending.is_whole)
            *earlier = ending;
    }
    return IMGPRE_OK;
}

static const struct ending *look_up(const struct ending_table *table, const char *start,
                                    const char *end)
{
    size_t number;

    if (!name_set_find(&table->endings, start, (size_t)(end - start), &number))
        return NULL;
    return (const struct ending *)table->entries.data + number;
}

/* `name` is the end of `path`, and both stop at `end`. */
static struct match match_in(const struct ending_table *table, const char *path, const char *name,
                             const char *end)
{
    const struct ending *ending = look_up(table, name, end);

    if (ending && ending->is_whole)
        return (struct match){ ending, (size_t)(end - name) };
    /* "a/1.jpg" may be "1.jpg" or "x/a/1.jpg", but never "b/1.jpg". */
    for (const char *start = path; start; start = next_ending(start)) {
        ending = look_up(table, start, end);
        if (ending && (ending->is_whole || start <= name))
            return (struct match){ ending, (size_t)(end - start) };
    }
    return (struct match){ 0 };
}

static enum imgpre_status match_item(const struct coco_names *names, const struct item *item,
                                     struct match *match, struct imgpre_error *error)
{
    bool has_folders = item->path && path_ends_with(item->path, item->name);
    struct buffer path = { 0 };
    struct buffer spare = { 0 };

    buffer_add(&path, item->path, has_folders ? strlen(item->path) - strlen(item->name) : 0);

    size_t folders = path.size;

    buffer_add_text(&path, unicode_spell(item->name, UNICODE_COMPOSED, &spare));

    enum imgpre_status status = path.failed || spare.failed ? fail_memory(error) : IMGPRE_OK;

    if (status == IMGPRE_OK) {
        const char *name = buffer_text(&path) + folders;

        *match = match_in(&names->names, path.data, name, name + strlen(name));
        if (!match->ending)
            *match = match_in(&names->stems, path.data, name, name + stem_length(name));
        else if (match->ending->is_whole && match->strength == strlen(name))
            match->strength = SAME_NAME;
        else
            match->strength += SAME_EXTENSION;
    }
    buffer_free(&path);
    buffer_free(&spare);
    return status;
}

static enum imgpre_status add_image(struct coco_names *names, size_t index, struct buffer *spare,
                                    struct imgpre_error *error)
{
    const char *name = coco_image_at(names->file, index)->file_name;

    if (!name)
        return IMGPRE_OK;
    name = unicode_spell(name, UNICODE_COMPOSED, spare);
    TRY(buffer_status(spare, error));
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    TRY(add_endings(&names->names, name, strlen(name), index, error));
    return add_endings(&names->stems, name, stem_length(name), index, error);
}

static enum imgpre_status add_claim(struct coco_names *names, const struct item *item,
                                    struct imgpre_error *error)
{
    struct match match;

    TRY(match_item(names, item, &match, error));
    if (!match.ending || match.ending->is_shared)
        return IMGPRE_OK;

    struct claim *claim = &names->claims[match.ending->image];

    if (match.strength > claim->strength)
        *claim = (struct claim){ match.strength, 0 };
    claim->count += match.strength == claim->strength;
    return IMGPRE_OK;
}

enum imgpre_status coco_names_index(struct coco_names *names, const struct coco_file *file,
                                    const struct item_list *items, struct imgpre_error *error)
{
    struct buffer spare = { 0 };

    names->file = file;
    names->claims = calloc(coco_image_count(file) + 1, sizeof *names->claims);

    enum imgpre_status status = names->claims ? IMGPRE_OK : fail_memory(error);

    for (size_t i = 0; i < coco_image_count(file) && status == IMGPRE_OK; i++)
        status = add_image(names, i, &spare, error);
    for (size_t i = 0; i < items->count && status == IMGPRE_OK; i++)
        status = add_claim(names, item_list_at(items, i), error);
    buffer_free(&spare);
    return status;
}

enum imgpre_status coco_names_find(const struct coco_names *names, const struct item *item,
                                   const struct coco_image **image, struct imgpre_error *error)
{
    const char *path = names->file->path;
    struct match match;

    TRY(match_item(names, item, &match, error));

    const struct claim *claim = match.ending ? &names->claims[match.ending->image] : NULL;

    if (!claim || (claim->strength > match.strength && !match.ending->is_shared))
        return fail(error, IMGPRE_ERR_DATA, "%s: no image has this \"file_name\"", path);
    *image = coco_image_at(names->file, match.ending->image);
    if (match.ending->is_shared)
        return fail(error, IMGPRE_ERR_DATA, "%s: several images could be this one, such as %.150s",
                    path, (*image)->file_name);
    if (claim->count > 1)
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: %zu inputs could be its %.150s; give only the folder that it describes",
                    path, claim->count, (*image)->file_name);
    return IMGPRE_OK;
}

bool coco_names_has_item(const struct coco_names *names, size_t index)
{
    return names->claims[index].count > 0;
}

static void free_table(struct ending_table *table)
{
    name_set_free(&table->endings);
    buffer_free(&table->entries);
}

void coco_names_free(struct coco_names *names)
{
    free_table(&names->names);
    free_table(&names->stems);
    free(names->claims);
    names->claims = NULL;
}
