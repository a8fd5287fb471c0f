#include "io/text/json_tree.h"

#include <setjmp.h>
#include <string.h>

#include "base/number.h"

#ifdef HAVE_YAJL

#include <yajl/yajl_parse.h>

#include "base/library.h"
#include "base/size.h"
#include "io/text/text_file.h"

#define YAJL_FUNCTIONS(X)      \
    X(yajl_alloc)              \
    X(yajl_parse)              \
    X(yajl_complete_parse)     \
    X(yajl_get_bytes_consumed) \
    X(yajl_get_error)
DECLARE_LIBRARY(libyajl, YAJL_FUNCTIONS);
DEFINE_LIBRARY(libyajl, YAJL_FUNCTIONS, SONAME_yajl, "yajl");

enum { ROW_DEPTH = 2, HEADER = sizeof(max_align_t) };

struct parser {
    const struct json_reading *reading;
    yajl_handle handle;
    jmp_buf out_of_memory;
    struct arena row_arena;

    int depth;
    struct json_node *open[JSON_DEEPEST];     /* the value that is being read at each depth */
    struct json_node *previous[JSON_DEEPEST]; /* and the one before it in the same parent */
    const char *key;
    const char *after_token; /* the last one at a depth that gets nodes */

    enum imgpre_status status;
    struct imgpre_error *error;
};

/* yajl checks no allocation, so one that fails must not return to it. */
static void *checked(struct parser *parser, void *memory)
{
    if (!memory)
        longjmp(parser->out_of_memory, 1);
    return memory;
}

/* Its blocks are in the arena, so that a jump loses none. Each has its size before it. */
static void *allocate(void *context, size_t size)
{
    struct parser *parser = context;
    char *block = checked(parser, arena_alloc(parser->reading->arena, 1, size_add(size, HEADER)));

    memcpy(block, &size, sizeof size);
    return block + HEADER;
}

static void *reallocate(void *context, void *memory, size_t size)
{
    void *larger = allocate(context, size);
    size_t old_size;

    if (!memory)
        return larger;
    memcpy(&old_size, (char *)memory - HEADER, sizeof old_size);
    return memcpy(larger, memory, min_size(old_size, size));
}

