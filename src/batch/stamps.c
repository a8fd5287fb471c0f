#include "batch/stamps.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/digest.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "io/file_id.h"

enum { ITEMS_PER_SHARE = 1024, PROBED_ITEMS = 32, PROBED_BYTES = 4096 };

static uint64_t add_file(uint64_t hash, const struct stat *file)
{
    hash = hash_next(hash, (uint64_t)file->st_size);
    hash = hash_next(hash, (uint64_t)file->st_mtim.tv_sec);
    return hash_next(hash, (uint64_t)file->st_mtim.tv_nsec);
}

uint64_t stamp_of_file(const char *path, const struct stat *file)
{
    return add_file(hash_text(0, path), file);
}

/* Neighbouring items share a folder, which is then resolved only once. */
struct stamper {
    const struct item_list *list;
    char folder[PATH_MAX];
    uint64_t folder_hash;
    uint64_t sizes; /* a hash of those of all its files so far */
};

static uint64_t hash_real_path(struct stamper *stamper, const char *path)
{
    char folder[PATH_MAX];
    char real[PATH_MAX];

    snprintf(folder, sizeof folder, "%.*s.", (int)(path_base(path) - path), path);
    if (strcmp(folder, stamper->folder) != 0) {
        memcpy(stamper->folder, folder, strlen(folder) + 1);
        stamper->folder_hash = hash_text(0, realpath(folder, real) ? real : folder);
    }
    return hash_text(stamper->folder_hash, path_base(path));
}

