#include "jobs/output/placement.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/path.h"
#include "items/names.h"

size_t placement_start(const struct placement *placement, struct buffer *path)
{
    const char *folder = placement->folder;

    buffer_clear(path);
    if (folder)
        buffer_printf(path, "%s%s", folder, path_ends_with(folder, "/") ? "" : "/");
    return path->size;
}

static enum imgpre_status add_own_path(const struct item *item, struct buffer *path,
                                       struct imgpre_error *error)
{
    char real[PATH_MAX];

    if (!item->path)
        return fail(error, IMGPRE_ERR_DATA, "--in-place can only change plain files");
    if (!realpath(item->path, real))
        return fail_errno(error, errno, NULL);
    buffer_add_text(path, real);
    return buffer_status(path, error);
}

/* An archive can hold names that no file system takes. */
static bool is_too_long(const char *path)
{
    if (strlen(path) >= PATH_MAX - NAME_MAX)
        return true;
    for (; *path; path += strspn(path, "/")) {
        if (strcspn(path, "/") > NAME_MAX)
            return true;
        path += strcspn(path, "/");
    }
    return false;
}

static enum imgpre_status check_length(const struct placement *placement, const struct buffer *path,
                                       struct imgpre_error *error)
{
    if (placement->folder && is_too_long(buffer_text(path)))
        return fail(error, IMGPRE_ERR_DATA, "its name is too long for a file");
    return buffer_status(path, error);
}

static bool has_stand_in(const struct placement *placement, const struct item *item)
{
    return placement->batch->keeps_formats && needs_stand_in(item->name, item->path);
}

static enum imgpre_status name_stand_in(const struct placement *placement, const struct item *item,
                                        struct buffer *path, struct imgpre_error *error)
{
    size_t number;

    replace_extension(path, STAND_IN_EXTENSION);
    if (!name_set_find(&placement->displaced, item->name, strlen(item->name), &number))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_DATA,
                "imgpre does not write its format, and %.300s is another image's result; rename it",
                buffer_text(path));
}

enum imgpre_status placement_path(const struct placement *placement, const struct item *item,
                                  struct buffer *path, struct imgpre_error *error)
{
    placement_start(placement, path);
    if (placement->batch->options->in_place)
        return add_own_path(item, path, error);
    if (item->member && item->member->is_damage)
        return fail(error, IMGPRE_ERR_DATA, "%s", item->member->problem);

    const char *name = placement->batch->options->joins_pages ? item_file_name(item) : item->name;

    if (!name_inside_folder(path, name) && !path->failed) {
        buffer_clear(path);
        return fail(error, IMGPRE_ERR_DATA, "its name would lead out of the output folder%s",
                    item->member ? "" : "; give a --root above it");
    }
    if (placement->extension)
        replace_extension(path, placement->extension);
    else if (has_stand_in(placement, item))
        TRY(name_stand_in(placement, item, path, error));
    return check_length(placement, path, error);
}

enum imgpre_status placement_piece_path(const struct placement *placement, const struct item *item,
                                        const char *suffix, const char *ending, struct buffer *path,
                                        struct imgpre_error *error)
{
    TRY(placement_path(placement, item, path, error));
    if (*suffix || ending)
        rename_stem(path, suffix, ending);
    return check_length(placement, path, error);
}

static bool shares_earlier_file(const struct placement *placement, const struct item *item)
{
    return placement->batch->options->joins_pages && item_is_later_frame(item);
}

struct claim {
    uint64_t hash; /* of the output's path */
    size_t index;
};

