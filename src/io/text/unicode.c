#include "io/text/unicode.h"

#ifdef HAVE_UTF8PROC

#include <stdlib.h>
#include <utf8proc.h>

#include "base/library.h"

#define UTF8PROC_FUNCTIONS(X) X(utf8proc_map) X(utf8proc_version)
DECLARE_LIBRARY(utf8proc, UTF8PROC_FUNCTIONS);
DEFINE_LIBRARY(utf8proc, UTF8PROC_FUNCTIONS, SONAME_libutf8proc, "utf8proc");

/* Nothing below U+00C0 decomposes, and nothing below U+0300 joins what precedes it. */
static const struct {
    uint8_t least_lead_byte; /* of a character that can change */
    utf8proc_option_t options;
} forms[] = {
    [UNICODE_COMPOSED] = { 0xcc, UTF8PROC_COMPOSE },
    [UNICODE_DECOMPOSED] = { 0xc3, UTF8PROC_DECOMPOSE },
    [UNICODE_PLAIN] = { 0xc2, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE },
};

static bool may_change(const char *text, enum unicode_form form)
{
    while (*text && (uint8_t)*text < forms[form].least_lead_byte)
        text++;
    return *text != '\0';
}

const char *unicode_spell(const char *text, enum unicode_form form, struct buffer *spare)
{
    if (!may_change(text, form) || !library_is_present(&utf8proc.library))
        return text;

    utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | forms[form].options;
    uint8_t *spelled;
    utf8proc_ssize_t length = utf8proc.utf8proc_map((const uint8_t *)text, 0, &spelled, options);

    spare->failed |= length == UTF8PROC_ERROR_NOMEM;
    if (length < 0)
        return text;
    buffer_truncate(spare, 0);
    buffer_add(spare, spelled, (size_t)length);
    free(spelled);
    return spare->failed ? text : spare->data;
}

const char *unicode_library_version(void)
{
    return library_is_present(&utf8proc.library) ? utf8proc.utf8proc_version() : NULL;
}

#else

const char *unicode_spell(const char *text, enum unicode_form form, struct buffer *spare)
{
    (void)form;
    (void)spare;
    return text;
}

const char *unicode_library_version(void)
{
    return NULL;
}

#endif
