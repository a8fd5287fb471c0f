/* The worker's keys, and its one decode for many results. */
#include "chain/parse.h"
#include "chain/worker.h"
#include "steps/random/draw.h"

#include "unit.h"

enum { STEPS = 2, DRAWS = 2, KEYS = 4000, SIDE = 24 };

static void note_draws(struct draw *draw, const void *args)
{
    double *const *draws = args;

    for (unsigned index = 0; index < DRAWS; index++)
        (*draws)[index] = draw_uniform(draw, 0, 1);
}

static const struct step_type step_drawing = { .name = "draw",
                                               .geometric = true,
                                               .draw = note_draws };

struct draws {
    double at[STEPS][DRAWS];
};

static struct draws draw(uint64_t key, bool is_mask)
{
    struct draws draws;
    double *places[STEPS] = { draws.at[0], draws.at[1] };
    struct step second = {
        &step_drawing, { .args = (void *)&places[1] }, .chance = 1, .place = 1, .is_random = true
    };
    struct step first = { &step_drawing,
                          { .args = (void *)&places[0] },
                          .chance = 1,
                          .is_random = true,
                          .next = &second };
    struct imgpre_chain chain = { .options.plan = { .mask = is_mask, .max_pixels = 1 },
                                  .steps = &first };
    struct worker worker = { .threads = 1, .key = key };
    struct imgpre_error error;
    const struct image image = { .shape = { 1, 1, 1, SAMPLE_U8 } };

    assert_int_equal(worker_open_image(&worker, &chain, &image, &error), IMGPRE_OK);
    worker_free(&worker);
    return draws;
}

static void a_mask_draws_as_its_image_does(void **state)
{
    struct draws image = draw(7, false);
    struct draws mask = draw(7, true);

    (void)state;
    assert_memory_equal(&image, &mask, sizeof image);
}

/* Uniform and independent, each of two fair coins is heads together a quarter of the time. */
static void draws_are_independent_across_keys_steps_and_indices(void **state)
{
    int across_keys = 0;
    int across_steps = 0;
    int across_indices = 0;

    (void)state;
    for (uint64_t key = 0; key < KEYS; key++) {
        struct draws own = draw(key, false);
        bool is_heads = own.at[0][1] < 0.5;

        assert_true(own.at[0][0] >= 0 && own.at[0][0] < 1);
        across_keys += is_heads && draw(key + 1, false).at[0][1] < 0.5;
        across_steps += is_heads && own.at[1][0] < 0.5;
        across_indices += is_heads && own.at[0][0] < 0.5;
    }
    assert_in_range(across_keys, KEYS / 4 - 120, KEYS / 4 + 120);
    assert_in_range(across_steps, KEYS / 4 - 120, KEYS / 4 + 120);
    assert_in_range(across_indices, KEYS / 4 - 120, KEYS / 4 + 120);
}

static void count_rows(const struct stage *stage, const struct view *dst, const struct view *src,
                       void *scratch)
{
    (void)scratch;
    *(int *)stage->state += dst->rect.height;
    view_copy(dst, src);
}

static void plan_counting(struct plan *plan, const void *args)
{
    plan_add(plan,
             &(struct stage){ .access = ACCESS_POINT, .state = (void *)args, .run = count_rows });
}

static void overlapping_tiles_share_the_rows_before_them(void **state)
{
    static const struct step_type counting = { .name = "count", .plan = plan_counting };
    uint8_t pixels[SIDE * SIDE] = { 0 };
    const struct shape shape = { SIDE, SIDE, 1, SAMPLE_U8 };
    const struct image image = { shape, view_packed(pixels, shape) };
    struct worker worker = { .threads = 1 };
    struct imgpre_chain *chain;
    struct imgpre_error error;
    uint8_t tile[8 * 8];
    int rows = 0;
    int tiles = 0;

    (void)state;
    assert_int_equal(chain_parse("tile --size 8 --overlap 4", &chain, &error), IMGPRE_OK);
    chain->steps = &(struct step){ &counting, { .args = &rows }, .next = chain->steps };
    assert_int_equal(worker_open_image(&worker, chain, &image, &error), IMGPRE_OK);
    for (bool has_more = true; has_more; tiles++) {
        assert_int_equal(worker_run_arrays(&worker, (void *[MAX_ARRAYS]){ tile }), IMGPRE_OK);
        assert_int_equal(worker_next(&worker, &has_more), IMGPRE_OK);
    }
    assert_int_equal(tiles, 5 * 5);
    assert_int_equal(rows, SIDE);
    worker_free(&worker);
    chain_free(chain);
}

static void the_public_call_for_one_result_refuses_tiles(void **state)
{
    struct imgpre_chain *chain;

    (void)state;
    assert_int_equal(imgpre_chain_parse("tile --size 8", &chain, NULL), IMGPRE_ERR_ARGUMENT);
    assert_null(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_draws_as_its_image_does),
        cmocka_unit_test(draws_are_independent_across_keys_steps_and_indices),
        cmocka_unit_test(overlapping_tiles_share_the_rows_before_them),
        cmocka_unit_test(the_public_call_for_one_result_refuses_tiles),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
