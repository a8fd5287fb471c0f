#include "io/archive/zip_name.h"

#include "base/escape.h"
#include "io/text/text_file.h"

/* In Shift-JIS, GBK and Big5, the byte of a backslash may be the second half of a character. */
static bool may_end_character(struct span name, size_t at)
{
    return at > 0 && name.data[at - 1] >= 0x80;
}

void zip_names_survey(struct zip_names *names, struct span name)
{
    for (size_t i = 0; i < name.size; i++) {
        names->has_slash |= name.data[i] == '/';
        names->has_backslash |= name.data[i] == '\\' && !may_end_character(name, i);
    }
}

/*
 * Many programs write UTF-8 and do not say so. Anything else is in code page 437, by the
 * specification, unless it comes from Unix, where a name is the bytes that it is.
 */
enum imgpre_status zip_names_spell(struct zip_names *names, const struct zip_name *name,
                                   struct imgpre_error *error)
{
    buffer_clear(&names->text);
    buffer_add(&names->text, name->bytes.data, name->bytes.size);
    TRY(buffer_status(&names->text, error));
    if (!name->is_from_windows)
        return IMGPRE_OK;

    char *text = names->text.data;
    bool is_utf8 = name->is_utf8 || utf8_is_valid(buffer_text(&names->text));
    bool always_separates = is_utf8 || (names->has_backslash && !names->has_slash);

    for (size_t i = 0; i < name->bytes.size; i++) {
        if (text[i] == '\\' && (always_separates || !may_end_character(name->bytes, i)))
            text[i] = '/';
    }
    return is_utf8 ? IMGPRE_OK : text_to_utf8("CP437", &names->text, error);
}
