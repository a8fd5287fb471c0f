#include <cJSON.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dtype.h"
#include "base/escape.h"
#include "io/text/json_file.h"
#include "jobs/output/sidecar.h"

/* Remembers the first key that is not as it should be, so that reading needs no check each time. */
struct fields {
    const cJSON *object;
    const char *bad_key;
};

static void expect(struct fields *fields, const char *key, bool is_right)
{
    if (!is_right && !fields->bad_key)
        fields->bad_key = key;
}

static const cJSON *field(struct fields *fields, const char *key, cJSON_bool (*is)(const cJSON *))
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(fields->object, key);

    expect(fields, key, is(value));
    return is(value) ? value : NULL;
}

static bool has(const struct fields *fields, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(fields->object, key);

    return value && !cJSON_IsNull(value);
}

static const char *read_text(struct fields *fields, const char *key)
{
    const cJSON *value = field(fields, key, cJSON_IsString);

    return value ? value->valuestring : "";
}

static bool read_flag(struct fields *fields, const char *key)
{
    return has(fields, key) && cJSON_IsTrue(field(fields, key, cJSON_IsBool));
}

static bool is_count(double value, double most)
{
    return value >= 0 && value <= most && value == floor(value);
}

static size_t read_count(struct fields *fields, const char *key, double most)
{
    const cJSON *value = field(fields, key, cJSON_IsNumber);
    bool is_right = value && is_count(value->valuedouble, most);

    expect(fields, key, is_right);
    return is_right ? (size_t)value->valuedouble : 0;
}

static uint64_t read_hash(struct fields *fields, const char *key)
{
    return strtoull(read_text(fields, key), NULL, 16);
}

static int read_choice(struct fields *fields, const char *key, const char *const *choices)
{
    const char *text = read_text(fields, key);

    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], text) == 0)
            return i;
    }
    expect(fields, key, false);
    return 0;
}

static int read_numbers(struct fields *fields, const char *key, double *values, int most)
{
    const cJSON *array = field(fields, key, cJSON_IsArray);
    int count = 0;

    for (const cJSON *value = array ? array->child : NULL; value; value = value->next) {
        expect(fields, key, count < most && cJSON_IsNumber(value) && isfinite(value->valuedouble));
        if (count < most)
            values[count++] = value->valuedouble;
    }
    expect(fields, key, count > 0);
    return count;
}

static void read_sizes(struct fields *fields, struct tensor_shape *shape)
{
    double sizes[MAX_RANK];

    shape->rank = read_numbers(fields, "shape", sizes, MAX_RANK);
    for (int axis = 0; axis < shape->rank; axis++) {
        expect(fields, "shape", is_count(sizes[axis], 0x1p53));
        shape->sizes[axis] = fields->bad_key ? 0 : (int64_t)sizes[axis];
    }
}

static void read_stack(struct fields *fields, struct sidecar *sidecar)
{
    read_sizes(fields, &sidecar->shape);
    sidecar->items = read_count(fields, "items", 0x1p53);
    sidecar->failed = read_count(fields, "failed", (double)sidecar->items);
    sidecar->inputs = read_hash(fields, "inputs");
    if (sidecar->has_record)
        sidecar->stamp = read_hash(fields, "stamp");
    if (has(fields, "contents"))
        sidecar->contents = read_hash(fields, "contents");
    if (has(fields, "parts")) {
        sidecar->part.count = (int)read_count(fields, "parts", MAX_PARTS);
        sidecar->part.index = (int)read_count(fields, "part", sidecar->part.count - 1);
    }
}

static struct quantising read_quantising(struct fields *fields)
{
    double scale = cJSON_GetNumberValue(field(fields, "quant_scale", cJSON_IsNumber));
    double zero_point = cJSON_GetNumberValue(field(fields, "zero_point", cJSON_IsNumber));

    expect(fields, "quant_scale", scale > 0 && isfinite(scale));
    expect(fields, "zero_point", is_count(zero_point - INT8_MIN, UINT8_MAX));
    return (struct quantising){ scale, fields->bad_key ? 0 : (int)zero_point };
}

