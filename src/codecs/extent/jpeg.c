/* A JPEG ends at its end marker, or after the other pictures that it lists. */
#include <string.h>

#include "base/bytes.h"
#include "codecs/extent/formats.h"
#include "codecs/jpeg/mpf.h"

enum {
    FIRST_SEGMENT = 0xc0,
    FIRST_RESTART = 0xd0,
    START = 0xd8,
    END = 0xd9,
    APP2 = 0xe2,
    FILL = 0xff,
};

/* Where in the pipe an MPO lists its pictures. */
struct picture_list {
    uint64_t offset;
    size_t size;
};

static bool starts_picture(struct inflow *inflow, uint64_t at)
{
    const uint8_t *bytes = inflow_at(inflow, at, 3);

    return bytes && memcmp(bytes, "\xff\xd8\xff", 3) == 0;
}

/* Moves *at to the next 0xff, and gives the byte after it; -1 at the end. */
static int find_marker(struct inflow *inflow, uint64_t *at)
{
    while (inflow_reach(inflow, *at + 2)) {
        struct span ahead = inflow_ahead(inflow);
        const uint8_t *found = memchr(ahead.data + *at, FILL, ahead.size - 1 - (size_t)*at);

        *at = found ? (size_t)(found - ahead.data) : ahead.size - 1;
        if (found)
            return found[1];
    }
    return -1;
}

static bool pass_segment(struct inflow *inflow, uint64_t *at, struct picture_list *list)
{
    const uint8_t *segment = inflow_at(inflow, *at, 4);
    size_t size = segment ? 2U + load_be16(segment + 2) : 0;

    segment = segment ? inflow_at(inflow, *at, size) : NULL;
    if (!segment)
        return false;
    if (size > 8 && segment[1] == APP2 && memcmp(segment + 4, MPF_PREFIX, sizeof MPF_PREFIX) == 0)
        *list = (struct picture_list){ *at + 8, size - 8 };
    *at += size;
    return true;
}

/* From a start marker. A picture that was cut short ends where the next one starts. */
static bool pass_picture(struct inflow *inflow, uint64_t *at, struct picture_list *list)
{
    for (*at += 2;;) {
        int marker = find_marker(inflow, at);

        if (marker < 0)
            return false;
        if (marker == START && starts_picture(inflow, *at))
            return true;
        if (marker == END) {
            *at += 2;
            return true;
        }
        if (marker < FIRST_SEGMENT || marker == FILL ||
            (marker >= FIRST_RESTART && marker <= START))
            ++*at;
        else if (!pass_segment(inflow, at, list))
            return false;
    }
}

/* An editor may keep the list and drop the pictures, so each must be where it is said to be. */
static void pass_other_pictures(struct inflow *inflow, struct picture_list list, uint64_t *end)
{
    for (uint64_t number = 1;; number++) {
        struct span index = { inflow_ahead(inflow).data + list.offset, list.size };
        struct mpf_picture picture;

        if (!mpf_find_picture(index, number, &picture))
            return;

        uint64_t at = list.offset + picture.offset;
        struct picture_list ignored;

        if (at < *end || !starts_picture(inflow, at) || !pass_picture(inflow, &at, &ignored))
            return;
        *end = at;
    }
}

bool jpeg_extent(struct inflow *inflow, uint64_t *end)
{
    struct picture_list list = { 0 };

    if (!pass_picture(inflow, end, &list))
        return false;
    if (list.size)
        pass_other_pictures(inflow, list, end);
    return true;
}
