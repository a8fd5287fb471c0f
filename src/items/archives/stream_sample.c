#include "items/archives/stream_sample.h"

#include <string.h>

#include "items/names.h"

/* What comes before an image is held, although it may prove to belong to none. */
enum { MOST_EARLY_BYTES = 64 << 20 };

enum { PATIENCE_MS = 1000 };

struct early_file {
    const char *name;
    struct member *member;
    uint64_t run;
};

static enum imgpre_status keep_text(struct stream_sample *sample, const char **text,
                                    struct imgpre_error *error)
{
    if (!*text)
        return IMGPRE_OK;
    *text = arena_text(&sample->arena, *text, strlen(*text));
    return *text ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status hold_companion(struct stream_sample *sample, struct member_scan *scan,
                                         struct member **member, struct imgpre_error *error)
{
    sample->has_companions = true;
    *member = arena_copy(&sample->arena, &scan->member, sizeof scan->member);
    if (!*member)
        return fail_memory(error);
    if (scan->member.access == MEMBER_LOST)
        return IMGPRE_OK;
    return member_hold(*member, member_scan_read(scan, &sample->scratch, error), &sample->scratch,
                       &sample->arena, error);
}

static size_t early_count(const struct stream_sample *sample)
{
    return sample->early.size / sizeof(struct early_file);
}

static void start_afresh(struct stream_sample *sample, struct member_scan *scan)
{
    scan->passed_over += early_count(sample);
    buffer_clear(&sample->early);
    sample->early_bytes = 0;
    arena_reset(&sample->arena);
}

static enum imgpre_status hold_early(struct stream_sample *sample, struct member_scan *scan,
                                     struct imgpre_error *error)
{
    struct early_file file = { .name = scan->own_name, .run = scan->run };

    if (scan->member.size > MOST_EARLY_BYTES - sample->early_bytes) {
        scan->member.access = MEMBER_LOST;
        scan->member.problem = "it is past the 64 MB that a stream may have before the image; "
                               "name the archive as a file";
    } else {
        sample->early_bytes += scan->member.size;
    }
    TRY(keep_text(sample, &file.name, error));
    TRY(hold_companion(sample, scan, &file.member, error));
    buffer_add(&sample->early, &file, sizeof file);
    return buffer_status(&sample->early, error);
}

/* It becomes an item that fails, so that it is not lost unseen. */
static void refuse_latecomer(struct stream_sample *sample, struct member_scan *scan)
{
    sample->has_companions = true;
    scan->is_companion = false;
    scan->member.access = MEMBER_LOST;
    scan->member.problem = "the stream paused before it, and its image went on without it; name "
                           "it in --with, which waits";
}

static enum imgpre_status find_image(struct stream_sample *sample, struct member_scan *scan,
                                     struct imgpre_error *error)
{
    start_afresh(sample, scan);
    if (!sample->is_ahead)
        TRY(member_scan_next(scan, error));
    for (;;) {
        const struct early_file *first = sample->early.data;
        size_t count = early_count(sample);

        if (count && (!scan->name || first->run != scan->run || count > MOST_COMPANIONS))
            start_afresh(sample, scan);
        if (scan->is_companion && scan->run == sample->hasty_run)
            refuse_latecomer(sample, scan);
        if (!scan->name || !scan->is_companion)
            return IMGPRE_OK;
        TRY(hold_early(sample, scan, error));
        TRY(member_scan_next(scan, error));
    }
}

static enum imgpre_status hold_image(struct stream_sample *sample, struct member_scan *scan,
                                     struct imgpre_error *error)
{
    struct member *member = &sample->member;

    *member = scan->member;
    TRY(keep_text(sample, &sample->name, error));
    TRY(keep_text(sample, &member->problem, error));
    TRY(label_keep(&member->label, &sample->arena, error));
    if (member->access == MEMBER_LOST)
        return IMGPRE_OK;

    enum imgpre_status status = member_scan_read(scan, &sample->bytes, error);

    if (status != IMGPRE_OK)
        return member_hold(member, status, NULL, &sample->arena, error);
    member->access = MEMBER_HELD;
    member->bytes = sample->bytes.data;
    return IMGPRE_OK;
}

/* NULL if `name` does not belong to the image. */
static const char *ending_beside(const char *name, const char *image_name)
{
    size_t length = stem_length(image_name);

    return strncmp(name, image_name, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static enum imgpre_status attach_early(struct stream_sample *sample, struct member_scan *scan,
                                       const char *image_name, struct imgpre_error *error)
{
    const struct early_file *files = sample->early.data;

    for (size_t i = 0; i < early_count(sample); i++) {
        const char *ending = ending_beside(files[i].name, image_name);

        if (ending)
            TRY(member_scan_attach(scan, &sample->member.companions, ending, files[i].member,
                                   &sample->arena, error));
        else
            scan->passed_over++;
    }
    buffer_clear(&sample->early);
    return IMGPRE_OK;
}

static enum imgpre_status attach_late(struct stream_sample *sample, struct member_scan *scan,
                                      const char *image_name, struct imgpre_error *error)
{
    uint64_t run = scan->run;

    scan->last = &sample->member;
    for (;;) {
        TRY(member_scan_next(scan, error));

        const char *ending = scan->is_companion ? ending_beside(scan->own_name, image_name) : NULL;
        struct member *member;

        if (!ending || scan->run != run)
            break;
        TRY(hold_companion(sample, scan, &member, error));
        TRY(member_scan_attach(scan, &sample->member.companions, ending, member, &sample->arena,
                               error));
    }
    scan->last = NULL;
    return IMGPRE_OK;
}

/* A program may send one image and wait for its result, so a stream that pauses is not awaited. */
static bool waits_for_more(struct stream_sample *sample, const struct member_scan *scan)
{
    /* In our own shards the image comes last. */
    if (scan->is_note_ours)
        return false;
    if (sample->has_companions || scan->rules->count > 0 ||
        !tar_pauses(&scan->tar, sample->hasty_run ? 0 : PATIENCE_MS))
        return true;
    sample->hasty_run = scan->run;
    return false;
}

enum imgpre_status stream_sample_read(struct stream_sample *sample, struct member_scan *scan,
                                      struct imgpre_error *error)
{
    TRY(find_image(sample, scan, error));

    const char *image_name = scan->own_name;

    sample->is_ahead = true;
    sample->name = scan->name;
    if (!sample->name)
        return IMGPRE_OK;
    TRY(keep_text(sample, &image_name, error));
    TRY(hold_image(sample, scan, error));
    TRY(attach_early(sample, scan, image_name, error));
    sample->is_ahead = waits_for_more(sample, scan);
    return sample->is_ahead ? attach_late(sample, scan, image_name, error) : IMGPRE_OK;
}

void stream_sample_free(struct stream_sample *sample)
{
    buffer_free(&sample->bytes);
    arena_free(&sample->arena);
    buffer_free(&sample->early);
    buffer_free(&sample->scratch);
}