static int compare_claims(const void *a, const void *b)
{
    const struct claim *left = a;
    const struct claim *right = b;

    if (left->hash != right->hash)
        return left->hash < right->hash ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static struct imgpre_error whereabouts(const struct item *item)
{
    struct imgpre_error text;

    if (item->member)
        error_set(&text, "%.150s in %.150s", item->name, item->member->archive);
    else
        error_set(&text, "%s", item->path ? item->path : item->name);
    return text;
}

static bool share_archive(const struct item *a, const struct item *b)
{
    return a->member && b->member && a->member->archive == b->member->archive;
}

/* Leaves the claim that stands in pair[1], for the next to meet. */
static enum imgpre_status check_pair(struct placement *placement, struct claim pair[2],
                                     struct buffer paths[2], struct imgpre_error *error)
{
    const struct item *first = item_list_at(&placement->batch->list, pair[0].index);
    const struct item *second = item_list_at(&placement->batch->list, pair[1].index);

    TRY(placement_path(placement, first, &paths[0], error));
    TRY(placement_path(placement, second, &paths[1], error));
    if (strcmp(buffer_text(&paths[0]), buffer_text(&paths[1])) != 0)
        return IMGPRE_OK;

    const struct item *displaced = has_stand_in(placement, second) ? second : first;
    size_t number;

    if (has_stand_in(placement, displaced) && strcmp(first->name, second->name) != 0) {
        pair[1] = pair[displaced == first];
        return name_set_add(&placement->displaced, displaced->name, strlen(displaced->name),
                            &number, error);
    }

    const char *advice = "rename one, or run them apart";

    if (placement->batch->options->in_place)
        advice = "list each file once";
    else if (strcmp(item_file_name(first), item_file_name(second)) == 0)
        advice = share_archive(first, second) ? "extracting the archive keeps the later one"
                                              : "--root keeps their folders in their names";
    return fail(error, IMGPRE_ERR_ARGUMENT, "%.300s and %.300s would both be written to %.300s; %s",
                whereabouts(first).message, whereabouts(second).message, buffer_text(&paths[0]),
                advice);
}

/* Hashes stand for the paths, so that this costs 16 bytes an item. */
static enum imgpre_status find_collision(struct placement *placement, struct claim *claims,
                                         struct buffer paths[2], struct imgpre_error *error)
{
    const struct item_list *list = &placement->batch->list;
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (shares_earlier_file(placement, item_list_at(list, i)))
            continue;
        /* An item with no place fails later, in its turn. */
        if (placement_path(placement, item_list_at(list, i), &paths[0], error) == IMGPRE_OK)
            claims[count++] = (struct claim){ hash_text(0, buffer_text(&paths[0])), i };
        TRY(buffer_status(&paths[0], error));
    }
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < count; i++) {
        if (claims[i - 1].hash == claims[i].hash)
            TRY(check_pair(placement, &claims[i - 1], paths, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status placement_check(struct placement *placement, struct imgpre_error *error)
{
    struct claim *claims = calloc(max_size(placement->batch->list.count, 1), sizeof *claims);
    struct buffer paths[2] = { 0 };
    enum imgpre_status status =
        claims ? find_collision(placement, claims, paths, error) : fail_memory(error);

    buffer_free(&paths[0]);
    buffer_free(&paths[1]);
    free(claims);
    return status;
}

enum imgpre_status placement_claim(struct placement *placement, struct task *task)
{
    size_t known = placement->claimed.count;
    size_t number;

    if (!batch_is_stream(placement->batch) || task->status != IMGPRE_OK ||
        task->sample.result_count == 0 || shares_earlier_file(placement, &task->item))
        return IMGPRE_OK;

    /* Two items that share any name share their first. */
    const char *name = sample_result(&task->sample, 0)->output;

    TRY(name_set_add(&placement->claimed, name, strlen(name), &number, &task->error));
    if (number == known)
        return IMGPRE_OK;
    return fail(&task->error, IMGPRE_ERR_DATA,
                "%.300s and an earlier image of the stream would both be written to %.300s; rename "
                "one, or run them apart",
                task->item.name, name);
}

static enum imgpre_status tell_item(void *context, const struct item *item,
                                    struct imgpre_error *error)
{
    const struct placement *placement = context;
    const struct observer *observer = placement->batch->observer;
    struct buffer path = { 0 };
    /* The names of cutouts are not known until the image is read. */
    const char *suffix = placement->batch->chain->cut_count ? "*" : "";
    enum imgpre_status status = placement_piece_path(placement, item, suffix, NULL, &path, error);

    if (status == IMGPRE_OK)
        observer->planned(observer->context, item->name, buffer_text(&path));
    else if (status != IMGPRE_ERR_MEMORY)
        observer->warn(observer->context, item->name, error->message);
    buffer_free(&path);
    return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
}

enum imgpre_status placement_tell_plan(struct placement *placement, struct imgpre_error *error)
{
    return batch_visit(placement->batch, tell_item, placement, error);
}

void placement_free(struct placement *placement)
{
    name_set_free(&placement->claimed);
    name_set_free(&placement->displaced);
}
