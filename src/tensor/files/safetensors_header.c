/* The header of a .safetensors file: a length, and a JSON object that describes each tensor. */
#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/dtype.h"
#include "base/escape.h"
#include "base/size.h"
#include "tensor/files/headers.h"

enum {
    LENGTH_SIZE = 8,
    /* Room for 100,000 tensors. Parsed JSON can take forty times the memory of its text. */
    LONGEST_HEADER = 16 << 20,
    NAMES_TO_LIST = 8,
};

static const struct {
    const char *name;
    enum imgpre_dtype dtype;
} types[] = {
    { "U8", IMGPRE_U8 },   { "U16", IMGPRE_U16 }, { "F16", IMGPRE_F16 }, { "BF16", IMGPRE_BF16 },
    { "F32", IMGPRE_F32 }, { "I64", IMGPRE_I64 }, { "F64", IMGPRE_F32 }, { "BOOL", IMGPRE_U8 },
    { "I8", IMGPRE_I8 },   { "I32", IMGPRE_I32 },
};

bool safetensors_recognise(struct span head)
{
    return head.size > LENGTH_SIZE && load_le64(head.data) <= UINT32_MAX &&
           head.data[LENGTH_SIZE] == '{';
}

static enum imgpre_status refuse_damage(struct imgpre_error *error, const char *cause)
{
    return fail(error, IMGPRE_ERR_DATA, "the .safetensors header is damaged: %s", cause);
}

static enum imgpre_status refuse_key(const cJSON *root, const char *key, struct imgpre_error *error)
{
    struct buffer names = { 0 };
    int count = 0;

    for (const cJSON *entry = root->child; entry && count <= NAMES_TO_LIST; entry = entry->next) {
        buffer_printf(&names, "%s%.80s", count > 0 ? ", " : "",
                      count < NAMES_TO_LIST ? entry->string : "...");
        count++;
    }
    error_set(error, "no tensor is named '%s'; pick one with --key: %s", key, buffer_text(&names));
    buffer_free(&names);
    return IMGPRE_ERR_DATA;
}

static enum imgpre_status find_entry(const cJSON *root, const char *key, const cJSON **entry,
                                     struct imgpre_error *error)
{
    const char *name = key ? key : IMAGES_ARRAY;

    if (!root->child)
        return fail(error, IMGPRE_ERR_DATA, "the file holds no tensor");
    *entry =
        !key && !root->child->next ? root->child : cJSON_GetObjectItemCaseSensitive(root, name);
    return *entry ? IMGPRE_OK : refuse_key(root, name, error);
}

/* Only whole numbers that a double holds exactly. */
static bool parse_size(const cJSON *item, int64_t *size)
{
    double value = cJSON_IsNumber(item) ? item->valuedouble : -1;

    if (!(value >= 0 && value < 0x1p53) || value != floor(value))
        return false;
    *size = (int64_t)value;
    return true;
}

static enum imgpre_status parse_dtype(const cJSON *entry, struct tensor_file *file,
                                      struct imgpre_error *error)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));

    if (!name)
        return refuse_damage(error, "the tensor has no dtype");
    file->is_f64 = strcmp(name, "F64") == 0;
    file->is_bool = strcmp(name, "BOOL") == 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(name, types[i].name) == 0) {
            file->shape.dtype = types[i].dtype;
            return IMGPRE_OK;
        }
    }
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "dtype %.32s is not supported; save the tensor as F32, F16 or BF16", name);
}

static enum imgpre_status parse_shape(const cJSON *entry, struct tensor_shape *shape,
                                      struct imgpre_error *error)
{
    const cJSON *sizes = cJSON_GetObjectItemCaseSensitive(entry, "shape");

    if (!cJSON_IsArray(sizes))
        return refuse_damage(error, "the tensor has no shape");
    for (const cJSON *size = sizes->child; size; size = size->next) {
        if (shape->rank == MAX_RANK)
            return refuse_rank(error);
        if (!parse_size(size, &shape->sizes[shape->rank++]))
            return refuse_damage(error, "the shape does not hold sizes");
    }
    return IMGPRE_OK;
}

static enum imgpre_status parse_tensor(const cJSON *root, const char *key, struct tensor_file *file,
                                       struct imgpre_error *error)
{
    const cJSON *entry;
    int64_t begin;
    int64_t end;

    TRY(find_entry(root, key, &entry, error));
    if (!cJSON_IsObject(entry))
        return refuse_damage(error, "the tensor has no description");
    TRY(parse_dtype(entry, file, error));
    TRY(parse_shape(entry, &file->shape, error));

    const cJSON *offsets = cJSON_GetObjectItemCaseSensitive(entry, "data_offsets");

    if (!parse_size(cJSON_GetArrayItem(offsets, 0), &begin) ||
        !parse_size(cJSON_GetArrayItem(offsets, 1), &end) || end < begin ||
        (uint64_t)(end - begin) != tensor_file_data_size(file))
        return refuse_damage(error, "the data offsets do not fit the shape");
    file->data_offset += (uint64_t)begin;
    return IMGPRE_OK;
}

/* The caller deletes *root. */
static enum imgpre_status parse_header(struct tensor_file *file, cJSON **root,
                                       struct imgpre_error *error)
{
    uint8_t start[LENGTH_SIZE];
    struct span text;

