/* The entry points of imgpre.h: they check their arguments, and leave the work to the worker. */
#include <stdlib.h>
#include <string.h>

#include "api/public.h"
#include "base/dtype.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "chain/parse.h"
#include "chain/worker.h"

struct imgpre_worker {
    struct worker inner;
    struct source source;
    struct imgpre_error error; /* its own, since the caller may pass another to each call */
    struct buffer warnings, drawn;
};

const char *imgpre_version(void)
{
    return IMGPRE_VERSION;
}

static struct imgpre_chain_info describe_chain(const struct imgpre_chain *chain)
{
    const struct tensorize *tensorize = chain_tensorize(chain);

    return (struct imgpre_chain_info){
        .recipe = buffer_text(&chain->recipe),
        .warning = chain->warning,
        .model_class = tensorize ? tensorize->processor.class_name : NULL,
        .is_random = chain->is_random,
        .is_mask = chain->options.plan.mask,
        .ends_in_tensorize = tensorize != NULL,
    };
}

enum imgpre_status imgpre_chain_parse(const char *text, struct imgpre_chain **chain,
                                      struct imgpre_error *error)
{
    TRY(require(chain, "chain", error));
    *chain = NULL;
    TRY(require(text, "text", error));
    TRY(chain_parse(text, chain, error));
    (*chain)->info = describe_chain(*chain);
    if ((*chain)->cut_count == 0)
        return IMGPRE_OK;

    chain_free(*chain);
    *chain = NULL;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "tile and --copies give many results for an image, and a run only one; "
                "use a loader, or crop --box, or run it again with another seed");
}

void imgpre_chain_free(struct imgpre_chain *chain)
{
    chain_free(chain);
}

const struct imgpre_chain_info *imgpre_chain_describe(const struct imgpre_chain *chain)
{
    return chain ? &chain->info : NULL;
}

enum imgpre_status imgpre_worker_new(int threads, struct imgpre_worker **worker,
                                     struct imgpre_error *error)
{
    TRY(require(worker, "worker", error));
    *worker = NULL;
    if (threads < 1 || threads > MAX_THREADS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "threads must be from 1 to %d", MAX_THREADS);
    *worker = calloc(1, sizeof **worker);
    if (!*worker)
        return fail_memory(error);
    (*worker)->inner.threads = threads;
    (*worker)->inner.notes_draws = true;
    return imgpre_worker_seed(*worker, 0, 0, "", error);
}

enum imgpre_status imgpre_worker_seed(struct imgpre_worker *worker, uint64_t seed, uint64_t epoch,
                                      const char *name, struct imgpre_error *error)
{
    TRY(require(worker, "worker", error));
    TRY(require(name, "name", error));
    worker->inner.key = hash_item_key(seed, epoch, name);
    return IMGPRE_OK;
}

void imgpre_worker_free(struct imgpre_worker *worker)
{
    if (!worker)
        return;
    worker_free(&worker->inner);
    source_free(&worker->source);
    buffer_free(&worker->warnings);
    buffer_free(&worker->drawn);
    free(worker);
}

void imgpre_close(struct imgpre_worker *worker)
{
    if (!worker)
        return;
    worker_close(&worker->inner);
    source_close(&worker->source);
}

/* Patches and tiles count as rows of their last axis. */
static void describe_sides(struct imgpre_result *result, const struct tensor_shape *pixels)
{
    const int64_t *sizes = pixels->sizes;

    if (result->format == IMGPRE_ND) {
        result->width = (int)sizes[pixels->rank - 1];
        result->height = (int)(tensor_shape_count(pixels, 0) / (size_t)result->width);
        result->channels = 1;
    } else {
        int rows_axis = result->format == IMGPRE_NCHW ? 2 : 1;

        result->width = (int)sizes[rows_axis + 1];
        result->height = (int)sizes[rows_axis];
        result->channels = (int)sizes[result->format == IMGPRE_NCHW ? 1 : 3];
    }
}

static struct imgpre_result describe_result(struct worker *worker)
{
    const struct plan *plan = worker_plan(worker);
    struct result_arrays arrays;

    worker_describe(worker, &arrays);

