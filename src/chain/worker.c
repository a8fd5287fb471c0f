#include "chain/worker.h"

#include "base/hash.h"
#include "chain/draws.h"
#include "chain/srgb.h"
#include "codecs/open.h"
#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"

/* Plans from `step` up to the next that cuts, or to the end. */
static enum imgpre_status plan_level(struct worker *worker, struct level *level,
                                     const struct step *step)
{
    const struct imgpre_chain *chain = worker->chain;
    struct plan *plan = &level->plan;
    struct buffer *drawn = worker->notes_draws ? &level->drawn : NULL;

    buffer_clear(&level->drawn);
    for (; step && !step->type->cut && plan->status == IMGPRE_OK; step = step->next) {
        plan->sighting = &(worker->leader ? worker->leader : worker)->sightings[step->place];
        plan_step(chain, step, level->key, plan, drawn);
        if (plan->status != IMGPRE_OK)
            error_prefix(plan->error, "%s", step->type->name);
    }
    level->cutter = step;
    if (!step && chain->ending && plan->status == IMGPRE_OK)
        plan_step(chain, chain->ending, level->key, plan, drawn);
    plan_check_pixels(plan, plan->shape.width, plan->shape.height);
    return plan->status;
}

static bool find_cutout(struct level *level, size_t index)
{
    const struct step *step = level->cutter;
    struct extent size = { level->plan.shape.width, level->plan.shape.height };

    level->index = index;
    return step->type->cut(step->options.args, size, index, &level->cutout);
}

/* The first cutout draws as the uncut image would, so more --copies only add results. */
static uint64_t key_of_cutout(const struct level *outer)
{
    uint64_t cutter_key = hash_next(hash_mix(outer->key), (uint64_t)outer->cutter->place);

    return outer->index ? hash_next(cutter_key, outer->index) : outer->key;
}

/* Starts the next level's plan, on this one's cutout. */
static enum imgpre_status enter_cutout(struct worker *worker)
{
    struct level *outer = &worker->levels[worker->depth++];
    struct level *inner = outer + 1;
    struct plan *plan = &inner->plan;
    struct rect rect = outer->cutout.rect;

    arena_reset(&inner->arena);
    inner->key = key_of_cutout(outer);
    *plan = outer->plan;
    plan->first = plan->last = NULL;
    plan->arena = &inner->arena;
    plan->shape = shape_with_size(plan->shape, rect.width, rect.height);
    plan->supply = (struct supply){ .shared = &outer->rows,
                                    .cutout = rect,
                                    .pixels = view_packed(NULL, plan->shape) };
    if (outer->cutter->type != &step_copies) {
        plan_move(plan, matrix_translate(-rect.x, -rect.y));
        plan_clip(plan);
    }
    return plan_level(worker, inner, outer->cutter->next);
}

static enum imgpre_status refuse_too_many(const struct worker *worker)
{
    return fail(worker->reader.error, IMGPRE_ERR_LIMIT,
                "it would be cut into more than %d results; make them larger", MAX_RESULTS);
}

static enum imgpre_status descend_to_result(struct worker *worker)
{
    while (worker->levels[worker->depth].cutter) {
        struct level *level = &worker->levels[worker->depth];

        if (find_cutout(level, MAX_RESULTS))
            return refuse_too_many(worker);
        find_cutout(level, 0);
        level->rows = (struct shared_rows){ &level->plan, level->cutout.rect.height };
        if (worker->leader)
            find_cutout(level, worker->leader->levels[worker->depth].index);
        TRY(enter_cutout(worker));
    }
    return IMGPRE_OK;
}

/* A mask goes straight to its image's cutout, since that may have passed over some. */
static bool find_next_cutout(struct worker *worker, int depth)
{
    struct level *level = &worker->levels[depth];

    if (!worker->leader)
        return find_cutout(level, level->index + 1);
    for (int outer = 0; outer < depth; outer++) {
        if (worker->levels[outer].index != worker->leader->levels[outer].index)
            return false;
    }
    return find_cutout(level, worker->leader->levels[depth].index);
}

static enum imgpre_status plan_next_result(struct worker *worker, bool *is_found)
{
    *is_found = false;
    for (int depth = worker->depth - 1; depth >= 0; depth--) {
        if (find_next_cutout(worker, depth)) {
            if (++worker->index == MAX_RESULTS)
                return refuse_too_many(worker);
            *is_found = true;
            worker->depth = depth;
            TRY(enter_cutout(worker));
            return descend_to_result(worker);
        }
        TRY(shared_rows_finish(&worker->levels[depth].rows));
    }
    return IMGPRE_OK;
}

