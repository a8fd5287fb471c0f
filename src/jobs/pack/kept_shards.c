#include "jobs/pack/kept_shards.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"
#include "base/size.h"
#include "items/archives/scan.h"
#include "items/names.h"

uint64_t shard_note_identity(const struct shard_note *note)
{
    uint64_t hash = hash_text(label_hash(&note->label), note->name);

    return note->label.class_name ? hash_text(hash, note->label.class_name) : hash;
}

uint64_t hash_stem(const char *name, size_t suffix_length)
{
    bool has_extension = has_image_extension(name) || path_ends_with(name, ".npy");
    size_t length = has_extension ? (size_t)(path_extension(name) - name) : strlen(name);

    return hash_bytes(0, name, length - min_size(suffix_length, length));
}

static enum imgpre_status add_items(struct kept_shards *kept, struct member_scan *scan,
                                    size_t number, uint64_t recipe, struct imgpre_error *error)
{
    for (;;) {
        uint64_t key;

        TRY(member_scan_next(scan, error));
        if (!scan->name)
            break;
        if (scan->member.access == MEMBER_LOST) {
            buffer_truncate(&kept->items, kept->count * sizeof(struct kept_item));
            break;
        }

        const char *suffix = buffer_text(&scan->key);

        if (!scan->note.name || scan->note.recipe != recipe || !number_scan_unsigned(&suffix, &key))
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%.400s: this shard was made by another recipe; drop --resume to replace "
                        "it, or choose another -o",
                        scan->path);

        const struct kept_item item = { (size_t)key, number, shard_note_identity(&scan->note),
                                        hash_stem(scan->note.name, strlen(suffix)) };

        buffer_add(&kept->items, &item, sizeof item);
    }
    kept->count = kept->items.size / sizeof(struct kept_item);
    return buffer_status(&kept->items, error);
}

enum imgpre_status kept_shards_add(struct kept_shards *kept, const char *path, size_t number,
                                   uint64_t recipe, struct imgpre_error *error)
{
    struct member_scan scan = { .title = path, .folder = "" };

    member_scan_open_file(&scan, path, KIND_TAR);

    enum imgpre_status status = add_items(kept, &scan, number, recipe, error);

    member_scan_close(&scan);
    return status;
}

const struct kept_item *kept_shards_at(const struct kept_shards *kept, size_t index)
{
    return index < kept->count ? (const struct kept_item *)kept->items.data + index : NULL;
}

/* The number of items before `position`. */
static size_t count_before(const struct kept_shards *kept, size_t position)
{
    size_t low = 0;
    size_t high = kept->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (kept_shards_at(kept, middle)->position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t kept_shards_count(const struct kept_shards *kept, size_t position)
{
    return count_before(kept, position + 1) - count_before(kept, position);
}

void kept_shards_drop(struct kept_shards *kept, size_t first, size_t end)
{
    struct kept_item *items = kept->items.data;

    memmove(items + first, items + end, (kept->count - end) * sizeof *items);
    kept->count -= end - first;
    buffer_truncate(&kept->items, kept->count * sizeof *items);
}

void kept_shards_free(struct kept_shards *kept)
{
    buffer_free(&kept->items);
}
