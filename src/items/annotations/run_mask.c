#include "items/annotations/run_mask.h"

#include <string.h>

/*
 * Packed, a length is signed and goes five bits to a character, lowest first. From the fourth on,
 * it is the difference from the last run of the same kind.
 */
enum { FIRST_CHARACTER = '0', DIGIT_BITS = 5, DIGIT = 0x1f, SIGN = 0x10, MORE = 0x20 };
enum { FIRST_DIFFERENCE = 3, LONGEST_BITS = 60 };

static uint64_t pixel_count(struct extent size)
{
    return (uint64_t)size.width * (uint64_t)size.height;
}

enum imgpre_status run_mask_from_lengths(struct run_mask *mask, const int64_t *lengths,
                                         size_t count, struct arena *arena,
                                         struct imgpre_error *error)
{
    uint64_t *ends = arena_alloc(arena, count + 1, sizeof *ends);
    uint64_t left = pixel_count(mask->size);
    size_t run = 0;

    if (!ends)
        return fail_memory(error);
    for (; run < count && lengths[run] >= 0 && (uint64_t)lengths[run] <= left; run++) {
        left -= (uint64_t)lengths[run];
        ends[run] = pixel_count(mask->size) - left;
    }
    if (run < count || left > 0)
        return fail(error, IMGPRE_ERR_DATA, "the mask's runs do not add up to its %dx%d pixels",
                    mask->size.width, mask->size.height);
    mask->ends = ends;
    mask->count = count;
    return IMGPRE_OK;
}

static bool unpack_number(const char **text, int64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < LONGEST_BITS; shift += DIGIT_BITS) {
        int code = **text - FIRST_CHARACTER;

        if (code < 0 || code > (MORE | DIGIT))
            return false;
        ++*text;
        *value += (int64_t)(code & DIGIT) << shift;
        if (!(code & MORE)) {
            *value -= code & SIGN ? (int64_t)1 << (shift + DIGIT_BITS) : 0;
            return true;
        }
    }
    return false;
}

enum imgpre_status run_mask_unpack(struct run_mask *mask, const char *text, struct arena *arena,
                                   struct imgpre_error *error)
{
    int64_t *lengths = arena_alloc(arena, strlen(text) + 1, sizeof *lengths);
    size_t count = 0;

    if (!lengths)
        return fail_memory(error);
    for (; *text; count++) {
        int64_t earlier = count >= FIRST_DIFFERENCE ? lengths[count - 2] : 0;
        int64_t value;

        if (!unpack_number(&text, &value) ||
            __builtin_add_overflow(earlier, value, &lengths[count]))
            return fail(error, IMGPRE_ERR_DATA, "the mask's packed runs are damaged");
    }
    mask->is_packed = true;
    return run_mask_from_lengths(mask, lengths, count, arena, error);
}

void run_mask_pack(const struct run_mask *mask, struct buffer *text)
{
    for (size_t run = 0; run < mask->count; run++) {
        int64_t rest = (int64_t)run_mask_length(mask, run);
        bool has_more = true;

        if (run >= FIRST_DIFFERENCE)
            rest -= (int64_t)run_mask_length(mask, run - 2);
        while (has_more) {
            int digit = (int)(rest & DIGIT);

            rest = (rest - digit) / (1 << DIGIT_BITS);
            has_more = rest != (digit & SIGN ? -1 : 0);
            buffer_add_char(text, (char)(FIRST_CHARACTER + digit + (has_more ? MORE : 0)));
        }
    }
}

/* `*run` is where the last search ended, and most often the answer. */
static bool is_set(const struct run_mask *mask, int x, int y, size_t *run)
{
    uint64_t place = (uint64_t)x * (uint64_t)mask->size.height + (uint64_t)y;

    if (place >= mask->ends[*run] || (*run > 0 && place < mask->ends[*run - 1])) {
        size_t high = mask->count - 1;

        for (*run = 0; *run < high;) {
            size_t middle = *run + (high - *run) / 2;

            if (place < mask->ends[middle])
                high = middle;
            else
                *run = middle + 1;
        }
    }
    return *run % 2;
}

bool run_mask_holds(const struct run_mask *mask, int x, int y)
{
    size_t run = 0;

    return is_set(mask, x, y, &run);
}

/* Adds those of rows `top` to `bottom` (exclusive) in column x that the region holds. */
static void cover_column(struct coverage *coverage, struct region region, double x, double top,
                         double bottom)
{
    for (size_t i = 0; i < region.count; i++) {
        struct half_plane side = region.sides[i];
        double at_row_0 = side.a * (x + 0.5) + side.b * 0.5 + side.c;

        if (side.b > 0)
            top = fmax(top, ceil(-at_row_0 / side.b));
        else if (side.b < 0)
            bottom = fmin(bottom, floor(-at_row_0 / side.b) + 1);
        else if (at_row_0 < 0)
            return;
    }
    if (top >= bottom)
        return;
    coverage->area += bottom - top;
    coverage->bounds = bounds_with(coverage->bounds, (struct point){ x, top });
    coverage->bounds = bounds_with(coverage->bounds, (struct point){ x + 1, bottom });
}

