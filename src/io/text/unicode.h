/*
 * Unicode's two spellings of one text: "é" is one character when composed (NFC), as keyboards type
 * it, and two when decomposed (NFD), as macOS has long stored it.
 */
#ifndef IO_TEXT_UNICODE_H
#define IO_TEXT_UNICODE_H

#include "base/buffer.h"

enum unicode_form {
    UNICODE_COMPOSED,
    UNICODE_DECOMPOSED,
    UNICODE_PLAIN, /* composed, without invisible characters, wide letters or special spaces */
};

/*
 * Gives `text` itself, or its other spelling in `spare`, to which a lack of memory sticks.
 * Text that is not UTF-8 stays as it is, and so does all text without utf8proc.
 */
const char *unicode_spell(const char *text, enum unicode_form form, struct buffer *spare);

/* utf8proc's version, or NULL if it is missing. */
const char *unicode_library_version(void);

#endif