static void read_tensor(struct fields *fields, struct sidecar *sidecar)
{
    struct scaling *scaling = &sidecar->scaling;

    sidecar->has_tensor = true;
    expect(fields, "dtype", dtype_from_name(read_text(fields, "dtype"), &sidecar->shape.dtype));
    if (sidecar->shape.dtype == IMGPRE_I8)
        sidecar->quantising = read_quantising(fields);
    if (has(fields, "form"))
        sidecar->form = (enum tensor_form)read_choice(fields, "form", form_names);
    sidecar->layout = (enum layout)read_choice(fields, "layout", layout_names);
    sidecar->order = (enum channel_order)read_choice(fields, "order", order_names);
    if (has(fields, "divide"))
        scaling->divide = cJSON_GetNumberValue(field(fields, "divide", cJSON_IsNumber));
    sidecar->channels = read_numbers(fields, "mean", scaling->mean, MAX_CHANNELS);
    expect(fields, "std",
           read_numbers(fields, "std", scaling->std, MAX_CHANNELS) == sidecar->channels);
    if (read_flag(fields, "any_channels"))
        sidecar->channels = 0;
    for (int c = 1; sidecar->channels == 0 && c < MAX_CHANNELS; c++) {
        scaling->mean[c] = scaling->mean[0];
        scaling->std[c] = scaling->std[0];
    }
    sidecar->groups = (int)read_count(fields, "group_norm", MAX_CHANNELS);
    sidecar->is_mask = read_flag(fields, "mask");
    sidecar->has_labels = read_flag(fields, "labels");
    if (has(fields, "label_type"))
        sidecar->label_type = (enum label_type)read_choice(fields, "label_type", label_type_names);
    if (has(fields, "shape"))
        read_stack(fields, sidecar);
}

static bool is_array_name(const char *name)
{
    return *name && name[strspn(name, ARRAY_NAME_CHARACTERS)] == '\0';
}

static enum imgpre_status read_array(struct fields *fields, const cJSON *entry,
                                     struct array_set *arrays, struct arena *arena,
                                     struct imgpre_error *error)
{
    struct fields own = { .object = entry };
    struct named_array array = { .name = arena_text(arena, entry->string, strlen(entry->string)) };
    bool is_offsets = has(&own, "offsets_of");

    read_sizes(&own, &array.shape);
    expect(&own, "dtype", dtype_from_name(read_text(&own, "dtype"), &array.shape.dtype));
    array.is_ragged = array.shape.rank > 1 && read_flag(&own, "ragged");
    if (is_offsets) {
        const char *counted = read_text(&own, "offsets_of");

        array.offsets_of = arena_text(arena, counted, strlen(counted));
        expect(&own, "offsets_of",
               array.shape.dtype == IMGPRE_I64 && array.shape.rank == 1 &&
                   array.shape.sizes[0] > 0);
    }
    if (!array.name || (is_offsets && !array.offsets_of))
        return fail_memory(error);
    expect(fields, "arrays",
           !own.bad_key && is_array_name(array.name) &&
               array_set_add(arrays, &array, NULL) == IMGPRE_OK);
    return IMGPRE_OK;
}

static enum imgpre_status read_arrays(struct fields *fields, struct sidecar *sidecar,
                                      struct arena *arena, struct imgpre_error *error)
{
    int64_t rows = sidecar->shape.sizes[0];
    struct array_set *arrays = &sidecar->arrays;

    sidecar->results =
        has(fields, "results") ? (int64_t)read_count(fields, "results", 0x1p53) : rows;
    arrays->at[arrays->count++] =
        (struct named_array){ .name = IMAGES_ARRAY,
                              .shape = sidecar->shape,
                              .is_ragged = sidecar->shape.rank > 1 && read_flag(fields, "ragged") };

    /* Release 1.0 had no array but the labels, and did not list it. */
    if (!has(fields, "arrays")) {
        if (sidecar->has_labels)
            arrays->at[arrays->count++] =
                (struct named_array){ .name = LABELS_ARRAY, .shape = { IMGPRE_I64, 1, { rows } } };
        return IMGPRE_OK;
    }

    const cJSON *list = field(fields, "arrays", cJSON_IsObject);

