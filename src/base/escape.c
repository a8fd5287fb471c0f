#include "base/escape.h"

#include <string.h>

size_t utf8_decode(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    const uint8_t *bytes = (const uint8_t *)text;

    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);

    *code_point &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code_point = *code_point << 6 | (bytes[i] & 0x3f);
    }

    bool is_surrogate = *code_point >= 0xd800 && *code_point <= 0xdfff;

    return *code_point < smallest[length] || *code_point > 0x10ffff || is_surrogate ? 0 : length;
}

bool utf8_is_valid(const char *text)
{
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_decode(text, &code_point);

        if (length == 0)
            return false;
        text += length;
    }
    return true;
}

static bool is_control(uint32_t code_point)
{
    bool steers_layout = (code_point >= 0x2028 && code_point <= 0x202e) ||
                         (code_point >= 0x2066 && code_point <= 0x2069);

    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) || steers_layout;
}

void escape_for_terminal(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_decode(text, &code_point);

        if (length > 0 && !is_control(code_point)) {
            buffer_add(out, text, length);
            text += length;
        } else if (*text == '\n' || *text == '\t') {
            buffer_add_text(out, *text++ == '\n' ? "\\n" : "\\t");
        } else {
            buffer_printf(out, "\\x%02x", (uint8_t)*text++);
        }
    }
}

void escape_for_json(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_decode(text, &code_point);

        if (length == 0)
            buffer_printf(out, "\\\\x%02x", (uint8_t)*text);
        else if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else if (is_control(code_point))
            buffer_printf(out, "\\u%04x", (unsigned)code_point);
        else
            buffer_add(out, text, length);
        text += length ? length : 1;
    }
    buffer_add_char(out, '"');
}

void escape_for_shell(struct buffer *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789%+,-./:=@_";

    if (*text && text[strspn(text, plain)] == '\0') {
        buffer_add_text(out, text);
        return;
    }

    buffer_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '\'');
}
