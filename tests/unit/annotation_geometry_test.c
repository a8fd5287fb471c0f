/* Polygons, run-length masks, skeletons and rounded numbers, against plain models. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"
#include "items/annotations/run_mask.h"
#include "items/annotations/skeleton.h"
#include "unit.h"

static double draw(uint64_t *state, double scale)
{
    return (double)(hash_mix(++*state) >> 11) * 0x1p-53 * scale;
}

static bool is_inside(const struct polygon *list, struct point point)
{
    bool inside = false;

    for (; list; list = list->next) {
        for (size_t i = 0, j = list->count - 1; i < list->count; j = i++) {
            struct point a = list->points[i], b = list->points[j];

            if ((a.y > point.y) != (b.y > point.y) &&
                point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x))
                inside = !inside;
        }
    }
    return inside;
}

static void clipping_keeps_exactly_the_points_in_both(void **state)
{
    struct arena arena = { 0 };
    uint64_t seed = 0;
    int hits = 0;

    (void)state;
    for (int round = 0; round < 500; round++) {
        struct point points[12];
        struct half_plane sides[3];
        struct polygon tangle = { points, 3 + round % 10, NULL };
        struct region region = { sides, COUNT_OF(sides) };
        struct polygon *clipped;

        for (size_t i = 0; i < COUNT_OF(points); i++)
            points[i] = (struct point){ draw(&seed, 20) - 10, draw(&seed, 20) - 10 };
        for (size_t i = 0; i < COUNT_OF(sides); i++)
            sides[i] =
                (struct half_plane){ draw(&seed, 2) - 1, draw(&seed, 2) - 1, draw(&seed, 5) };
        assert_true(polygon_clip(&tangle, region, &arena, &clipped));
        for (int i = 0; i < 200; i++) {
            struct point point = { draw(&seed, 20) - 10, draw(&seed, 20) - 10 };
            bool expected = is_inside(&tangle, point) && region_holds(region, point);

            assert_int_equal(is_inside(clipped, point), expected);
            hits += expected;
        }
        arena_reset(&arena);
    }
    assert_true(hits > 5000);
    arena_free(&arena);
}

static void assert_bounds(struct bounds bounds, double x0, double y0, double x1, double y1)
{
    assert_float_equal(bounds.x0, x0, 1e-6);
    assert_float_equal(bounds.y0, y0, 1e-6);
    assert_float_equal(bounds.x1, x1, 1e-6);
    assert_float_equal(bounds.y1, y1, 1e-6);
}

static const struct half_plane quadrant_sides[] = { { 1, 0, 0 }, { 0, 1, 0 } };
static const struct region quadrant = { quadrant_sides, 2 };

static void a_hook_round_a_corner_leaves_only_its_tip(void **state)
{
    struct point hook[] = { { 2, 6 },  { -2, 6 },  { -2, -2 }, { 5, -2 },
                            { 5, -4 }, { -4, -4 }, { -4, 8 },  { 2, 8 } };
    struct arena arena = { 0 };
    struct polygon *clipped;

    (void)state;
    assert_true(
        polygon_clip(&(struct polygon){ hook, COUNT_OF(hook) }, quadrant, &arena, &clipped));
    assert_bounds(polygon_bounds(clipped), 0, 6, 2, 8);
    assert_float_equal(polygon_area(clipped), 4, 1e-6);
    arena_free(&arena);
}

static void a_thread_to_a_lost_piece_goes_too(void **state)
{
    struct point tied[] = { { 5, 5 },  { 7, 5 },  { 7, 7 },  { 5, 7 }, { 5, 5 },
                            { -3, 1 }, { -5, 1 }, { -5, 3 }, { -3, 1 } };
    struct arena arena = { 0 };
    struct polygon *clipped;

    (void)state;
    assert_true(
        polygon_clip(&(struct polygon){ tied, COUNT_OF(tied) }, quadrant, &arena, &clipped));
    assert_bounds(polygon_bounds(clipped), 5, 5, 7, 7);
    arena_free(&arena);
}

static void packed_runs_are_those_of_pycocotools(void **state)
{
    static const char text[] = "03Xo0U1jPOiNh4";
    static const int64_t lengths[] = { 0, 3, 1000, 40, 2, 1, 154 };
    struct run_mask mask = { .size = { 40, 30 } };
    struct arena arena = { 0 };
    struct buffer packed = { 0 };

    (void)state;
    assert_int_equal(run_mask_unpack(&mask, text, &arena, NULL), IMGPRE_OK);
    assert_int_equal(mask.count, COUNT_OF(lengths));
    for (size_t i = 0; i < mask.count; i++)
        assert_int_equal(run_mask_length(&mask, i), lengths[i]);
    run_mask_pack(&mask, &packed);
    assert_string_equal(buffer_text(&packed), text);

    mask.size.width++;
    assert_int_equal(run_mask_unpack(&mask, text, &arena, NULL), IMGPRE_ERR_DATA);
    assert_int_equal(run_mask_unpack(&mask, "0o", &arena, NULL), IMGPRE_ERR_DATA);
    buffer_free(&packed);
    arena_free(&arena);
}

static void a_transposed_mask_has_the_same_pixels(void **state)
{
    static const int64_t lengths[] = { 2, 9, 1, 1, 10, 5, 6, 1 };
    static const struct half_plane left = { -1, 0, 6 };
    const struct matrix transpose = matrix_affine(0, 1, 0, 1, 0, 0);
    struct run_mask mask = { .size = { 7, 5 } }, moved = { .size = { 5, 7 } };
    struct arena arena = { 0 };

    (void)state;
    assert_int_equal(run_mask_from_lengths(&mask, lengths, COUNT_OF(lengths), &arena, NULL), 0);
    assert_true(run_mask_move(&mask, (struct region){ &left, 1 }, &transpose, &arena, &moved));
    for (int x = 0; x < 7; x++) {
        for (int y = 0; y < 5; y++)
            assert_int_equal(run_mask_holds(&moved, y, x), x < 6 && run_mask_holds(&mask, x, y));
    }
    assert_float_equal(run_mask_coverage(&mask, (struct region){ &left, 1 }).area, 15, 0);
    assert_bounds(run_mask_coverage(&moved, (struct region){ 0 }).bounds, 0, 0, 5, 6);
    arena_free(&arena);
}

static void a_run_of_many_columns_is_measured_at_once(void **state)
{
    const int64_t side = MAX_SIDE;
    const int64_t lengths[] = { side + 5, 100000000 * side, (side - 100000001) * side - 5 };
    struct run_mask mask = { .size = { MAX_SIDE, MAX_SIDE } };
    struct arena arena = { 0 };

    (void)state;
    assert_int_equal(run_mask_from_lengths(&mask, lengths, COUNT_OF(lengths), &arena, NULL), 0);

    struct coverage coverage = run_mask_coverage(&mask, (struct region){ 0 });

    assert_true(fabs(coverage.area - (double)lengths[1]) < 16);
    assert_true(coverage.bounds.x0 == 1 && coverage.bounds.x1 == 100000002);
    assert_true(coverage.bounds.y0 == 0 && coverage.bounds.y1 == MAX_SIDE);
    arena_free(&arena);
}

static void left_and_right_are_paired_in_any_spelling(void **state)
{
    static const size_t expected[] = { 0, 2, 1, 4, 3, 6, 5, 8, 7, 9, 11, 10 };
    struct skeleton skeleton;
    struct arena arena = { 0 };

    (void)state;
    assert_int_equal(skeleton_parse(&skeleton,
                                    "lip,Left_Eye,right_eye,LEar,REar,leg_l,leg_r,rear_left_paw,"
                                    "rear_right_paw,left_alone,l_lip,r_lip",
                                    &arena, NULL),
                     IMGPRE_OK);
    assert_memory_equal(skeleton.mirror, expected, sizeof expected);

    skeleton_from_names(&skeleton, coco_person.names, coco_person.count, &arena, NULL);
    assert_memory_equal(skeleton.mirror, coco_person.mirror, coco_person.count * sizeof(size_t));
    assert_int_equal(skeleton_parse(&skeleton, "[0, 2, 1]", &arena, NULL), IMGPRE_OK);
    assert_int_equal(skeleton_parse(&skeleton, "1,2,0", &arena, NULL), IMGPRE_ERR_ARGUMENT);
    arena_free(&arena);
}

static void quick_numbers_agree_with_the_c_library(void **state)
{
    uint64_t seed = 0;

    (void)state;
    for (int i = 0; i < 20000; i++) {
        double value = draw(&seed, pow(10, i % 9 - 3)) * (i % 4 ? 1 : -1);
        char text[40];
        double parsed;

        snprintf(text, sizeof text, "%.*f", i % 8, value);
        assert_true(number_parse_span(text, strlen(text), &parsed));
        assert_true(parsed == strtod(text, NULL));
        assert_true(parsed == strtod(number_format_rounded(value, i % 8).text, NULL));
    }
    assert_string_equal(number_format_rounded(-0.00001, 4).text, "0");
    assert_string_equal(number_format_rounded(120.50, 4).text, "120.5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clipping_keeps_exactly_the_points_in_both),
        cmocka_unit_test(a_hook_round_a_corner_leaves_only_its_tip),
        cmocka_unit_test(a_thread_to_a_lost_piece_goes_too),
        cmocka_unit_test(packed_runs_are_those_of_pycocotools),
        cmocka_unit_test(a_transposed_mask_has_the_same_pixels),
        cmocka_unit_test(a_run_of_many_columns_is_measured_at_once),
        cmocka_unit_test(left_and_right_are_paired_in_any_spelling),
        cmocka_unit_test(quick_numbers_agree_with_the_c_library),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