/* What a pipe or a device will give cannot be known, so its stamp is never the same twice. */
static uint64_t stamp_of_moment(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return hash_next((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec);
}

static uint64_t stamp_path(struct stamper *stamper, const char *path, uint64_t *size)
{
    struct stat file;

    *size = 0;
    if (strcmp(path, "-") == 0)
        return stamp_of_moment();
    if (stat(path, &file) != 0)
        return 0;
    if (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
        return stamp_of_moment();
    *size = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
    return add_file(hash_real_path(stamper, path), &file);
}

/* A zip's checksum tells a member apart by itself. In a tar only the archive's own stamp does. */
static uint64_t stamp_member(struct stamper *stamper, const struct member *member)
{
    uint64_t hash = hash_next(member->size, member->crc);
    uint64_t archive_size;

    if (member->crc || !member->archive)
        return hash;
    return hash_next(hash + member->offset, stamp_path(stamper, member->archive, &archive_size));
}

static uint64_t stamp_file_of(struct stamper *stamper, const struct item *item)
{
    const struct buffer *piped = &stamper->list->piped.bytes;
    uint64_t size = item->member ? item->member->size : piped->size;
    uint64_t stamp;

    if (item->member)
        stamp = stamp_member(stamper, item->member);
    else if (item->path)
        stamp = stamp_path(stamper, item->path, &size);
    else
        stamp = digest_hash(piped->data, piped->size);
    stamper->sizes = hash_next(stamper->sizes, size);
    return stamp;
}

/* Those that go to --annotations-out are written anew by every run. */
static uint64_t add_annotations(uint64_t stamp, struct stamper *stamper, const struct batch *batch,
                                const struct item *item)
{
    const struct annotation_options *options = &batch->options->annotations;

    if (options->output && !batch->chain->ending)
        return hash_next(stamp, 0);

    const char *path = annotation_set_path(&batch->annotator.set, item);
    uint64_t size;

    stamp = hash_bytes(stamp + options->format, &options->min_visible, sizeof options->min_visible);
    stamp = hash_text(stamp + !options->input, options->keypoints ? options->keypoints : "");
    return path ? hash_next(stamp, stamp_path(stamper, path, &size)) : stamp;
}

static uint64_t add_packed_companions(struct stamper *stamper, uint64_t stamp,
                                      const struct member *image)
{
    for (const struct companion *at = image ? image->companions : NULL; at; at = at->next) {
        const struct member *member = at->member;

        stamp = hash_next(hash_text(stamp, at->ending),
                          member->access == MEMBER_HELD
                              ? digest_hash(member->bytes, (size_t)member->size)
                              : stamp_member(stamper, member));
    }
    return stamp;
}

/* An item with no companion and no mask keeps its stamp. */
static uint64_t add_companions(struct stamper *stamper, uint64_t stamp, const struct batch *batch,
                               const struct item *item)
{
    const struct companion_rules *rules = &batch->list.rules;
    const struct item *mask;
    char path[PATH_MAX];
    uint64_t size;

    for (int i = 0; i < rules->count; i++) {
        stamp = hash_text(stamp, rules->endings[i]);
        if (item->path && companion_find_beside(item->path, rules->endings[i], path))
            stamp = hash_next(stamp, stamp_path(stamper, path, &size));
    }
    if (batch->masks.has_any)
        stamp = hash_next(stamp, batch->masks.hash);
    if (batch->masks.partners.folder &&
        mask_set_find(&batch->masks, item, &mask, NULL) == IMGPRE_OK)
        stamp = hash_next(stamp, stamp_file_of(stamper, mask));
    return add_packed_companions(stamper, stamp, item->member);
}

struct share {
    uint64_t all, sizes;
};

struct taking {
    struct stamps *stamps;
    const struct batch *batch;
    struct share *shares;
};

static void take_share(void *context, size_t index, int thread)
{
    const struct taking *taking = context;
    struct stamps *stamps = taking->stamps;
    struct stamper stamper = { .list = &taking->batch->list };
    struct stamper of_annotations = stamper; /* which are in another folder */
    size_t end = min_size((index + 1) * ITEMS_PER_SHARE, stamps->count);
    struct arena scratch = { 0 };
    uint64_t all = 0;

    (void)thread;
    for (size_t i = index * ITEMS_PER_SHARE; i < end; i++) {
        const struct item *item = batch_item(taking->batch, stamps->first + i);
        uint64_t files =
            add_companions(&stamper, stamp_file_of(&stamper, item), taking->batch, item);

        stamps->at[i] = batch_hash_item(taking->batch, files, item, &scratch);
        stamps->at[i] = add_annotations(stamps->at[i], &of_annotations, taking->batch, item);
        all = hash_next(all, stamps->at[i]);
    }
    taking->shares[index] = (struct share){ all, stamper.sizes };
    arena_free(&scratch);
}

enum imgpre_status stamps_take(struct stamps *stamps, const struct batch *batch,
                               enum stamp_scope scope, struct imgpre_error *error)
{
    const struct selection *selection = &batch->selection;
    size_t count = scope == STAMP_WHOLE_JOB ? selection->whole_count : selection->count;
    size_t share_count = count / ITEMS_PER_SHARE + 1;
    struct taking taking = { stamps, batch, calloc(share_count, sizeof *taking.shares) };

    *stamps = (struct stamps){ .at = calloc(count + 1, sizeof *stamps->at),
                               .first = scope == STAMP_WHOLE_JOB ? 0 : selection->first,
                               .count = count };
    if (!stamps->at || !taking.shares) {
        free(taking.shares);
        return fail_memory(error);
    }
    parallel_for(batch->options->jobs, share_count, take_share, &taking);
    for (size_t i = 0; i < share_count; i++) {
        stamps->all = hash_next(stamps->all, taking.shares[i].all);
        stamps->sizes = hash_next(stamps->sizes, taking.shares[i].sizes);
    }
    if (batch_is_stream(batch))
        stamps->all = stamp_of_moment();
    free(taking.shares);
    return IMGPRE_OK;
}

void stamps_free(struct stamps *stamps)
{
    free(stamps->at);
    *stamps = (struct stamps){ 0 };
}

uint64_t stamp_of_task(const struct stamps *stamps, const struct batch *batch,
                       const struct task *task)
{
    const struct buffer *bytes = task->fetched;

    if (!batch_is_stream(batch))
        return stamp_at(stamps, task->position);

    struct arena scratch = { 0 };
    struct stamper stamper = { .list = &batch->list };
    uint64_t contents = 0;

    if (task->held)
        contents = task->held->hash;
    else if (bytes)
        contents = digest_hash(bytes->data, bytes->size);

    uint64_t files = add_companions(&stamper, contents, batch, &task->item);
    uint64_t stamp = batch_hash_item(batch, files, &task->item, &scratch);

    arena_free(&scratch);
    return add_annotations(stamp, &(struct stamper){ .list = &batch->list }, batch, &task->item);
}

struct prober {
    const struct item_list *list;
    struct source source;
    struct member_cursor cursor; /* so that a compressed tar is read only once */
    struct buffer bytes;
};

static enum imgpre_status open_probed(struct prober *prober, const struct item *item)
{
    struct imgpre_error ignored;

    if (!item->member || item->member->access != MEMBER_IN_TURN)
        return item_open(prober->list, item, &prober->source, &ignored);
    TRY(member_cursor_read(&prober->cursor, item->member, &prober->bytes, &ignored));
    source_open_memory(&prober->source, prober->bytes.data, prober->bytes.size);
    return IMGPRE_OK;
}

/* From the middle, since headers are alike. An item that cannot be read adds nothing. */
static uint64_t probe(struct prober *prober, const struct item *item)
{
    struct source *source = &prober->source;
    uint8_t bytes[PROBED_BYTES];

    if (item->path && !is_regular_file(item->path))
        return 0;
    if (open_probed(prober, item) != IMGPRE_OK)
        return 0;

    size_t size = source->size < sizeof bytes ? (size_t)source->size : sizeof bytes;

    if (source_read(source, (source->size - size) / 2, bytes, size, NULL) != IMGPRE_OK)
        return 0;
    return digest_hash(bytes, size);
}

uint64_t stamps_hash_contents(const struct stamps *stamps, const struct batch *batch)
{
    size_t probes = min_size(stamps->count, PROBED_ITEMS);
    struct prober prober = { .list = &batch->list };
    uint64_t hash = stamps->sizes;

    for (size_t i = 0; i < probes; i++)
        hash = hash_next(hash, probe(&prober, batch_item(batch, i * stamps->count / probes)));
    source_free(&prober.source);
    member_cursor_close(&prober.cursor);
    buffer_free(&prober.bytes);
    return hash;
}
