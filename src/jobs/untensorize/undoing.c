#include "jobs/untensorize/undoing.h"

#include "base/dtype.h"
#include "base/hash.h"

static enum imgpre_status override(double *values, const char *option, struct numbers typed,
                                   int channels, struct imgpre_error *error)
{
    if (typed.count > 1 && typed.count != channels)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s has %d values for %d channels; type one value, or one for each", option,
                    typed.count, channels);
    for (int c = 0; c < channels && typed.count; c++)
        values[c] = typed.values[typed.count == 1 ? 0 : c];
    return IMGPRE_OK;
}

static enum imgpre_status settle_scaling(struct scaling *scaling, struct restoring *how,
                                         const struct sidecar *sidecar,
                                         const struct untensorize_options *typed,
                                         struct imgpre_error *error)
{
    bool is_typed = typed->preset || typed->divide || typed->mean.count || typed->std.count;
    int channels = (int)how->picture.channels;

    if (is_typed && !dtype_is_scaled(how->dtype))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a tensor of %s holds pixels as they are, with no scaling to undo",
                    dtype_name(how->dtype));
    if (typed->preset && channels != 3)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--preset is for 3 channels, not %d", channels);

    how->stretches = typed->stretch || (sidecar->groups && !is_typed);
    *scaling = sidecar->has_tensor ? sidecar->scaling : (struct scaling){ 0 };
    for (int c = 0; c < MAX_CHANNELS && !sidecar->has_tensor; c++)
        scaling->std[c] = 1;
    for (int c = 0; c < channels && typed->preset; c++) {
        scaling->divide = typed->preset->divide;
        scaling->mean[c] = typed->preset->mean[reorder_channel(c, channels, how->order)];
        scaling->std[c] = typed->preset->std[reorder_channel(c, channels, how->order)];
    }
    if (typed->divide)
        scaling->divide = typed->divide;
    TRY(override(scaling->mean, "mean", typed->mean, channels, error));
    TRY(override(scaling->std, "std", typed->std, channels, error));

    /* Dequantising is one more shift and factor. */
    for (int c = 0; c < channels && sidecar->quantising.scale > 0; c++) {
        scaling->std[c] *= sidecar->quantising.scale;
        scaling->mean[c] -= sidecar->quantising.zero_point * scaling->std[c];
    }
    return IMGPRE_OK;
}

static bool scalings_equal(const struct scaling *a, const struct scaling *b)
{
    for (int c = 0; c < MAX_CHANNELS; c++) {
        if (a->mean[c] != b->mean[c] || a->std[c] != b->std[c])
            return false;
    }
    return a->divide == b->divide;
}

/* A scaling is large, and the tensors of a folder all have the same. */
static enum imgpre_status keep_scaling(struct tensor_list *list, const struct scaling *scaling,
                                       struct imgpre_error *error)
{
    if (!list->last_scaling || !scalings_equal(list->last_scaling, scaling))
        list->last_scaling = arena_copy(&list->arena, scaling, sizeof *scaling);
    return list->last_scaling ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status settle_restoring(struct tensor_list *list,
                                           const struct tensor_input *input,
                                           struct listed_tensor *tensor, struct imgpre_error *error)
{
    const struct untensorize_options *typed = list->options;
    enum layout layout = typed->has_layout ? typed->layout : layout_of(input);
    struct restoring *how = &tensor->how;
    struct scaling scaling;

    tensor->file = input->file;
    tensor->is_mask = input->sidecar.is_mask || dtype_holds_labels(input->file.shape.dtype);
    if (input->sidecar.form == FORM_PATCHES)
        return tensor_input_refuse_shape(
            input, "holds patches, not images; tensorize --preview shows what they were cut from",
            error);
    if (input->sidecar.form == FORM_TILES)
        shape_join_tiles(&tensor->file.shape);
    if (!shape_as_pictures(&tensor->file.shape, layout))
        return tensor_input_refuse_shape(input, "holds no images; it needs 2 to 4 axes", error);
    *how = (struct restoring){ .dtype = input->file.shape.dtype,
                               .picture = picture_of(&tensor->file.shape, layout),
                               .order = typed->has_order ? typed->order : input->sidecar.order,
                               .has_type = typed->has_depth,
                               .type = typed->depth };
    if (tensor->file.shape.sizes[0] == 0)
        return IMGPRE_OK;
    if (how->picture.channels < 1 || how->picture.channels > MAX_CHANNELS)
        return tensor_input_refuse_shape(input, "holds no images of 1 to 256 channels", error);
    if (how->picture.channels > MAX_COLOR_CHANNELS && !typed->takes_bands)
        return tensor_input_refuse_shape(
            input, "holds no images of 1 to 4 channels; -f tiff or -f npy writes bands", error);

    enum imgpre_status status =
        check_image_size((int64_t)how->picture.width, (int64_t)how->picture.height,
                         list->runner->batch->chain->options.plan.max_pixels, error);

    if (status == IMGPRE_OK)
        status = settle_scaling(&scaling, how, &input->sidecar, typed, error);
    if (status == IMGPRE_OK)
        status = keep_scaling(list, &scaling, error);
    how->scaling = list->last_scaling;
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", input->name);
    return status;
}

/* Of at least four channels, as in the folders that release 1.0 wrote. */
static uint64_t hash_scaling(uint64_t hash, const struct restoring *how)
{
    size_t count = how->scaling ? max_size(how->picture.channels, 4) : 4;
    double numbers[1 + 2 * MAX_CHANNELS] = { how->scaling ? how->scaling->divide : 0 };

    for (size_t c = 0; how->scaling && c < count; c++) {
        numbers[1 + c] = how->scaling->mean[c];
        numbers[1 + count + c] = how->scaling->std[c];
    }
    return hash_bytes(hash, numbers, (1 + 2 * count) * sizeof *numbers);
}

/* Tensors that are alike count once, so that a folder of them may grow between two runs. */
static void add_to_fingerprint(struct tensor_list *list, const struct restoring *how,
                               const struct sidecar *sidecar)
{
    const uint64_t facts[] = { how->dtype,          how->order, how->stretches,
                               how->has_type,       how->type,  how->picture.column_step,
                               sidecar->fingerprint };
    uint64_t hash = hash_text(0, sidecar->recipe ? sidecar->recipe : "");

    for (size_t i = 0; i < COUNT_OF(facts); i++)
        hash = hash_mix(hash + facts[i]);
    hash = hash_scaling(hash, how);
    hash = hash_mix(hash + (list->options->numbered ? sidecar->inputs : 0));
    if (hash != list->last_fingerprint)
        list->fingerprint = hash_mix(list->fingerprint) ^ hash;
    list->last_fingerprint = hash;
}

enum imgpre_status settle_undoing(struct tensor_list *list, const struct tensor_input *input,
                                  struct listed_tensor *tensor, struct imgpre_error *error)
{
    TRY(settle_restoring(list, input, tensor, error));
    add_to_fingerprint(list, &tensor->how, &input->sidecar);
    return IMGPRE_OK;
}
