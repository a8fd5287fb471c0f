/* The header of a .npy file: a version, a length, and a Python dictionary of three entries. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/dtype.h"
#include "base/number.h"
#include "base/size.h"
#include "tensor/files/headers.h"

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_SIZE = sizeof magic - 1,
    LENGTH_OFFSET = MAGIC_SIZE + 2,
    LONGEST_HEADER = 10000, /* NumPy's own limit */
    LONGEST_WORD = 31,
};

static const struct {
    const char *code;
    enum imgpre_dtype dtype;
} types[] = {
    { "u1", IMGPRE_U8 },  { "u2", IMGPRE_U16 }, { "f2", IMGPRE_F16 },
    { "f4", IMGPRE_F32 }, { "i8", IMGPRE_I64 }, { "f8", IMGPRE_F32 },
    { "b1", IMGPRE_U8 },  { "i1", IMGPRE_I8 },  { "i4", IMGPRE_I32 },
};

static const struct {
    const char *code;
    struct foreign_integer type;
} foreign_integers[] = {
    { "i2", { "i16", 2, true } },
    { "u4", { "u32", 4, false } },
    { "u8", { "u64", 8, false } },
};

bool npy_recognise(struct span head)
{
    return head.size >= MAGIC_SIZE && memcmp(head.data, magic, MAGIC_SIZE) == 0;
}

static enum imgpre_status refuse_damage(struct imgpre_error *error, const char *cause)
{
    return fail(error, IMGPRE_ERR_DATA, "the .npy header is damaged: %s", cause);
}

/* Moves past `token` and the spaces after it, if it comes next. */
static bool accept(const char **text, const char *token)
{
    size_t length = strlen(token);

    if (strncmp(*text, token, length) != 0)
        return false;
    *text += length;
    *text += strspn(*text, " \t\r\n");
    return true;
}

static bool accept_string(const char **text, char word[static LONGEST_WORD + 1])
{
    const char *quote = **text == '"' ? "\"" : "'";

    if (**text != *quote)
        return false;

    size_t length = strcspn(++*text, quote);

    snprintf(word, LONGEST_WORD + 1, "%.*s", (int)length, *text);
    *text += length;
    return accept(text, quote);
}

static enum imgpre_status refuse_dtype(const char *code, struct imgpre_error *error)
{
    static const struct {
        char letter;
        const char *name;
    } numbers[] = { { 'i', "int" }, { 'u', "uint" }, { 'f', "float" }, { 'c', "complex" } };
    char name[LONGEST_WORD + 3];
    uint64_t size;

    snprintf(name, sizeof name, "'%s'", code);
    if (code[0] == 'O')
        snprintf(name, sizeof name, "object");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (code[0] == numbers[i].letter && number_parse_unsigned(code + 1, &size) && size <= 32)
            snprintf(name, sizeof name, "%s%d", numbers[i].name, (int)size * 8);
    }
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "dtype %s is not supported; save the array as uint8, uint16 or float32", name);
}

static enum imgpre_status parse_dtype(const char **text, struct tensor_file *file,
                                      struct imgpre_error *error)
{
    char word[LONGEST_WORD + 1];

    if (**text == '[')
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "a structured dtype is not supported");
    if (!accept_string(text, word))
        return refuse_damage(error, "'descr' is not a string");

    const char *code = word + min_size(strspn(word, "<>|="), 1);

    file->is_big_endian = word[0] == '>';
    file->is_f64 = strcmp(code, "f8") == 0;
    file->is_bool = strcmp(code, "b1") == 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(code, types[i].code) == 0) {
            file->shape.dtype = types[i].dtype;
            return IMGPRE_OK;
        }
    }
    for (size_t i = 0; i < COUNT_OF(foreign_integers); i++) {
        if (strcmp(code, foreign_integers[i].code) == 0) {
            file->shape.dtype = IMGPRE_I64;
            file->foreign_integer = &foreign_integers[i].type;
            return IMGPRE_OK;
        }
    }
    return refuse_dtype(code, error);
}

static enum imgpre_status parse_order(const char **text, struct tensor_file *file,
                                      struct imgpre_error *error)
{
    file->is_fortran_order = accept(text, "True");
    if (!file->is_fortran_order && !accept(text, "False"))
        return refuse_damage(error, "'fortran_order' is neither True nor False");
    return IMGPRE_OK;
}

static enum imgpre_status parse_shape(const char **text, struct tensor_file *file,
                                      struct imgpre_error *error)
{
    struct tensor_shape *shape = &file->shape;
    uint64_t size;

