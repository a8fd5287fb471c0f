#include "jobs/pack/other_parts.h"

#include <cJSON.h>
#include <stdlib.h>

#include "io/file_id.h"
#include "io/text/json_file.h"

/* Version 1.0 wrote none of these hashes. */
static bool differs(const cJSON *root, const char *key, uint64_t own)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(root, key));

    return text && strtoull(text, NULL, 16) != own;
}

static enum imgpre_status check_index(const char *path, const struct shard_index *index,
                                      struct imgpre_error *error)
{
    const char *what = NULL;
    cJSON *root;
    enum imgpre_status status = json_read(path, &root, error);

    /* A part removes its index when it starts again, which may be now. */
    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_MEMORY || is_regular_file(path) ? status : IMGPRE_OK;
    if (differs(root, "contents", index->contents))
        what = "their sizes or bytes";
    if (differs(root, "inputs", index->inputs))
        what = "names, order or labels";
    cJSON_Delete(root);
    if (!what)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "%.500s: that part was made from inputs that differ in %s; remove the old parts "
                "and make them all again, or choose another -o",
                path, what);
}

/* Each part that finishes agrees with an earlier one, and so all agree. */
enum imgpre_status other_parts_check(const struct shard_pattern *pattern,
                                     const struct shard_index *index, struct imgpre_error *error)
{
    struct shard_pattern other = *pattern;
    enum imgpre_status status = IMGPRE_OK;
    struct buffer path = { 0 };

    for (int step = 1; step < pattern->part.count && status == IMGPRE_OK; step++) {
        other.part.index = (pattern->part.index + step) % pattern->part.count;
        status = shard_index_path(&other, &path, error);
        if (status == IMGPRE_OK && is_regular_file(buffer_text(&path))) {
            status = check_index(buffer_text(&path), index, error);
            break;
        }
    }
    buffer_free(&path);
    return status;
}
