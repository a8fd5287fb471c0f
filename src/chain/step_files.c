#include "chain/step_files.h"

#include "base/dtype.h"
#include "base/hash.h"
#include "base/path.h"
#include "chain/loaded_files.h"
#include "chain/worker.h"
#include "engine/stages/pixels.h"
#include "io/text/number_file.h"
#include "tensor/files/tensor_file.h"

static enum imgpre_status remember(struct imgpre_chain *chain, struct chain_file file,
                                   struct imgpre_error *error)
{
    file.path = arena_text(&chain->arena, file.path, strlen(file.path));
    file.next = chain->files;

    const struct chain_file *kept = arena_copy(&chain->arena, &file, sizeof file);

    if (!kept || !file.path)
        return fail_memory(error);
    chain->files = kept;
    return IMGPRE_OK;
}

/* A step with ranges is set up several times, each with plain options, and reads its files once. */
static bool is_tried_out(const struct step_setup *setup)
{
    return !setup->options->takes_ranges;
}

static enum imgpre_status decode_image(struct imgpre_chain *chain, struct worker *worker,
                                       struct source *source, struct image *image,
                                       struct imgpre_error *error)
{
    /* A chain of no steps: the image is turned upright as the inputs are, and is never a mask. */
    struct imgpre_chain plain = { .dsp = chain->dsp, .options = chain->options };

    plain.options.plan.mask = false;
    plain.options.bands.count = 0;
    TRY(worker_open(worker, &plain, source, error));
    /* One gray serves whichever bands are picked. */
    if (shape_colors(worker_plan(worker)->shape) > 1)
        plan_bands(worker_plan(worker), chain->options.bands);
    plan_colors(worker_plan(worker));
    image->shape = worker_plan(worker)->shape;
    TRY(view_alloc(&image->view, &chain->arena, shape_rect(image->shape),
                   shape_pixel_size(image->shape), error));
    return engine_run(worker_plan(worker), &(struct target){ .pixels = image->view });
}

static enum imgpre_status load_image(const struct step_setup *setup, const char *path,
                                     struct image *image)
{
    struct imgpre_chain *chain = setup->loader;
    struct worker worker = { .threads = 1 };
    struct imgpre_error error;
    struct source source = { 0 };

    if (is_tried_out(setup) && loaded_image(chain, path, image))
        return IMGPRE_OK;

    enum imgpre_status status = source_open_path(&source, path, &error);

    if (status == IMGPRE_OK)
        status = decode_image(chain, &worker, &source, image, &error);
    worker_free(&worker);
    source_free(&source);
    if (status != IMGPRE_OK)
        return fail(setup->error, status, "%s: %s", path, error.message);
    for (int y = 0; y < image->shape.height; y++)
        chain->fingerprint =
            hash_bytes(chain->fingerprint, view_row(&image->view, y), shape_row_size(image->shape));
    return remember(chain, (struct chain_file){ path, .image = *image }, setup->error);
}

static enum imgpre_status load_table(const struct step_setup *setup, const char *path,
                                     struct number_table *table)
{
    struct imgpre_chain *chain = setup->loader;

    if (is_tried_out(setup) && loaded_table(chain, path, table))
        return IMGPRE_OK;
    TRY(number_table_read(path, &chain->arena, table, setup->error));
    chain->fingerprint = hash_bytes(chain->fingerprint + table->columns, table->values,
                                    table->rows * table->columns * sizeof *table->values);
    return remember(chain, (struct chain_file){ path, .table = *table }, setup->error);
}

static enum imgpre_status read_vector(struct imgpre_chain *chain, struct source *source,
                                      size_t count, float *values, struct imgpre_error *error)
{
    struct tensor_file file;

    TRY(tensor_file_open(&file, source, NULL, error));
    if (file.shape.rank != 1 || (size_t)file.shape.sizes[0] != count)
        return fail(error, IMGPRE_ERR_ARGUMENT, "it must have one axis, of %zu values", count);
    if (!dtype_is_float(file.shape.dtype))
        return fail(error, IMGPRE_ERR_ARGUMENT, "it holds %s, not floats",
                    dtype_name(file.shape.dtype));

    void *stored = arena_alloc(&chain->arena, count, dtype_size(file.shape.dtype));

    if (!stored)
        return fail_memory(error);
    TRY(tensor_file_read(&file, 0, (int64_t)count, stored, error));
    chain->dsp.tensor.widen(values, stored, count, file.shape.dtype);
    return IMGPRE_OK;
}

static enum imgpre_status read_vector_file(struct imgpre_chain *chain, const char *path,
                                           size_t count, float *values, struct imgpre_error *error)
{
    struct source source = { 0 };
    enum imgpre_status status = source_open_path(&source, path, error);

    if (status == IMGPRE_OK)
        status = read_vector(chain, &source, count, values, error);
    source_free(&source);
    if (status != IMGPRE_OK) {
        error_prefix(error, "%s", path);
        return status;
    }
    chain->fingerprint = hash_bytes(chain->fingerprint, values, count * sizeof *values);
    return remember(chain, (struct chain_file){ path }, error);
}

enum imgpre_status step_files_vector(struct imgpre_chain *chain, const char *option,
                                     const char *text, size_t count, float **values,
                                     struct imgpre_error *error)
{
    const struct param list = {
        .name = option, .type = PARAM_NUMBERS, .max_count = 1 << 20, .min = -1e30, .max = 1e30
    };
    struct numbers numbers;

    *values = arena_alloc(&chain->arena, count, sizeof **values);
    if (!*values)
        return fail_memory(error);
    if (path_ends_with(text, ".npy")) {
        enum imgpre_status status = read_vector_file(chain, text, count, *values, error);

        if (status != IMGPRE_OK)
            error_prefix(error, "--%s", option);
        return status;
    }

    TRY(param_parse(&list, text, &numbers, &chain->arena, error));
    if (numbers.count != 1 && (size_t)numbers.count != count)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s has %d values for %zu channels; give one, or one for each", option,
                    numbers.count, count);
    for (size_t i = 0; i < count; i++)
        (*values)[i] = (float)numbers.values[numbers.count == 1 ? 0 : i];
    return IMGPRE_OK;
}

static enum imgpre_status load_vector(const struct step_setup *setup, const char *option,
                                      const char *text, size_t count, float **values)
{
    return step_files_vector(setup->loader, option, text, count, values, setup->error);
}

static enum imgpre_status note_file(const struct step_setup *setup, const char *path)
{
    return remember(setup->loader, (struct chain_file){ path }, setup->error);
}

static enum imgpre_status warn(const struct step_setup *setup, const char *text)
{
    struct imgpre_chain *chain = setup->loader;

    chain->warning = arena_text(&chain->arena, text, strlen(text));
    return chain->warning ? IMGPRE_OK : fail_memory(setup->error);
}

struct step_setup step_files_setup(struct imgpre_chain *chain, const struct param_set *options,
                                   struct imgpre_error *error)
{
    return (struct step_setup){ .options = options,
                                .is_mask = chain->options.plan.mask,
                                .arena = &chain->arena,
                                .error = error,
                                .load_image = load_image,
                                .load_table = load_table,
                                .load_vector = load_vector,
                                .note_file = note_file,
                                .warn = warn,
                                .loader = chain };
}