    if (!accept(text, "("))
        return refuse_damage(error, "'shape' is not a tuple");
    for (shape->rank = 0; !accept(text, ")");) {
        bool is_size = number_scan_unsigned(text, &size) && size <= INT64_MAX;

        accept(text, **text == 'L' ? "L" : ""); /* Python 2 marked its long integers */
        if (!is_size || (!accept(text, ",") && **text != ')'))
            return refuse_damage(error, "'shape' does not hold sizes");
        if (shape->rank == MAX_RANK)
            return refuse_rank(error);
        shape->sizes[shape->rank++] = (int64_t)size;
    }
    return IMGPRE_OK;
}

static enum imgpre_status parse_dictionary(const char *text, struct tensor_file *file,
                                           struct imgpre_error *error)
{
    static const struct {
        const char *key;
        enum imgpre_status (*parse)(const char **, struct tensor_file *, struct imgpre_error *);
    } entries[] = {
        { "descr", parse_dtype },
        { "fortran_order", parse_order },
        { "shape", parse_shape },
    };
    char key[LONGEST_WORD + 1];
    unsigned seen = 0;

    if (!accept(&text, "{"))
        return refuse_damage(error, "it is not a dictionary");
    while (accept_string(&text, key) && accept(&text, ":")) {
        size_t i = 0;

        while (i < COUNT_OF(entries) && strcmp(key, entries[i].key) != 0)
            i++;
        if (i == COUNT_OF(entries))
            return refuse_damage(error, "it has an unknown key");
        if (seen & 1U << i)
            return refuse_damage(error, "it has a key twice");
        TRY(entries[i].parse(&text, file, error));
        seen |= 1U << i;
        if (!accept(&text, ","))
            break;
    }
    if (!accept(&text, "}") || *text != '\0')
        return refuse_damage(error, "it is not a dictionary");
    if (seen != (1U << COUNT_OF(entries)) - 1)
        return refuse_damage(error, "it lacks 'descr', 'fortran_order' or 'shape'");
    return IMGPRE_OK;
}

enum imgpre_status npy_header_read(struct tensor_file *file, struct imgpre_error *error)
{
    uint8_t start[LENGTH_OFFSET + 4];
    char text[LONGEST_HEADER + 1];

    TRY(source_read(file->source, 0, start, sizeof start, error));

    int version = start[MAGIC_SIZE];
    size_t offset = LENGTH_OFFSET + (version == 1 ? 2 : 4);
    size_t length =
        version == 1 ? load_le16(start + LENGTH_OFFSET) : load_le32(start + LENGTH_OFFSET);

    if (version < 1 || version > 3)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, ".npy version %d is not supported", version);
    if (length > LONGEST_HEADER)
        return fail(error, IMGPRE_ERR_LIMIT, "the .npy header is past the limit of %d bytes",
                    LONGEST_HEADER);
    TRY(source_read(file->source, offset, text, length, error));
    text[length] = '\0';
    file->data_offset = offset + length;
    return parse_dictionary(text, file, error);
}

static void add_dictionary(struct buffer *out, const char *code, const struct tensor_shape *shape)
{
    buffer_printf(out, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  dtype_size(shape->dtype) == 1 ? '|' : '<', code);
    for (int axis = 0; axis < shape->rank; axis++)
        buffer_printf(out, "%s%" PRId64, axis > 0 ? ", " : "", shape->sizes[axis]);
    buffer_add_text(out, shape->rank == 1 ? ",), }" : "), }");
}

enum imgpre_status npy_header_format(struct buffer *out, const struct tensor_shape *shape,
                                     struct imgpre_error *error)
{
    size_t type = 0;

    while (type < COUNT_OF(types) && types[type].dtype != shape->dtype)
        type++;
    if (type == COUNT_OF(types))
        return fail(error, IMGPRE_ERR_ARGUMENT, ".npy cannot hold %s; write .safetensors or .raw",
                    dtype_name(shape->dtype));

    struct tensor_shape longest = *shape;
    size_t start = out->size;
    uint8_t version_and_length[4] = { 1, 0 };

    longest.sizes[0] = INT64_MAX;
    add_dictionary(out, types[type].code, &longest);

    size_t prefix_size = MAGIC_SIZE + sizeof version_and_length;
    size_t size = size_round_up(prefix_size + out->size - start + 1, TENSOR_HEADER_ALIGNMENT);

    buffer_truncate(out, start);
    store_le16(version_and_length + 2, (uint16_t)(size - prefix_size));
    buffer_add(out, magic, MAGIC_SIZE);
    buffer_add(out, version_and_length, sizeof version_and_length);
    add_dictionary(out, types[type].code, shape);
    TRY(buffer_status(out, error));
    buffer_printf(out, "%*s", (int)(start + size - out->size), "\n");
    return buffer_status(out, error);
}
