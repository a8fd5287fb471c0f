#include "items/archives/pairing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/size.h"
#include "items/names.h"

enum { MOST_HELD_BYTES = 1 << 30 };

struct noted {
    struct member *member;
    const char *name; /* its own, in the archive */
    uint64_t volume, run;
};

/* The members of one stem. */
struct family {
    struct companion *companions;
    uint64_t run;
    bool is_scattered; /* several samples have this stem, so each has a family for its own run */
};

enum imgpre_status pairing_note(struct pairing *pairing, const struct member_scan *scan,
                                struct member *member, struct imgpre_error *error)
{
    struct buffer *list = scan->is_companion ? &pairing->others : &pairing->images;
    const char *name = arena_text(&pairing->names, scan->own_name, strlen(scan->own_name));

    buffer_add(list, &(struct noted){ member, name, scan->tar.volume, scan->run },
               sizeof(struct noted));
    return name ? buffer_status(list, error) : fail_memory(error);
}

/* Runs count from 1, and 0 stands for any. */
static void spell_stem(struct pairing *pairing, const struct noted *noted, size_t length,
                       uint64_t run)
{
    buffer_truncate(&pairing->text, 0);
    buffer_printf(&pairing->text, "%" PRIu64 " %" PRIu64 " ", noted->volume, run);
    buffer_add(&pairing->text, noted->name, length);
}

static struct family *find_spelt(const struct pairing *pairing)
{
    size_t number;

    if (!name_set_find(&pairing->stems, buffer_text(&pairing->text), pairing->text.size, &number))
        return NULL;
    return (struct family *)pairing->families.data + number;
}

static struct family *find_family(struct pairing *pairing, const struct noted *noted, size_t length)
{
    spell_stem(pairing, noted, length, 0);

    struct family *family = find_spelt(pairing);

    if (!family || !family->is_scattered)
        return family;
    spell_stem(pairing, noted, length, noted->run);
    return find_spelt(pairing);
}

static enum imgpre_status add_family(struct pairing *pairing, const struct noted *image,
                                     uint64_t run, struct imgpre_error *error)
{
    size_t number;

    spell_stem(pairing, image, stem_length(image->name), run);
    TRY(buffer_status(&pairing->text, error));

    struct family *family = find_spelt(pairing);

    if (family) {
        family->is_scattered |= family->run != image->run;
        return IMGPRE_OK;
    }
    TRY(name_set_add(&pairing->stems, buffer_text(&pairing->text), pairing->text.size, &number,
                     error));
    buffer_add(&pairing->families, &(struct family){ .run = image->run }, sizeof *family);
    return buffer_status(&pairing->families, error);
}

static enum imgpre_status add_families(struct pairing *pairing, struct imgpre_error *error)
{
    const struct noted *images = pairing->images.data;
    size_t count = pairing->images.size / sizeof *images;

    for (size_t i = 0; i < count; i++) {
        if (!images[i].member->is_replaced)
            TRY(add_family(pairing, &images[i], 0, error));
    }
    for (size_t i = 0; i < count; i++) {
        if (!images[i].member->is_replaced &&
            !find_family(pairing, &images[i], stem_length(images[i].name)))
            TRY(add_family(pairing, &images[i], images[i].run, error));
    }
    return IMGPRE_OK;
}

/* "a.b.txt" belongs to "a.b.jpg" if there is one, and else to "a.jpg". */
static enum imgpre_status place_other(struct pairing *pairing, struct member_scan *scan,
                                      const struct noted *other, struct arena *arena,
                                      struct imgpre_error *error)
{
    const char *base = path_base(other->name);

    for (const char *dot = base + strlen(base); dot > base; dot--) {
        struct family *family =
            *dot == '.' ? find_family(pairing, other, (size_t)(dot - other->name)) : NULL;

        if (family)
            return member_scan_attach(scan, &family->companions, dot + 1, other->member, arena,
                                      error);
    }
    scan->passed_over++;
    return IMGPRE_OK;
}

