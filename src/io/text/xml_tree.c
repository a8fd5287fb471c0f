#include "io/text/xml_tree.h"

#include <string.h>
#include <strings.h>

#ifdef HAVE_EXPAT

#include <expat.h>
#include <limits.h>

#include "base/library.h"
#include "io/text/text_file.h"

#define EXPAT_FUNCTIONS(X)         \
    X(XML_ParserCreate)            \
    X(XML_ParserFree)              \
    X(XML_Parse)                   \
    X(XML_StopParser)              \
    X(XML_SetUserData)             \
    X(XML_SetElementHandler)       \
    X(XML_SetCharacterDataHandler) \
    X(XML_SetEntityDeclHandler)    \
    X(XML_GetErrorCode)            \
    X(XML_ErrorString)             \
    X(XML_GetCurrentLineNumber)
DECLARE_LIBRARY(libexpat, EXPAT_FUNCTIONS);
DEFINE_LIBRARY(libexpat, EXPAT_FUNCTIONS, SONAME_expat, "expat");

struct parser {
    XML_Parser handle;
    struct arena *arena;
    int depth;
    struct xml_element *open[XML_DEEPEST]; /* the latest element at each depth */
    struct buffer text;

    enum imgpre_status status;
    struct imgpre_error *error;
};

static void stop(struct parser *parser, enum imgpre_status status)
{
    parser->status = status;
    libexpat.XML_StopParser(parser->handle, XML_FALSE);
}

static const char **copy_attributes(struct arena *arena, const char **attributes)
{
    size_t count = 0;

    while (attributes[count])
        count++;

    const char **copy = arena_zalloc(arena, count + 1, sizeof *copy);

    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = arena_text(arena, attributes[i], strlen(attributes[i]));
        if (!copy[i])
            return NULL;
    }
    return copy;
}

static enum imgpre_status add_element(struct parser *parser, const char *name,
                                      const char **attributes)
{
    int depth = parser->depth;

    if (depth == XML_DEEPEST)
        return fail(parser->error, IMGPRE_ERR_LIMIT,
                    "the XML is nested past the limit of %d levels", XML_DEEPEST);

    struct xml_element element = {
        .name = arena_text(parser->arena, name, strlen(name)),
        .attributes = copy_attributes(parser->arena, attributes),
        .text = "",
        .line = libexpat.XML_GetCurrentLineNumber(parser->handle),
    };
    struct xml_element *added = arena_copy(parser->arena, &element, sizeof element);

    if (!added || !element.name || !element.attributes)
        return fail_memory(parser->error);
    if (depth > 0 && parser->open[depth - 1]->first)
        parser->open[depth]->next = added;
    else if (depth > 0)
        parser->open[depth - 1]->first = added;
    parser->open[parser->depth++] = added;
    buffer_clear(&parser->text);
    return IMGPRE_OK;
}

static void on_start(void *context, const char *name, const char **attributes)
{
    enum imgpre_status status = add_element(context, name, attributes);

    if (status != IMGPRE_OK)
        stop(context, status);
}

static void on_text(void *context, const char *text, int length)
{
    struct parser *parser = context;

    buffer_add(&parser->text, text, (size_t)length);
}

static void on_end(void *context, const char *name)
{
    static const char space[] = " \t\r\n";
    struct parser *parser = context;

    (void)name;
    /* expat still ends an empty element whose start stopped it. */
    if (parser->status != IMGPRE_OK)
        return;

    struct xml_element *element = parser->open[--parser->depth];
    const char *text = buffer_text(&parser->text) + strspn(buffer_text(&parser->text), space);
    size_t length = element->first ? 0 : strlen(text);

    while (length > 0 && strchr(space, text[length - 1]))
        length--;
    element->text = arena_text(parser->arena, text, length);
    if (!element->text || parser->text.failed)
        stop(parser, fail_memory(parser->error));
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value,
                      int length, const char *base, const char *system_id, const char *public_id,
                      const char *notation)
{
    struct parser *parser = context;

    (void)is_parameter, (void)value, (void)length, (void)base;
    (void)system_id, (void)public_id, (void)notation;
    stop(parser, fail(parser->error, IMGPRE_ERR_DATA,
                      "it declares the entity '%.40s', and entities are not read", name));
}

static enum imgpre_status parse(struct parser *parser, const struct buffer *bytes)
{
    XML_Parser handle = parser->handle;

    if (bytes->size > INT_MAX)
        return fail(parser->error, IMGPRE_ERR_LIMIT, "it is too large for XML");
    libexpat.XML_SetUserData(handle, parser);
    libexpat.XML_SetElementHandler(handle, on_start, on_end);
    libexpat.XML_SetCharacterDataHandler(handle, on_text);
    libexpat.XML_SetEntityDeclHandler(handle, on_entity);
    if (libexpat.XML_Parse(handle, buffer_text(bytes), (int)bytes->size, XML_TRUE) ==
            XML_STATUS_OK ||
        parser->status != IMGPRE_OK)
        return parser->status;

    enum XML_Error code = libexpat.XML_GetErrorCode(handle);

    if (code == XML_ERROR_NO_MEMORY)
        return fail_memory(parser->error);
    return fail(parser->error, IMGPRE_ERR_DATA, "not valid XML: %s",
                libexpat.XML_ErrorString(code));
}

enum imgpre_status xml_tree_read(const char *path, const struct buffer *bytes, struct arena *arena,
                                 struct xml_element **root, struct imgpre_error *error)
{
    TRY(library_load(&libexpat.library, error));

    struct parser parser = { libexpat.XML_ParserCreate(NULL), arena, .error = error };

    if (!parser.handle)
        return fail_memory(error);

    enum imgpre_status status = parse(&parser, bytes);

    if (status != IMGPRE_OK)
        error_at_line(error, path, libexpat.XML_GetCurrentLineNumber(parser.handle));
    *root = parser.open[0];
    libexpat.XML_ParserFree(parser.handle);
    buffer_free(&parser.text);
    return status;
}

bool xml_tree_is_available(void)
{
    return library_is_present(&libexpat.library);
}

#else

bool xml_tree_is_available(void)
{
    return false;
}

enum imgpre_status xml_tree_read(const char *path, const struct buffer *bytes, struct arena *arena,
                                 struct xml_element **root, struct imgpre_error *error)
{
    (void)bytes;
    (void)arena;
    *root = NULL;
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "%s: this imgpre was built without expat", path);
}

#endif

const struct xml_element *xml_child(const struct xml_element *parent, const char *name)
{
    const struct xml_element *child = parent ? parent->first : NULL;

    while (child && strcasecmp(child->name, name) != 0)
        child = child->next;
    return child;
}