/* Given how the planning of a result went. A tile that is passed over costs its image nothing. */
static enum imgpre_status skip_unwanted_tiles(struct worker *worker, enum imgpre_status status,
                                              bool *is_found)
{
    while (worker_plan(worker)->is_passed_over && chain_has_tiles(worker->chain)) {
        worker_plan(worker)->is_passed_over = false;
        status = plan_next_result(worker, is_found);
    }
    return status;
}

static enum imgpre_status plan_first_result(struct worker *worker)
{
    bool is_found = true;

    TRY(skip_unwanted_tiles(worker, descend_to_result(worker), &is_found));
    if (is_found)
        return IMGPRE_OK;
    worker_plan(worker)->is_passed_over = true;
    return fail(worker->reader.error, IMGPRE_ERR_SHAPE, "select takes none of its tiles");
}

enum imgpre_status worker_next(struct worker *worker, bool *is_found)
{
    return skip_unwanted_tiles(worker, plan_next_result(worker, is_found), is_found);
}

static void begin(struct worker *worker, const struct imgpre_chain *chain, struct source *source,
                  struct imgpre_error *error)
{
    const struct chain_options *options = &chain->options;

    worker_close(worker);
    arena_reset(&worker->levels[0].arena);
    worker->chain = chain;
    worker->depth = 0;
    worker->index = 0;

    bool uses_all = !options->bands.count || options->plan.mask || options->srgb;

    for (int c = 0; !uses_all && c < MAX_CHANNELS; c++)
        worker->unused_channels[c] = true;
    for (int i = 0; i < options->bands.count; i++)
        worker->unused_channels[(int)options->bands.values[i]] = false;
    worker->reader = (struct reader){
        .source = source,
        .options = { .max_pixels = options->plan.max_pixels,
                     .mask = options->plan.mask,
                     .everything = options->read_everything,
                     .metadata = worker->keeps_metadata,
                     .unused_channels = uses_all ? NULL : worker->unused_channels,
                     .libjpeg_only = chain->libjpeg_only },
        .frame = worker->frame,
        .arena = &worker->levels[0].arena,
        .dsp = &chain->dsp,
        .error = error,
    };
}

static enum imgpre_status plan_image(struct worker *worker, struct supply supply)
{
    const struct imgpre_chain *chain = worker->chain;
    const struct image_info *info = &worker->reader.info;
    struct level *level = &worker->levels[0];
    struct plan *plan = &level->plan;

    level->key = worker->key;
    *plan = (struct plan){
        .shape = info->shape,
        .traits = { .is_palette = info->is_palette,
                    .labels = info->labels,
                    .no_data = info->metadata.no_data },
        .may_reduce = chain->options.fast_decode && !chain->options.plan.mask,
        .supply = supply,
        .follows_image = worker->leader != NULL,
        .options = &chain->options.plan,
        .dsp = &chain->dsp,
        .threads = worker->threads,
        .strip_rows = chain->strip_rows,
        .arena = &level->arena,
        .error = worker->reader.error,
    };
    if (chain->options.srgb && !chain->options.plan.mask)
        plan_srgb(plan, &worker->reader, &worker->profiles);
    if (!chain->options.plan.mask)
        plan_bands(plan, chain->options.bands);
    if (!chain->options.no_orient)
        plan_orient(plan, (enum orientation)info->metadata.orientation);
    /* Coordinates that users hold refer to the image as viewers show it. */
    plan->transform = matrix_identity();
    plan->source_size = (struct extent){ plan->shape.width, plan->shape.height };

    TRY(plan_level(worker, level, chain->steps));
    return plan_first_result(worker);
}

enum imgpre_status worker_open(struct worker *worker, const struct imgpre_chain *chain,
                               struct source *source, struct imgpre_error *error)
{
    struct reader *reader = &worker->reader;

    begin(worker, chain, source, error);
    TRY(reader_open(reader));
    if (reader->decoded.data)
        return plan_image(worker, (struct supply){ .pixels = reader->decoded });
    return plan_image(worker, (struct supply){ .reader = reader,
                                               .pixels = view_packed(NULL, reader->info.shape) });
}