static int compare_turns(const void *a, const void *b)
{
    uint64_t left = (*(struct member *const *)a)->offset;
    uint64_t right = (*(struct member *const *)b)->offset;

    return (left > right) - (left < right);
}

static uint64_t next_image_turn(const struct noted *image, const struct noted *end)
{
    while (++image < end) {
        if (image->member->access == MEMBER_IN_TURN)
            return image->member->offset;
    }
    return UINT64_MAX;
}

/* Those that one pass, image by image, would meet too early or too late. */
static void list_strays(const struct pairing *pairing, struct buffer *strays)
{
    const struct noted *images = pairing->images.data;
    const struct noted *end = images + pairing->images.size / sizeof *images;
    uint64_t passed = 0;

    for (const struct noted *image = images; image < end; image++) {
        for (const struct companion *at = image->member->companions; at; at = at->next) {
            uint64_t turn = at->member->offset;

            if (at->member->access != MEMBER_IN_TURN)
                continue;
            if (turn > passed && turn < next_image_turn(image, end))
                passed = turn;
            else
                buffer_add(strays, (const void *)&at->member, sizeof(struct member *));
        }
        if (image->member->access == MEMBER_IN_TURN && image->member->offset > passed)
            passed = image->member->offset;
    }
}

/* A compressed tar cannot go back, so it is read once more for them now. */
static enum imgpre_status hold_strays(struct pairing *pairing, struct member **strays, size_t count,
                                      struct arena *arena, struct imgpre_error *error)
{
    struct member_cursor cursor = { 0 };
    enum imgpre_status status = IMGPRE_OK;
    uint64_t room = MOST_HELD_BYTES;

    qsort(strays, count, sizeof(struct member *), compare_turns);
    for (size_t i = 0; i < count && status == IMGPRE_OK; i++) {
        struct member *member = strays[i];

        if (member->access != MEMBER_IN_TURN)
            continue;
        if (member->size > room) {
            member->access = MEMBER_LOST;
            member->problem = "it lies apart from its image, past the 1 GB of such files that a "
                              "compressed tar may have; decompress the archive first";
            continue;
        }
        room -= member->size;
        status = member_cursor_hold(&cursor, member, &pairing->text, arena, error);
    }
    member_cursor_close(&cursor);
    return status;
}

enum imgpre_status pairing_settle(struct pairing *pairing, struct member_scan *scan,
                                  struct arena *arena, struct imgpre_error *error)
{
    const struct noted *images = pairing->images.data;
    const struct noted *others = pairing->others.data;
    struct buffer strays = { 0 };

    if (!images || !others) {
        scan->passed_over += pairing->others.size / sizeof *others;
        return IMGPRE_OK;
    }
    TRY(add_families(pairing, error));
    for (size_t i = 0; i < pairing->others.size / sizeof *others; i++)
        TRY(place_other(pairing, scan, &others[i], arena, error));
    for (size_t i = 0; i < pairing->images.size / sizeof *images; i++) {
        const struct family *family = find_family(pairing, &images[i], stem_length(images[i].name));

        if (family && !images[i].member->is_replaced)
            images[i].member->companions = family->companions;
    }
    TRY(buffer_status(&pairing->text, error));

    list_strays(pairing, &strays);

    enum imgpre_status status = buffer_status(&strays, error);

    if (status == IMGPRE_OK && strays.size)
        status =
            hold_strays(pairing, strays.data, strays.size / sizeof(struct member *), arena, error);
    buffer_free(&strays);
    return status;
}

void pairing_free(struct pairing *pairing)
{
    buffer_free(&pairing->images);
    buffer_free(&pairing->others);
    arena_free(&pairing->names);
    name_set_free(&pairing->stems);
    buffer_free(&pairing->families);
    buffer_free(&pairing->text);
}
