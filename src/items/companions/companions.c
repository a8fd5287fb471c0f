#include "items/companions/companions.h"

#include <ctype.h>
#include <stdio.h>

#include "base/path.h"
#include "io/file_id.h"
#include "items/names.h"

struct companion_file *companions_find(struct companions *companions, const char *ending)
{
    for (int i = 0; i < companions->count; i++) {
        if (strcasecmp(companions->files[i].ending, ending) == 0)
            return &companions->files[i];
    }
    return NULL;
}

/* Takes all of the open source. */
static enum imgpre_status keep_bytes(struct companions *companions, struct span *bytes,
                                     struct imgpre_error *error)
{
    struct source *source = &companions->source;

    if (source->size > LARGEST_COMPANION)
        return fail(error, IMGPRE_ERR_LIMIT, COMPANION_TOO_LARGE);

    uint8_t *data = arena_alloc(&companions->arena, (size_t)source->size, 1);

    *bytes = (struct span){ data, (size_t)source->size };
    return data ? source_read(source, 0, data, bytes->size, error) : fail_memory(error);
}

static enum imgpre_status read_member(struct companions *companions, const struct member *member,
                                      struct span *bytes, struct imgpre_error *error)
{
    if (member->access == MEMBER_HELD) {
        *bytes = (struct span){ member->bytes, (size_t)member->size };
        return IMGPRE_OK;
    }
    TRY(member_open(member, &companions->source, error));
    return keep_bytes(companions, bytes, error);
}

static enum imgpre_status read_file(struct companions *companions, struct companion_file *file,
                                    struct imgpre_error *error)
{
    TRY(source_open_path(&companions->source, file->path, error));
    return keep_bytes(companions, &file->bytes, error);
}

/* Cameras write IMG_1.JPG and IMG_1.TXT. */
bool companion_find_beside(const char *image_path, const char *ending, char path[static PATH_MAX])
{
    size_t stem = stem_length(image_path);

    if (snprintf(path, PATH_MAX, "%.*s.%s", (int)stem, image_path, ending) >= PATH_MAX)
        return false;
    if (is_regular_file(path))
        return true;
    for (char *letter = path + stem; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return is_regular_file(path);
}

static enum imgpre_status blame(const struct item *item, const char *ending,
                                enum imgpre_status status, struct imgpre_error *error)
{
    const char *base = path_base(item->name);

    if (status != IMGPRE_OK)
        error_prefix(error, "its companion %.*s.%s", (int)stem_length(base), base, ending);
    return status;
}

static enum imgpre_status read_required(struct companions *companions, const struct item *item,
                                        const char *ending, struct imgpre_error *error)
{
    struct companion_file file = { .ending = ending, .is_carried = true };
    bool is_streamed = item->member && !item->member->archive;
    char path[PATH_MAX];

    if (companions_find(companions, ending))
        return IMGPRE_OK;
    if (!item->path || !companion_find_beside(item->path, ending, path))
        return fail(error, IMGPRE_ERR_DATA, "it is missing%s",
                    is_streamed ? ", or not next to the image, as a stream needs; name the "
                                  "archive as a file, or make it with tar --sort=name"
                                : "");
    file.path = arena_text(&companions->arena, path, strlen(path));
    TRY(file.path ? read_file(companions, &file, error) : fail_memory(error));
    companions->files[companions->count++] = file;
    return IMGPRE_OK;
}

static enum imgpre_status read_all(struct companions *companions,
                                   const struct companion_rules *rules, const struct item *item,
                                   struct imgpre_error *error)
{
    const struct companion *packed = item->member ? item->member->companions : NULL;

    for (; packed; packed = packed->next) {
        struct companion_file *file = &companions->files[companions->count++];

        *file = (struct companion_file){
            .ending = packed->ending,
            .is_carried = rules->takes_samples || companion_rules_require(rules, packed->ending),
        };
        TRY(blame(item, file->ending, read_member(companions, packed->member, &file->bytes, error),
                  error));
    }
    for (int i = 0; i < rules->count; i++) {
        const char *ending = rules->endings[i];

        TRY(blame(item, ending, read_required(companions, item, ending, error), error));
    }
    return IMGPRE_OK;
}

enum imgpre_status companions_read(struct companions *companions,
                                   const struct companion_rules *rules, const struct item *item,
                                   struct imgpre_error *error)
{
    companions->count = 0;
    arena_reset(&companions->arena);

    enum imgpre_status status = read_all(companions, rules, item, error);

    source_close(&companions->source);
    return status;
}

void companions_free(struct companions *companions)
{
    arena_free(&companions->arena);
    source_free(&companions->source);
}
