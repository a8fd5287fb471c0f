#include <inttypes.h>

#include "base/dtype.h"
#include "base/escape.h"
#include "base/number.h"
#include "jobs/output/sidecar.h"

struct sidecar sidecar_of_chain(const struct imgpre_chain *chain)
{
    const struct tensorize *tensorize = chain->tensorize;
    struct sidecar sidecar = { .recipe = buffer_text(&chain->recipe),
                               .fingerprint = chain->fingerprint };

    if (tensorize) {
        sidecar.has_tensor = true;
        sidecar.shape.dtype = tensorize->dtype ? tensorize->dtype : IMGPRE_U8;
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
    sidecar->class_count = labels ? labels_class_count(labels) : 0;
    for (size_t id = 0; id < sidecar->class_count; id++) {
        const char *name = labels_class_name(labels, id);

        buffer_add(storage, &name, sizeof name);
    }
    sidecar->classes = storage->data;
    return buffer_status(storage, error);
}

static void add_key(struct buffer *out, const char *key)
{
    buffer_printf(out, ",\n  \"%s\": ", key);
}

static void add_numbers(struct buffer *out, const char *key, const double *values, int count)
{
    add_key(out, key);
    for (int i = 0; i < count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "[", number_format(values[i]).text);
    buffer_add_char(out, ']');
}

static void add_text(struct buffer *out, const char *key, const char *text)
{
    add_key(out, key);
    escape_for_json(out, text);
}

static void add_flag(struct buffer *out, const char *key, bool value)
{
    add_key(out, key);
    buffer_add_text(out, value ? "true" : "false");
}

static void add_count(struct buffer *out, const char *key, size_t count)
{
    add_key(out, key);
    buffer_printf(out, "%zu", count);
}

/* As text, since JSON readers round integers this large. */
static void add_hash(struct buffer *out, const char *key, uint64_t hash)
{
    add_key(out, key);
    buffer_printf(out, "\"%016" PRIx64 "\"", hash);
}

static void add_tensor(struct buffer *out, const struct sidecar *sidecar)
{
    const struct scaling *scaling = &sidecar->scaling;
    double sizes[MAX_RANK];

    for (int axis = 0; axis < sidecar->shape.rank; axis++)
        sizes[axis] = (double)sidecar->shape.sizes[axis];
    if (sidecar->shape.rank)
        add_numbers(out, "shape", sizes, sidecar->shape.rank);
    add_text(out, "dtype", dtype_name(sidecar->shape.dtype));
    add_text(out, "layout", layout_names[sidecar->layout]);
    add_text(out, "order", order_names[sidecar->order]);
    add_key(out, "divide");
    buffer_add_text(out, scaling->divide ? number_format(scaling->divide).text : "null");
    add_numbers(out, "mean", scaling->mean, sidecar->channels);
    add_numbers(out, "std", scaling->std, sidecar->channels);
    add_flag(out, "scaling_applied", dtype_is_float(sidecar->shape.dtype));
    add_count(out, "group_norm", (size_t)sidecar->groups);
    add_flag(out, "mask", sidecar->is_mask);
}

static void add_classes(struct buffer *out, const struct sidecar *sidecar)
{
    add_flag(out, "labels", sidecar->has_labels);
    add_key(out, "classes");
    buffer_add_char(out, '[');
    for (size_t id = 0; id < sidecar->class_count; id++) {
        buffer_add_text(out, id ? ",\n    " : "\n    ");
        escape_for_json(out, sidecar->classes[id]);
    }
    buffer_add_text(out, sidecar->class_count ? "\n  ]" : "]");
}

void sidecar_format(struct buffer *out, const struct sidecar *sidecar)
{
    buffer_printf(out, "{\n  \"format_version\": %d,\n  ", SIDECAR_VERSION);
    escape_json_name(out, "recipe", sidecar->recipe);
    add_hash(out, "fingerprint", sidecar->fingerprint);
    if (sidecar->replaces_other)
        add_flag(out, "replaces_other", true);
    if (sidecar->has_tensor)
        add_tensor(out, sidecar);
    if (sidecar->shape.rank) {
        add_count(out, "items", sidecar->items);
        add_count(out, "failed", sidecar->failed);
        add_hash(out, "inputs", sidecar->inputs);
    }
    if (sidecar->part.count) {
        add_count(out, "part", (size_t)sidecar->part.index);
        add_count(out, "parts", (size_t)sidecar->part.count);
    }
    if (sidecar->has_tensor)
        add_classes(out, sidecar);
    buffer_add_text(out, "\n}\n");
}
