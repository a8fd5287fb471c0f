#include "io/text/xml_writer.h"

#include <string.h>

#include "base/escape.h"

/* What XML cannot hold at all becomes the four characters \xNN, as in our JSON. */
static void write_escaped(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);

        if (length == 0 || (code < ' ' && !strchr("\t\n\r", *text)) || code == 0xfffe ||
            code == 0xffff) {
            buffer_printf(out, "\\x%02x", (uint8_t)*text++);
            continue;
        }
        if (code == '&')
            buffer_add_text(out, "&amp;");
        else if (code == '<')
            buffer_add_text(out, "&lt;");
        else if (code == '>')
            buffer_add_text(out, "&gt;");
        else if (code == '"')
            buffer_add_text(out, "&quot;");
        else
            buffer_add(out, text, length);
        text += length;
    }
}

static void indent(struct buffer *out, int depth)
{
    for (int i = 0; i < depth; i++)
        buffer_add_char(out, '\t');
}

void xml_write_start(struct buffer *out, int depth, const char *name)
{
    indent(out, depth);
    buffer_printf(out, "<%s>\n", name);
}

void xml_write_end(struct buffer *out, int depth, const char *name)
{
    indent(out, depth);
    buffer_printf(out, "</%s>\n", name);
}

void xml_write_text(struct buffer *out, int depth, const char *name, const char *text)
{
    xml_write_element(out, depth, &(struct xml_element){ .name = name, .text = text });
}

void xml_write_element(struct buffer *out, int depth, const struct xml_element *element)
{
    indent(out, depth);
    buffer_printf(out, "<%s", element->name);
    for (const char **pair = element->attributes; pair && *pair; pair += 2) {
        buffer_printf(out, " %s=\"", pair[0]);
        write_escaped(out, pair[1]);
        buffer_add_char(out, '"');
    }
    buffer_add_text(out, element->first ? ">\n" : ">");
    write_escaped(out, element->text);
    for (const struct xml_element *child = element->first; child; child = child->next)
        xml_write_element(out, depth + 1, child);
    xml_write_end(out, element->first ? depth : 0, element->name);
}
