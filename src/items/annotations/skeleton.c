#include "items/annotations/skeleton.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/name_set.h"
#include "base/number.h"
#include "base/size.h"

enum { MOST_KEYPOINTS = 10000, LONGEST_NAME = 200 };

static const char *const person_names[] = {
    "nose",           "left_eye",   "right_eye",   "left_ear",   "right_ear",   "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist", "left_hip",
    "right_hip",      "left_knee",  "right_knee",  "left_ankle", "right_ankle",
};
static const size_t person_mirror[] = { 0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15 };

const struct skeleton coco_person = { COUNT_OF(person_names), person_names, person_mirror };

static bool is_word_start(const char *name, size_t at)
{
    return at == 0 || !isalpha((unsigned char)name[at - 1]) ||
           (isupper((unsigned char)name[at]) && islower((unsigned char)name[at - 1]));
}

/* In lower case. `swaps` exchanges "left" and "right", or else an L and an R that start a word. */
static void spell(const char *name, bool swaps, struct buffer *out)
{
    size_t letter = SIZE_MAX; /* of the L or R that stands alone, or else of the first */
    bool has_word = false;

    buffer_clear(out);
    for (size_t at = 0; name[at]; at++) {
        char lower = (char)tolower((unsigned char)name[at]);
        bool is_left = strncasecmp(name + at, "left", 4) == 0;

        if (swaps && (is_left || strncasecmp(name + at, "right", 5) == 0)) {
            buffer_add_text(out, is_left ? "right" : "left");
            at += is_left ? 3 : 4;
            has_word = true;
            continue;
        }
        if ((lower == 'l' || lower == 'r') && is_word_start(name, at) &&
            (letter == SIZE_MAX || !islower((unsigned char)name[at + 1])))
            letter = at;
        buffer_add_char(out, lower);
    }
    if (swaps && !has_word && letter < out->size) {
        char *side = (char *)out->data + letter;

        *side = *side == 'l' ? 'r' : 'l';
    }
}

static enum imgpre_status pair_names(const char *const *names, size_t count, size_t *mirror,
                                     struct name_set *known, struct buffer *spelling,
                                     struct imgpre_error *error)
{
    for (size_t i = 0; i < count; i++) {
        size_t number;

        if (strlen(names[i]) > LONGEST_NAME)
            return fail(error, IMGPRE_ERR_LIMIT, "a keypoint's name is past the limit of %d bytes",
                        LONGEST_NAME);
        spell(names[i], false, spelling);
        TRY(name_set_add(known, buffer_text(spelling), spelling->size, &number, error));
        /* A name that comes again gets a number too, under a spelling that no other has. */
        while (number != i && !spelling->failed) {
            buffer_printf(spelling, "\n%zu", i);
            TRY(name_set_add(known, buffer_text(spelling), spelling->size, &number, error));
        }
        TRY(buffer_status(spelling, error));
        mirror[i] = i;
    }
    for (size_t i = 0; i < count; i++) {
        size_t other;

        spell(names[i], true, spelling);
        TRY(buffer_status(spelling, error));
        if (name_set_find(known, buffer_text(spelling), spelling->size, &other) && mirror[i] == i &&
            mirror[other] == other) {
            mirror[i] = other;
            mirror[other] = i;
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_count(size_t count, struct imgpre_error *error)
{
    if (count <= MOST_KEYPOINTS)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_LIMIT, "%zu keypoints are past the limit of %d", count,
                MOST_KEYPOINTS);
}

enum imgpre_status skeleton_from_names(struct skeleton *skeleton, const char *const *names,
                                       size_t count, struct arena *arena,
                                       struct imgpre_error *error)
{
    TRY(check_count(count, error));

    size_t *mirror = arena_alloc(arena, count, sizeof *mirror);
    struct name_set known = { 0 };
    struct buffer spelling = { 0 };
    enum imgpre_status status =
        mirror ? pair_names(names, count, mirror, &known, &spelling, error) : fail_memory(error);

    *skeleton = (struct skeleton){ count, names, mirror };
    name_set_free(&known);
    buffer_free(&spelling);
    return status;
}

static enum imgpre_status from_numbers(struct skeleton *skeleton, const char *const *words,
                                       size_t count, struct arena *arena,
                                       struct imgpre_error *error)
{
    size_t *mirror = arena_alloc(arena, count, sizeof *mirror);

    if (!mirror)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        uint64_t number;

        if (!number_parse_unsigned(words[i], &number) || number >= count)
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "'%.40s' is not a number from 0 to %zu; list each keypoint's mirror image, "
                        "or the names",
                        words[i], count - 1);
        mirror[i] = (size_t)number;
    }
    for (size_t i = 0; i < count; i++) {
        if (mirror[mirror[i]] != i)
            return fail(error, IMGPRE_ERR_ARGUMENT, "%zu mirrors to %zu, but %zu not to %zu", i,
                        mirror[i], mirror[i], i);
    }
    *skeleton = (struct skeleton){ .count = count, .mirror = mirror };
    return IMGPRE_OK;
}

enum imgpre_status skeleton_parse(struct skeleton *skeleton, const char *text, struct arena *arena,
                                  struct imgpre_error *error)
{
    static const char separators[] = ", []"; /* so that a list can be pasted from YAML */

    if (strcasecmp(text, "coco") == 0) {
        *skeleton = coco_person;
        return IMGPRE_OK;
    }

    const char **words = arena_alloc(arena, strlen(text) + 1, sizeof *words);
    char *copy = arena_text(arena, text, strlen(text));
    size_t count = 0;
    char *rest;

    if (!words || !copy)
        return fail_memory(error);
    for (char *word = strtok_r(copy, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        words[count++] = word;
    if (count == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "the list is empty");
    TRY(check_count(count, error));
    if (isdigit((unsigned char)words[0][0]))
        return from_numbers(skeleton, words, count, arena, error);
    return skeleton_from_names(skeleton, words, count, arena, error);
}