    const struct tensor_shape *pixels = &arrays.set.at[0].shape;
    struct imgpre_result result = {
        .size = tensor_shape_bytes(pixels, 0),
        .dtype = pixels->dtype,
        .format = arrays.format,
        .source_width = worker_upright(worker).width,
        .source_height = worker_upright(worker).height,
    };

    describe_sides(&result, pixels);
    memcpy(result.transform, plan->transform.at, sizeof result.transform);
    return result;
}

static enum imgpre_status begin_open(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                                     const struct imgpre_result *result, struct imgpre_error *error)
{
    TRY(require(worker, "worker", error));
    imgpre_close(worker);
    buffer_clear(&worker->warnings);
    TRY(require(chain, "chain", error));
    return require(result, "result", error);
}

static enum imgpre_status end_open(struct imgpre_worker *worker, enum imgpre_status status,
                                   struct imgpre_result *result, struct imgpre_error *error)
{
    if (status != IMGPRE_OK) {
        imgpre_close(worker);
        return fail(error, status, "%s", worker->error.message);
    }
    *result = describe_result(&worker->inner);
    return IMGPRE_OK;
}

enum imgpre_status imgpre_open_file(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                                    const char *path, struct imgpre_result *result,
                                    struct imgpre_error *error)
{
    TRY(begin_open(worker, chain, result, error));
    TRY(require(path, "path", error));

    enum imgpre_status status = source_open_path(&worker->source, path, &worker->error);

    if (status == IMGPRE_OK)
        status = worker_open(&worker->inner, chain, &worker->source, &worker->error);
    return end_open(worker, status, result, error);
}

enum imgpre_status imgpre_open_bytes(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                                     const void *bytes, size_t size, struct imgpre_result *result,
                                     struct imgpre_error *error)
{
    TRY(begin_open(worker, chain, result, error));
    if (size > 0)
        TRY(require(bytes, "bytes", error));
    source_open_memory(&worker->source, bytes, size);
    return end_open(worker, worker_open(&worker->inner, chain, &worker->source, &worker->error),
                    result, error);
}

static enum imgpre_status describe_pixels(const struct imgpre_pixels *pixels, struct image *image,
                                          struct imgpre_error *error)
{
    struct shape shape = color_shape(pixels->width, pixels->height, pixels->channels, SAMPLE_U8);

    TRY(require(pixels->data, "pixels->data", error));
    if (!sample_from_dtype(pixels->dtype, &shape.type))
        return fail(error, IMGPRE_ERR_ARGUMENT, "pixels->dtype must be u8, u16 or f32");
    if (shape.width < 1 || shape.height < 1 || shape.channels < 1 || shape.channels > MAX_CHANNELS)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "pixels must be at least 1x1, with 1 to %d channels", MAX_CHANNELS);

    *image = (struct image){ shape, view_packed((void *)pixels->data, shape) };
    if (pixels->stride && pixels->stride < image->view.stride &&
        pixels->stride > -image->view.stride)
        return fail(error, IMGPRE_ERR_ARGUMENT, "pixels->stride is shorter than a row");
    if (((uintptr_t)pixels->data | (uintptr_t)pixels->stride) % sample_size(shape.type) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "pixels are not aligned for their dtype");
    if (pixels->stride)
        image->view.stride = pixels->stride;
    return IMGPRE_OK;
}

enum imgpre_status imgpre_open_pixels(struct imgpre_worker *worker,
                                      const struct imgpre_chain *chain,
                                      const struct imgpre_pixels *pixels,
                                      struct imgpre_result *result, struct imgpre_error *error)
{
    struct image image;

    TRY(begin_open(worker, chain, result, error));
    TRY(require(pixels, "pixels", error));
    TRY(describe_pixels(pixels, &image, error));
    return end_open(worker, worker_open_image(&worker->inner, chain, &image, &worker->error),
                    result, error);
}

static enum imgpre_status require_image(const struct imgpre_worker *worker,
                                        struct imgpre_error *error)
{
    TRY(require(worker, "worker", error));
    if (!worker_is_open(&worker->inner))
        return fail(error, IMGPRE_ERR_ARGUMENT, "the worker has no open image");
    return IMGPRE_OK;
}