static void release(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static bool wants_nodes(const struct parser *parser)
{
    return parser->depth <= parser->reading->depth;
}

static struct arena *current_arena(struct parser *parser)
{
    bool is_in_row = parser->reading->visit && parser->depth >= ROW_DEPTH;

    return is_in_row ? &parser->row_arena : parser->reading->arena;
}

static const char *position(const struct parser *parser)
{
    return parser->reading->text + libyajl.yajl_get_bytes_consumed(parser->handle);
}

static const char *copy_string(struct parser *parser, const unsigned char *string, size_t length)
{
    return checked(parser, arena_text(current_arena(parser), (const char *)string, length));
}

static void begin_value(struct parser *parser, enum json_type type)
{
    struct json_node *node = checked(parser, arena_alloc(current_arena(parser), 1, sizeof *node));
    const char *start = parser->after_token + strspn(parser->after_token, " \t\n\v\f\r,:");

    *node = (struct json_node){ .type = type, .key = parser->key, .text = start };
    parser->open[parser->depth] = node;
    parser->key = NULL;
    parser->after_token = position(parser);
}

static int end_value(struct parser *parser)
{
    const struct json_reading *reading = parser->reading;
    int depth = parser->depth;
    struct json_node *node = parser->open[depth];

    parser->after_token = position(parser);
    node->length = (size_t)(parser->after_token - node->text);
    if (depth == 0)
        return true;

    struct json_node *parent = parser->open[depth - 1];

    if (reading->visit && depth == ROW_DEPTH) {
        parser->status = reading->visit(reading->context, parent, node, parser->error);
        arena_reset(&parser->row_arena);
        return parser->status == IMGPRE_OK;
    }
    if (parent->count++ == 0)
        parent->first = node;
    else
        parser->previous[depth]->next = node;
    parser->previous[depth] = node;
    return true;
}

static int on_scalar(struct parser *parser, enum json_type type)
{
    if (!wants_nodes(parser))
        return true;
    begin_value(parser, type);
    return end_value(parser);
}

static int on_null(void *context)
{
    return on_scalar(context, JSON_NULL);
}

static int on_flag(void *context, int value)
{
    (void)value;
    return on_scalar(context, JSON_FLAG);
}

static int on_number(void *context, const char *text, size_t length)
{
    (void)text;
    (void)length;
    return on_scalar(context, JSON_NUMBER);
}

static int on_string(void *context, const unsigned char *string, size_t length)
{
    struct parser *parser = context;

    if (!wants_nodes(parser))
        return true;
    begin_value(parser, JSON_STRING);
    parser->open[parser->depth]->string = copy_string(parser, string, length);
    return end_value(parser);
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    struct parser *parser = context;

    if (wants_nodes(parser)) {
        parser->key = copy_string(parser, key, length);
        parser->after_token = position(parser);
    }
    return true;
}

static int on_start(struct parser *parser, enum json_type type)
{
    if (wants_nodes(parser))
        begin_value(parser, type);
    if (++parser->depth < JSON_DEEPEST)
        return true;
    parser->status = fail(parser->error, IMGPRE_ERR_LIMIT,
                          "the JSON is nested past the limit of %d levels", JSON_DEEPEST - 1);
    return false;
}

static int on_object(void *context)
{
    return on_start(context, JSON_OBJECT);
}

static int on_array(void *context)
{
    return on_start(context, JSON_ARRAY);
}

static int on_end(void *context)
{
    struct parser *parser = context;

    parser->depth--;
    return !wants_nodes(parser) || end_value(parser);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_flag,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

static enum imgpre_status explain(const struct parser *parser)
{
    enum { SHOWN = 24 };
    const char *place = position(parser);
    int before =
        place - parser->reading->text < SHOWN ? (int)(place - parser->reading->text) : SHOWN;
    unsigned char *cause = libyajl.yajl_get_error(parser->handle, false, NULL, 0);

    error_set(parser->error, "not valid JSON just after '%.*s': %.*s", before, place - before,
              (int)strcspn((char *)cause, "\n"), cause);
    return IMGPRE_ERR_DATA;
}

static enum imgpre_status parse(struct parser *parser)
{
    const struct json_reading *reading = parser->reading;
    yajl_alloc_funcs memory = { allocate, reallocate, release, parser };

    if (setjmp(parser->out_of_memory))
        return fail_memory(parser->error);
    parser->handle = libyajl.yajl_alloc(&callbacks, &memory, parser);

    yajl_status result =
        libyajl.yajl_parse(parser->handle, (const unsigned char *)reading->text, reading->size);
    const char *place = position(parser);

    if (result == yajl_status_error)
        parser->status = explain(parser);
    else if (result == yajl_status_ok && parser->depth > 0)
        parser->status = fail(parser->error, IMGPRE_ERR_DATA, "the JSON is cut short");
    else if (result == yajl_status_ok && libyajl.yajl_complete_parse(parser->handle) != result)
        parser->status = fail(parser->error, IMGPRE_ERR_DATA, "text follows the end of the JSON");
    if (parser->status != IMGPRE_OK)
        error_at_line(parser->error, reading->path, text_line_at(reading->text, place));
    return parser->status;
}

enum imgpre_status json_tree_read(const struct json_reading *reading, struct json_node **root,
                                  struct imgpre_error *error)
{
    struct parser parser = { .reading = reading, .after_token = reading->text, .error = error };
    char first = reading->text[strspn(reading->text, " \t\n\r")];

    if (first != '{' && first != '[')
        return fail(error, IMGPRE_ERR_DATA, "%s: %s", reading->path,
                    first ? "it is not JSON, which starts with { or [" : "it is empty");
    TRY(library_load(&libyajl.library, error));

    enum imgpre_status status = parse(&parser);

    *root = parser.open[0];
    arena_free(&parser.row_arena);
    return status;
}

bool json_tree_is_available(void)
{
    return library_is_present(&libyajl.library);
}

#else

bool json_tree_is_available(void)
{
    return false;
}

enum imgpre_status json_tree_read(const struct json_reading *reading, struct json_node **root,
                                  struct imgpre_error *error)
{
    *root = NULL;
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "%s: this imgpre was built without yajl",
                reading->path);
}

#endif

const struct json_node *json_member(const struct json_node *object, const char *key)
{
    const struct json_node *found = NULL;

    if (!object || object->type != JSON_OBJECT)
        return NULL;
    for (const struct json_node *member = object->first; member; member = member->next) {
        if (strcmp(member->key, key) == 0)
            found = member;
    }
    return found && found->type != JSON_NULL ? found : NULL;
}

bool json_as_number(const struct json_node *node, double *value)
{
    if (node && node->type == JSON_STRING)
        return number_parse(node->string, value);
    return node && node->type == JSON_NUMBER && number_parse_span(node->text, node->length, value);
}

bool json_as_integer(const struct json_node *node, int64_t *value)
{
    if (node && node->type == JSON_STRING)
        return number_parse_integer(node->string, strlen(node->string), value);
    return node && node->type == JSON_NUMBER &&
           number_parse_integer(node->text, node->length, value);
}
