#include "base/dtype.h"
#include "base/hash.h"
#include "jobs/output/sidecar.h"

struct sidecar sidecar_of_chain(const struct imgpre_chain *chain)
{
    const struct tensorize *tensorize = chain_tensorize(chain);
    struct sidecar sidecar = { .recipe = buffer_text(&chain->recipe),
                               .fingerprint = chain->fingerprint };

    if (tensorize) {
        sidecar.has_tensor = true;
        sidecar.shape.dtype = tensorize->dtype ? tensorize->dtype : IMGPRE_U8;
        sidecar.form = tensorize->form;
        sidecar.quantising = tensorize->quantising;
        sidecar.layout = tensorize->layout;
        sidecar.order = tensorize->order;
        sidecar.channels = tensorize->channels;
        sidecar.scaling = tensorize->scaling;
        sidecar.groups = tensorize->groups;
        sidecar.is_mask = chain->options.plan.mask;
    }
    return sidecar;
}

enum imgpre_status sidecar_take_labels(struct sidecar *sidecar, const struct labels *labels,
                                       struct buffer *storage, struct imgpre_error *error)
{
    sidecar->has_labels = labels != NULL;
    sidecar->label_type = labels ? labels_type(labels) : LABEL_CLASS;
    sidecar->class_count = labels ? labels_class_count(labels) : 0;
    for (size_t id = 0; id < sidecar->class_count; id++) {
        const char *name = labels_class_name(labels, id);

        buffer_add(storage, &name, sizeof name);
    }
    sidecar->classes = storage->data;
    return buffer_status(storage, error);
}

static void add_shape(struct json_writer *json, const struct tensor_shape *shape)
{
    if (shape->rank)
        json_add_integers(json, "shape", shape->sizes, shape->rank);
    json_add_text(json, "dtype", dtype_name(shape->dtype));
}

void sidecar_add_arrays(struct json_writer *json, const struct array_set *arrays, int first)
{
    json_begin_object(json, "arrays",
                      json->tall && arrays->count > first ? JSON_TALL : JSON_INLINE);
    for (int i = first; i < arrays->count; i++) {
        json_begin_object(json, arrays->at[i].name, JSON_INLINE);
        add_shape(json, &arrays->at[i].shape);
        if (arrays->at[i].is_ragged)
            json_add_flag(json, "ragged", true);
        if (arrays->at[i].offsets_of)
            json_add_text(json, "offsets_of", arrays->at[i].offsets_of);
        json_end(json);
    }
    json_end(json);
}

/* 0 if each image has its own. */
static int count_channels(const struct sidecar *sidecar)
{
    const struct tensor_shape *shape = &sidecar->shape;

    if (sidecar->channels || shape->rank < 4 || sidecar->form == FORM_PATCHES)
        return sidecar->channels;
    return (int)shape->sizes[shape->rank - (sidecar->layout == LAYOUT_NCHW ? 3 : 1)];
}

static void add_tensor(struct json_writer *json, const struct sidecar *sidecar)
{
    const struct scaling *scaling = &sidecar->scaling;
    int channels = clamp_int(count_channels(sidecar), 0, MAX_CHANNELS);

    add_shape(json, &sidecar->shape);
    if (sidecar->form != FORM_PICTURE)
        json_add_text(json, "form", form_names[sidecar->form]);
    json_add_text(json, "layout", layout_names[sidecar->layout]);
    json_add_text(json, "order", order_names[sidecar->order]);
    if (scaling->divide)
        json_add_number(json, "divide", scaling->divide);
    else
        json_add_null(json, "divide");
    json_add_numbers(json, "mean", scaling->mean, max_int(channels, 1));
    json_add_numbers(json, "std", scaling->std, max_int(channels, 1));
    if (channels == 0)
        json_add_flag(json, "any_channels", true);
    json_add_flag(json, "scaling_applied", dtype_is_scaled(sidecar->shape.dtype));
    if (sidecar->shape.dtype == IMGPRE_I8) {
        json_add_number(json, "quant_scale", sidecar->quantising.scale);
        json_add_integer(json, "zero_point", sidecar->quantising.zero_point);
    }
    json_add_integer(json, "group_norm", sidecar->groups);
    json_add_flag(json, "mask", sidecar->is_mask);
}

static void add_stack(struct json_writer *json, const struct sidecar *sidecar)
{
    if (sidecar->arrays.at[0].is_ragged)
        json_add_flag(json, "ragged", true);
    sidecar_add_arrays(json, &sidecar->arrays, 1);
    json_add_integer(json, "results", sidecar->results);
    json_add_count(json, "items", sidecar->items);
    json_add_count(json, "failed", sidecar->failed);
    json_add_hash(json, "inputs", sidecar->inputs);
    if (sidecar->has_record)
        json_add_hash(json, "stamp", sidecar->stamp);
    if (sidecar->has_record && sidecar->part.count)
        json_add_hash(json, "contents", sidecar->contents);
}

static void add_classes(struct json_writer *json, const struct sidecar *sidecar)
{
    json_add_flag(json, "labels", sidecar->has_labels);
    if (sidecar->label_type != LABEL_CLASS)
        json_add_text(json, "label_type", label_type_names[sidecar->label_type]);
    json_begin_array(json, "classes", sidecar->class_count ? JSON_TALL : JSON_INLINE);
    for (size_t id = 0; id < sidecar->class_count; id++)
        json_add_text(json, NULL, sidecar->classes[id]);
    json_end(json);
}

uint64_t sidecar_hash_recipe(const struct sidecar *sidecar)
{
    uint64_t hash = hash_text(sidecar->fingerprint, sidecar->recipe);

    for (size_t id = 0; id < sidecar->class_count; id++)
        hash = hash_text(hash, sidecar->classes[id]);
    return hash | 1;
}

void sidecar_format(struct buffer *out, const struct sidecar *sidecar)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_TALL);
    json_add_integer(&json, "format_version", SIDECAR_VERSION);
    json_add_name(&json, "recipe", sidecar->recipe);
    json_add_hash(&json, "fingerprint", sidecar->fingerprint);
    if (sidecar->has_record)
        json_add_flag(&json, "has_record", true);
    if (sidecar->has_tensor)
        add_tensor(&json, sidecar);
    if (sidecar->shape.rank)
        add_stack(&json, sidecar);
    if (sidecar->part.count) {
        json_add_integer(&json, "part", sidecar->part.index);
        json_add_integer(&json, "parts", sidecar->part.count);
    }
    if (sidecar->has_tensor)
        add_classes(&json, sidecar);
    json_end(&json);
}