enum imgpre_status imgpre_describe_draws(struct imgpre_worker *worker, const char **text,
                                         struct imgpre_error *error)
{
    TRY(require_image(worker, error));
    TRY(require(text, "text", error));
    buffer_clear(&worker->drawn);
    worker_format_drawn(&worker->inner, &worker->drawn);
    *text = buffer_text(&worker->drawn);
    return buffer_status(&worker->drawn, error);
}

enum imgpre_status imgpre_describe_arrays(struct imgpre_worker *worker,
                                          struct imgpre_array arrays[IMGPRE_MAX_ARRAYS], int *count,
                                          struct imgpre_error *error)
{
    struct result_arrays result;

    TRY(require_image(worker, error));
    TRY(require(arrays, "arrays", error));
    TRY(require(count, "count", error));
    worker_describe(&worker->inner, &result);

    const struct tensorize *tensorize = chain_tensorize(worker->inner.chain);
    /* With a zero point, zeros would not stand for 0. */
    bool pads = tensorize && tensorize->processor.pads_batch && !tensorize->quantising.zero_point;

    *count = result.set.count;
    for (int i = 0; i < *count; i++) {
        arrays[i] = public_array(&result.set.at[i], NULL);
        arrays[i].is_ragged |= pads;
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_room(const struct imgpre_array *out,
                                     const struct named_array *array, struct imgpre_error *error)
{
    size_t size = tensor_shape_bytes(&array->shape, 0);

    if (out->size < size)
        return fail(error, IMGPRE_ERR_ARGUMENT, "size is %zu, but the result has %zu bytes of %s",
                    out->size, size, array->name);
    if ((uintptr_t)out->data % dtype_size(array->shape.dtype) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "out is not aligned for the dtype of %s",
                    array->name);
    return IMGPRE_OK;
}

static enum imgpre_status note_warnings(struct imgpre_worker *worker)
{
    struct dropped dropped = worker_info(&worker->inner)->dropped;
    const char *blemish = worker_blemish(&worker->inner);
    const struct warnings *planned = &worker_plan(&worker->inner)->warnings;

    if (dropped.pages || dropped.frames)
        buffer_printf(&worker->warnings, "%s\n", dropped_text(dropped));
    if (*blemish)
        buffer_printf(&worker->warnings, "%s\n", blemish);
    for (int i = 0; i < MAX_WARNINGS && planned->texts[i]; i++)
        buffer_printf(&worker->warnings, "%s\n", planned->texts[i]);
    return buffer_status(&worker->warnings, &worker->error);
}

enum imgpre_status imgpre_run_arrays(struct imgpre_worker *worker,
                                     const struct imgpre_array *arrays, int count,
                                     struct imgpre_error *error)
{
    struct result_arrays result;
    void *data[MAX_ARRAYS] = { 0 };

    TRY(require(arrays, "arrays", error));
    TRY(require_image(worker, error));
    worker_describe(&worker->inner, &result);
    if (count < 1 || count > result.set.count)
        return fail(error, IMGPRE_ERR_ARGUMENT, "count must be from 1 to %d", result.set.count);
    TRY(require(arrays[0].data, "arrays[0].data", error));
    for (int i = 0; i < count; i++) {
        data[i] = arrays[i].data;
        if (data[i])
            TRY(check_room(&arrays[i], &result.set.at[i], error));
    }

    struct parallel_scope scope;

    parallel_enter(&scope);

    enum imgpre_status status = worker_run_arrays(&worker->inner, data);

    parallel_leave(&scope);
    if (status == IMGPRE_OK)
        status = note_warnings(worker);
    imgpre_close(worker);
    return status == IMGPRE_OK ? status : fail(error, status, "%s", worker->error.message);
}

enum imgpre_status imgpre_run(struct imgpre_worker *worker, void *out, size_t size,
                              struct imgpre_error *error)
{
    TRY(require(worker, "worker", error));
    TRY(require(out, "out", error));
    return imgpre_run_arrays(worker, &(struct imgpre_array){ .data = out, .size = size }, 1, error);
}

const char *imgpre_run_warnings(const struct imgpre_worker *worker)
{
    return worker && worker->warnings.size > 0 ? buffer_text(&worker->warnings) : NULL;
}