enum imgpre_status worker_open_image(struct worker *worker, const struct imgpre_chain *chain,
                                     const struct image *image, struct imgpre_error *error)
{
    struct shape shape = image->shape;

    begin(worker, chain, NULL, error);
    TRY(check_shape_size(shape, chain->options.plan.max_pixels, error));
    if (chain->options.plan.mask && (shape.channels != 1 || shape.type == SAMPLE_F32))
        return fail(error, IMGPRE_ERR_SHAPE, "a --mask has one channel of u8 or u16");
    worker->reader.info = (struct image_info){ .shape = shape, .metadata.orientation = 1 };
    return plan_image(worker, (struct supply){ .pixels = image->view });
}

struct matrix worker_whole_move(struct worker *worker)
{
    const struct image_info *info = worker_info(worker);
    int orientation =
        worker->chain->options.no_orient ? ORIENT_UPRIGHT : info->metadata.orientation;
    struct extent size = { info->shape.width, info->shape.height };

    return matrix_then(orientation_matrix((enum orientation)orientation, size),
                       worker_plan(worker)->transform);
}

bool worker_reshapes(struct worker *worker)
{
    struct shape read = worker_info(worker)->shape;
    struct shape made = worker_plan(worker)->shape;

    return !matrix_is_identity(worker_whole_move(worker)) || made.width != read.width ||
           made.height != read.height || made.channels != read.channels ||
           worker->chain->options.bands.count > 0;
}

void worker_get_suffix(const struct worker *worker, char suffix[LONGEST_SUFFIX + 1])
{
    *suffix = '\0';
    for (int depth = 0; depth < worker->depth; depth++)
        suffix = stpcpy(suffix, worker->levels[depth].cutout.suffix);
}

static void format_drawn_steps(const struct worker *worker, struct buffer *out)
{
    for (int depth = 0; depth <= worker->depth; depth++) {
        const struct level *level = &worker->levels[depth];
        struct rect rect = level->cutout.rect;

        out->failed |= level->drawn.failed;
        buffer_add_text(out, buffer_text(&level->drawn));
        if (level->cutter && level->cutter->type != &step_copies)
            buffer_printf(out, " + crop --box %d,%d,%d,%d", rect.x, rect.y, rect.width,
                          rect.height);
    }
}

void worker_format_drawn(const struct worker *worker, struct buffer *out)
{
    struct param_set common = worker->chain->option_set;
    struct buffer steps = { 0 };

    format_drawn_steps(worker, &steps);
    out->failed |= steps.failed;
    buffer_add_text(out, steps.size ? buffer_text(&steps) + strlen(" + ") : "convert");
    buffer_free(&steps);

    param_forget(&common, "copies");
    if (!worker->chain->options.plan.mask)
        param_forget(&common, "mask-fill");
    /* Cutouts share one decode, which no step after the cut can reduce. */
    if (worker->depth > 0 && worker->levels[0].plan.may_reduce)
        param_forget(&common, "fast-decode");
    param_set_format(out, &common);
}

void worker_get_warnings(const struct worker *worker, struct warnings *warnings)
{
    for (int depth = 0; depth <= worker->depth; depth++) {
        for (int i = 0; i < MAX_WARNINGS; i++)
            warnings_add(warnings, worker->levels[depth].plan.warnings.texts[i]);
    }
}

void worker_describe(const struct worker *worker, struct result_arrays *result)
{
    const struct step *ending = worker->chain->ending;
    const struct plan *plan = &worker->levels[worker->depth].plan;

    if (ending)
        ending->type->sink->describe(ending->options.args, plan, result);
    else
        *result = arrays_of_image(plan->shape, sample_dtype(plan->shape.type), IMGPRE_NHWC);
}

enum imgpre_status worker_run_arrays(struct worker *worker, void *const data[MAX_ARRAYS])
{
    const struct step *ending = worker->chain->ending;
    struct plan *plan = worker_plan(worker);

    if (ending)
        return ending->type->sink->run(ending->options.args, plan, data);
    return engine_run(plan, &(struct target){ .pixels = view_packed(data[0], plan->shape) });
}

void worker_close(struct worker *worker)
{
    reader_close(&worker->reader);
    worker->chain = NULL;
}

void worker_free(struct worker *worker)
{
    worker_close(worker);
    playback_free(&worker->playback);
    profile_cache_free(&worker->profiles);
    for (size_t i = 0; i < COUNT_OF(worker->levels); i++) {
        arena_free(&worker->levels[i].arena);
        buffer_free(&worker->levels[i].drawn);
    }
}