    TRY(source_read(file->source, 0, start, sizeof start, error));

    size_t length = load_le32(start);

    if (length > file->source->size - LENGTH_SIZE)
        return fail(error, IMGPRE_ERR_DATA, "the file is cut short");
    if (length > LONGEST_HEADER)
        return fail(error, IMGPRE_ERR_LIMIT, "the .safetensors header is past the limit of %d MB",
                    LONGEST_HEADER >> 20);
    TRY(source_peek(file->source, LENGTH_SIZE, length, &text, error));
    file->data_offset = LENGTH_SIZE + length;

    /* cJSON 1.7.15 looks one byte past an object that ends in a comma, so end at a brace. */
    while (length > 0 && text.data[length - 1] != '}')
        length--;

    *root = cJSON_ParseWithLength((const char *)text.data, length);
    if (!*root)
        return refuse_damage(error, "it is not JSON");
    cJSON_DeleteItemFromObjectCaseSensitive(*root, "__metadata__");
    return IMGPRE_OK;
}

enum imgpre_status safetensors_header_read(struct tensor_file *file, const char *key,
                                           struct imgpre_error *error)
{
    cJSON *root;

    TRY(parse_header(file, &root, error));

    enum imgpre_status status = parse_tensor(root, key, file, error);

    cJSON_Delete(root);
    return status;
}

enum imgpre_status safetensors_header_list(struct source *source, struct arena *arena,
                                           struct array_set *arrays, struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;
    cJSON *root;

    TRY(parse_header(&(struct tensor_file){ .source = source }, &root, error));
    for (const cJSON *entry = root->child; entry && arrays->count < MAX_ARRAYS;
         entry = entry->next) {
        struct tensor_file file = { 0 };

        if (parse_dtype(entry, &file, NULL) != IMGPRE_OK ||
            parse_shape(entry, &file.shape, NULL) != IMGPRE_OK)
            continue;

        const char *name = arena_text(arena, entry->string, strlen(entry->string));

        if (!name) {
            status = fail_memory(error);
            break;
        }
        arrays->at[arrays->count++] = (struct named_array){ .name = name, .shape = file.shape };
    }
    cJSON_Delete(root);
    return status;
}

/* Returns the offset that follows the tensor. */
static size_t add_tensor(struct buffer *out, const char *key, const struct tensor_shape *shape,
                         size_t begin)
{
    size_t end = size_add(begin, tensor_shape_bytes(shape, 0));
    size_t type = 0;

    while (type + 1 < COUNT_OF(types) && types[type].dtype != shape->dtype)
        type++;
    escape_for_json(out, key);
    buffer_printf(out, ":{\"dtype\":\"%s\",\"shape\":[", types[type].name);
    for (int axis = 0; axis < shape->rank; axis++)
        buffer_printf(out, "%s%" PRId64, axis > 0 ? "," : "", shape->sizes[axis]);
    buffer_printf(out, "],\"data_offsets\":[%zu,%zu]}", begin, end);
    return end;
}

/*
 * The format allows no gaps, so each array is aligned by following only wider ones, or the first
 * array if that happens to end aligned.
 */
int safetensors_order(const struct array_set *arrays, int order[static MAX_ARRAYS])
{
    size_t widths[MAX_ARRAYS] = { 0 };
    size_t widest = 1;
    int placed = 0;

    for (int i = 0; i < arrays->count; i++) {
        widths[i] = dtype_size(arrays->at[i].shape.dtype);
        widest = max_size(widest, widths[i]);
    }
    if (tensor_shape_bytes(&arrays->at[0].shape, 0) % widest == 0)
        widths[0] = widest;
    for (size_t width = widest; width > 0; width /= 2) {
        for (int i = 0; i < arrays->count; i++) {
            if (widths[i] == width)
                order[placed++] = i;
        }
    }
    return placed;
}

static void add_object(struct buffer *out, const struct array_set *arrays)
{
    int order[MAX_ARRAYS];
    int count = safetensors_order(arrays, order);
    size_t end = 0;

    for (int i = 0; i < count; i++) {
        const struct named_array *array = &arrays->at[order[i]];

        buffer_add_char(out, i == 0 ? '{' : ',');
        end = add_tensor(out, array->name, &array->shape, end);
    }
    buffer_add_char(out, '}');
}

enum imgpre_status safetensors_header_format(struct buffer *out, const struct array_set *arrays,
                                             struct imgpre_error *error)
{
    struct array_set longest = *arrays;
    size_t start = out->size;
    uint8_t length[LENGTH_SIZE];

    for (int i = 0; i < longest.count; i++)
        longest.at[i].shape.sizes[0] = INT64_MAX;
    add_object(out, &longest);

    size_t size = size_round_up(LENGTH_SIZE + out->size - start, TENSOR_HEADER_ALIGNMENT);

    buffer_truncate(out, start);
    store_le64(length, size - LENGTH_SIZE);
    buffer_add(out, length, sizeof length);
    add_object(out, arrays);
    TRY(buffer_status(out, error));
    buffer_printf(out, "%*s", (int)(start + size - out->size), "");
    return buffer_status(out, error);
}