    for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next)
        TRY(read_array(fields, entry, arrays, arena, error));
    return IMGPRE_OK;
}

static enum imgpre_status read_classes(struct fields *fields, struct sidecar *sidecar,
                                       struct arena *arena, struct imgpre_error *error)
{
    const cJSON *array = field(fields, "classes", cJSON_IsArray);
    const char **classes = arena_alloc(arena, (size_t)cJSON_GetArraySize(array), sizeof *classes);

    if (!classes)
        return fail_memory(error);
    sidecar->classes = classes;
    for (const cJSON *value = array ? array->child : NULL; value; value = value->next) {
        const char *name = cJSON_IsString(value) ? value->valuestring : "";

        expect(fields, "classes", cJSON_IsString(value));
        classes[sidecar->class_count] = arena_text(arena, name, strlen(name));
        if (!classes[sidecar->class_count++])
            return fail_memory(error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_fields(struct sidecar *sidecar, const cJSON *root, const char *path,
                                      struct arena *arena, struct imgpre_error *error)
{
    struct fields fields = { .object = root };

    if (read_count(&fields, "format_version", INT_MAX) > SIDECAR_VERSION)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "%s: a later imgpre wrote this; upgrade", path);
    if (field(&fields, "recipe", cJSON_IsString))
        TRY(json_read_name(root, "recipe", arena, &sidecar->recipe, error));
    sidecar->fingerprint = read_hash(&fields, "fingerprint");
    sidecar->has_record = read_flag(&fields, "has_record");
    sidecar->replaces_other = read_flag(&fields, "replaces_other");
    if (has(&fields, "dtype")) {
        read_tensor(&fields, sidecar);
        TRY(read_classes(&fields, sidecar, arena, error));
    }
    if (sidecar->shape.rank)
        TRY(read_arrays(&fields, sidecar, arena, error));
    if (fields.bad_key)
        return fail(error, IMGPRE_ERR_DATA, "%s: not a sidecar of imgpre's: \"%s\" is %s", path,
                    fields.bad_key, has(&fields, fields.bad_key) ? "wrong" : "missing");
    return IMGPRE_OK;
}

enum imgpre_status sidecar_read(struct sidecar *sidecar, const char *path, struct arena *arena,
                                struct imgpre_error *error)
{
    cJSON *root;

    *sidecar = (struct sidecar){ 0 };
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return IMGPRE_OK;
    TRY(json_read(path, &root, error));

    enum imgpre_status status = read_fields(sidecar, root, path, arena, error);

    cJSON_Delete(root);
    return status;
}

enum imgpre_status sidecar_check_recipe(const struct sidecar *old, const struct sidecar *wanted,
                                        const char *path, struct imgpre_error *error)
{
    if (strcmp(old->recipe, wanted->recipe) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.200s: the outputs were made by another recipe, '%.300s', not '%.300s'; drop "
                    "--resume to replace them, or choose another -o",
                    path, old->recipe, wanted->recipe);
    if (old->fingerprint != wanted->fingerprint)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: a file that the recipe reads, or how it is read, has changed since "
                    "the outputs were made; drop --resume to replace them, or choose another -o",
                    path);
    return IMGPRE_OK;
}

/* A sidecar spells a byte that is not UTF-8 as \xNN. */
static bool is_stored_form(const char *stored, const char *name)
{
    while (*name) {
        uint32_t code_point;
        size_t size = utf8_decode(name, &code_point);
        char spelled[sizeof "\\xNN"];

        snprintf(spelled, sizeof spelled, "\\x%02x", (uint8_t)*name);

        size_t length = size ? size : strlen(spelled);

        if (strncmp(stored, size ? name : spelled, length) != 0)
            return false;
        stored += length;
        name += size ? size : 1;
    }
    return *stored == '\0';
}

bool sidecars_share_classes(const struct sidecar *old, const struct sidecar *wanted)
{
    bool are_same = old->has_labels == wanted->has_labels &&
                    old->label_type == wanted->label_type &&
                    old->class_count == wanted->class_count;

    for (size_t id = 0; are_same && id < old->class_count; id++)
        are_same = is_stored_form(old->classes[id], wanted->classes[id]);
    return are_same;
}