struct coverage run_mask_coverage(const struct run_mask *mask, struct region region)
{
    struct coverage coverage = { 0, no_bounds() };
    uint64_t height = (uint64_t)mask->size.height;

    for (size_t run = 1; run < mask->count; run += 2) {
        for (uint64_t place = mask->ends[run - 1]; place < mask->ends[run];) {
            uint64_t column = place / height;
            uint64_t top = place % height;
            uint64_t left = mask->ends[run] - place;
            uint64_t rows = left < height - top ? left : height - top;

            cover_column(&coverage, region, (double)column, (double)top, (double)(top + rows));
            place += rows;
            /* With nothing to clip them, the full columns after the next add only their area. */
            if (region.count == 0 && left - rows > height) {
                uint64_t passed = (left - rows - 1) / height * height;

                cover_column(&coverage, region, (double)column + 1, 0, (double)height);
                coverage.area += (double)(passed - height);
                place += passed;
            }
        }
    }
    return coverage;
}

/* The inverse but for a factor, which does not matter to points. */
static struct matrix adjugate(const struct matrix *map)
{
    struct matrix result;

    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const double *next = map->at[(column + 1) % 3];
            const double *last = map->at[(column + 2) % 3];

            result.at[row][column] = next[(row + 1) % 3] * last[(row + 2) % 3] -
                                     next[(row + 2) % 3] * last[(row + 1) % 3];
        }
    }
    return result;
}

/* The pixels of the result that may be set. False if memory runs out. */
static bool find_reach(const struct run_mask *mask, struct region region, const struct matrix *map,
                       struct extent size, struct arena *arena, struct rect *reach)
{
    struct coverage whole = run_mask_coverage(mask, (struct region){ 0 });
    struct point corners[4];
    struct polygon frame = polygon_of_bounds(whole.bounds, corners);
    struct polygon *visible = NULL;

    *reach = (struct rect){ 0 };
    if (whole.area > 0 && !polygon_clip(&frame, region, arena, &visible))
        return false;
    polygon_move(visible, map);

    struct bounds bounds = polygon_bounds(visible);

    if (visible) {
        reach->x = (int)fmin(fmax(floor(bounds.x0), 0), size.width);
        reach->y = (int)fmin(fmax(floor(bounds.y0), 0), size.height);
        reach->width = (int)fmin(fmax(ceil(bounds.x1), 0), size.width) - reach->x;
        reach->height = (int)fmin(fmax(ceil(bounds.y1), 0), size.height) - reach->y;
    }
    return true;
}

/* Sets a pixel that comes after all those set so far. The last of `ends` is of a set run. */
static void set_pixel(struct buffer *ends, uint64_t place)
{
    uint64_t *last = ends->size ? (uint64_t *)ends->data + ends->size / sizeof place - 1 : NULL;

    if (last && *last == place)
        ++*last;
    else
        buffer_add(ends, (uint64_t[]){ place, place + 1 }, 2 * sizeof place);
}

bool run_mask_move(const struct run_mask *mask, struct region region, const struct matrix *map,
                   struct arena *arena, struct run_mask *moved)
{
    struct matrix back = adjugate(map);
    struct buffer ends = { 0 };
    struct rect reach;
    size_t run = 0;

    if (!find_reach(mask, region, map, moved->size, arena, &reach))
        return false;
    for (int x = reach.x; x < rect_right(reach); x++) {
        for (int y = reach.y; y < rect_bottom(reach); y++) {
            struct point from = point_moved((struct point){ x + 0.5, y + 0.5 }, &back);
            bool is_inside = from.x >= 0 && from.x < mask->size.width && from.y >= 0 &&
                             from.y < mask->size.height;

            if (is_inside && is_set(mask, (int)from.x, (int)from.y, &run) &&
                region_holds(region, from))
                set_pixel(&ends, (uint64_t)x * (uint64_t)moved->size.height + (uint64_t)y);
        }
    }

    uint64_t area = pixel_count(moved->size);

    if (ends.size == 0 || ((uint64_t *)ends.data)[ends.size / sizeof area - 1] < area)
        buffer_add(&ends, &area, sizeof area);
    moved->ends = ends.failed ? NULL : arena_copy(arena, ends.data, ends.size);
    moved->count = ends.size / sizeof area;
    moved->is_packed = mask->is_packed;
    buffer_free(&ends);
    return moved->ends != NULL;
}
