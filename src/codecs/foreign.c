#include "codecs/foreign.h"

#include <string.h>
#include <strings.h>

#include "codecs/span.h"

enum { ENOUGH_TO_JUDGE = 512 };

/* What the user can do about it. */
enum advice { ADVISE_NOTHING, ADVISE_CONVERTING, ADVISE_UNPACKING, ADVISE_DOWNLOADING };

struct kind {
    const char *what;
    enum advice advice;
};

struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
    struct kind kind;
};

/* The first that matches counts. */
static const struct signature signatures[] = {
    { 4, BYTES("jP  \r\n"), { "a JPEG 2000 image", ADVISE_CONVERTING } },
    { 0, BYTES("\xff\x4f\xff\x51"), { "a JPEG 2000 image", ADVISE_CONVERTING } },
    { 0, BYTES("II\xbc"), { "a JPEG XR image", ADVISE_CONVERTING } },
    { 0, BYTES("8BPS"), { "a Photoshop image (PSD)", ADVISE_CONVERTING } },
    { 0, BYTES("gimp xcf"), { "a GIMP image (XCF)", ADVISE_CONVERTING } },
    { 0, BYTES("\x76\x2f\x31\x01"), { "an OpenEXR image", ADVISE_CONVERTING } },
    { 0, BYTES("#?RADIANCE"), { "a Radiance HDR image", ADVISE_CONVERTING } },
    { 0, BYTES("qoif"), { "a QOI image", ADVISE_CONVERTING } },
    { 0, BYTES("DDS "), { "a DDS texture", ADVISE_CONVERTING } },
    { 0, BYTES("SIMPLE  ="), { "a FITS image", ADVISE_CONVERTING } },
    { 128, BYTES("DICM"), { "a DICOM image", ADVISE_CONVERTING } },
    { 0, BYTES("FUJIFILMCCD"), { "a camera raw image", ADVISE_CONVERTING } },
    { 0, BYTES("IIRO"), { "a camera raw image", ADVISE_CONVERTING } },
    { 0, BYTES("IIU\0"), { "a camera raw image", ADVISE_CONVERTING } },
    { 0, BYTES("%PDF-"), { "a PDF document", ADVISE_CONVERTING } },
    { 0, BYTES("%!PS"), { "a PostScript document", ADVISE_CONVERTING } },

    { 0, BYTES("PK\3\4"), { "a zip archive", ADVISE_NOTHING } },
    { 257, BYTES("ustar"), { "a tar archive", ADVISE_NOTHING } },
    { 0, BYTES("\x1f\x8b"), { "a gzip file", ADVISE_UNPACKING } },
    { 0, BYTES("BZh"), { "a bzip2 file", ADVISE_UNPACKING } },
    { 0, BYTES("\3757zXZ"), { "an xz file", ADVISE_UNPACKING } },
    { 0, BYTES("\x28\xb5\x2f\xfd"), { "a Zstandard file", ADVISE_UNPACKING } },
    { 0, BYTES("7z\xbc\xaf"), { "a 7-Zip archive", ADVISE_UNPACKING } },
    { 0, BYTES("Rar!"), { "a RAR archive", ADVISE_UNPACKING } },

    { 0, BYTES("\x1a\x45\xdf\xa3"), { "a Matroska or WebM video", ADVISE_NOTHING } },
    { 8, BYTES("AVI LIST"), { "an AVI video", ADVISE_NOTHING } },
    { 8, BYTES("WAVEfmt "), { "a WAV sound", ADVISE_NOTHING } },
    { 0, BYTES("\0\5\x16\7"), { "a macOS side file (AppleDouble)", ADVISE_NOTHING } },
    { 4, BYTES("Bud1"), { "a macOS .DS_Store file", ADVISE_NOTHING } },
    { 0, BYTES("\x89HDF"), { "an HDF5 file", ADVISE_NOTHING } },
    { 0, BYTES("PAR1"), { "a Parquet table", ADVISE_NOTHING } },
    { 0, BYTES("\177ELF"), { "a program", ADVISE_NOTHING } },
    { 8, BYTES("{\""), { "a safetensors file", ADVISE_NOTHING } },
    { 0, BYTES("\x0a\5\1"), { "a PCX image", ADVISE_CONVERTING } },
    { 0, BYTES("\1\xda"), { "an SGI image", ADVISE_CONVERTING } },
    { 0, BYTES("\x59\xa6\x6a\x95"), { "a Sun raster image", ADVISE_CONVERTING } },
    { 0, BYTES("icns"), { "a macOS icon (ICNS)", ADVISE_CONVERTING } },
    { 0, BYTES("\0\0\1\0"), { "a Windows icon (ICO)", ADVISE_CONVERTING } },
};

/* In any letter case. */
static bool contains(struct span head, const char *text)
{
    size_t length = strlen(text);

    for (size_t i = 0; i + length <= head.size; i++) {
        if (strncasecmp((const char *)head.data + i, text, length) == 0)
            return true;
    }
    return false;
}

/* The first box of MP4's container lists the brands that apply. */
static struct kind kind_of_media_file(struct span head)
{
    struct span brands = { head.data, min_size(head.data[3], head.size) };

    if (contains(brands, "crx "))
        return (struct kind){ "a camera raw image", ADVISE_CONVERTING };
    return (struct kind){ "an MP4 or QuickTime video", ADVISE_NOTHING };
}

static bool is_text(struct span head)
{
    for (size_t i = 0; i < head.size; i++) {
        uint8_t byte = head.data[i];

        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
    }
    return true;
}

static struct kind kind_of_text(struct span text)
{
    size_t start = span_starts_with(text, BYTES("\xef\xbb\xbf")) ? 3 : 0;

    while (start < text.size && text.data[start] <= ' ')
        start++;

    bool is_markup = span_has_at(text, start, BYTES("<"));

    if (contains(text, "<html") || contains(text, "<!doctype html") || contains(text, "<head>") ||
        contains(text, "<body"))
        return (struct kind){ "an HTML page", ADVISE_DOWNLOADING };
    if (is_markup && (contains(text, "<svg") || contains(text, "<!doctype svg")))
        return (struct kind){ "an SVG drawing", ADVISE_CONVERTING };
    if (is_markup)
        return (struct kind){ "an XML or HTML document", ADVISE_DOWNLOADING };
    if (span_has_at(text, start, BYTES("{")) || span_has_at(text, start, BYTES("[")))
        return (struct kind){ "JSON text", ADVISE_DOWNLOADING };
    if (span_has_at(text, start, BYTES("data:image/")) || span_has_at(text, start, BYTES("/9j/")) ||
        span_has_at(text, start, BYTES("iVBORw0KGgo")))
        return (struct kind){ "base64 text", ADVISE_UNPACKING };
    return (struct kind){ "plain text", ADVISE_NOTHING };
}

/* TGA has no signature, but few other bytes make sense as its header. */
static bool is_tga(struct span head)
{
    enum { HAS_PALETTE = 1, TYPE = 2, DEPTH = 16, HEADER_SIZE = 18 };
    static const uint8_t types[] = { 1, 2, 3, 9, 10, 11 };
    static const uint8_t depths[] = { 1, 8, 15, 16, 24, 32 };

    return head.size > HEADER_SIZE && head.data[HAS_PALETTE] <= 1 &&
           memchr(types, head.data[TYPE], sizeof types) &&
           memchr(depths, head.data[DEPTH], sizeof depths);
}

/* Its `what` is NULL if the bytes say nothing. */
static struct kind kind_of(struct span head)
{
    if (span_has_at(head, 4, BYTES("ftyp")))
        return kind_of_media_file(head);
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const struct signature *signature = &signatures[i];
        /* Text can match a signature by chance, unless that stands at the very start. */
        bool may_match = signature->offset == 0 || !is_text(head);

        if (may_match && span_has_at(head, signature->offset, signature->bytes, signature->size))
            return signature->kind;
    }
    if (span_starts_with(head, BYTES("\xff\xfe")) || span_starts_with(head, BYTES("\xfe\xff")))
        return (struct kind){ "UTF-16 text", ADVISE_NOTHING };
    if (is_tga(head))
        return (struct kind){ "a TGA image", ADVISE_CONVERTING };
    return is_text(head) ? kind_of_text(head) : (struct kind){ 0 };
}

static bool is_all_zeros(struct span head)
{
    return head.data[0] == 0 && memcmp(head.data, head.data + 1, head.size - 1) == 0;
}

static bool is_lfs_pointer(struct span head)
{
    return span_starts_with(head, BYTES("version https://git-lfs"));
}

bool foreign_file_is_junk(struct span head)
{
    head.size = min_size(head.size, ENOUGH_TO_JUDGE);

    struct kind kind = kind_of(head);

    return !kind.what || kind.advice == ADVISE_DOWNLOADING ||
           (kind.advice == ADVISE_NOTHING && is_text(head) && !is_lfs_pointer(head));
}

enum imgpre_status refuse_foreign_file(struct span head, struct imgpre_error *error)
{
    static const char *const endings[] = {
        [ADVISE_NOTHING] = "not an image",
        [ADVISE_CONVERTING] = "which imgpre does not read; convert it to PNG or JPEG first",
        [ADVISE_UNPACKING] = "not an image; unpack it first",
        [ADVISE_DOWNLOADING] = "not an image; a download may have failed",
    };

    head.size = min_size(head.size, ENOUGH_TO_JUDGE);
    if (head.size == 0)
        return fail(error, IMGPRE_ERR_DATA, "the file is empty");
    if (is_all_zeros(head))
        return fail(error, IMGPRE_ERR_DATA,
                    "the file starts with nothing but zeros; a copy or download may have failed");
    if (is_lfs_pointer(head))
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "a Git LFS pointer, not the image itself; fetch that with 'git lfs pull'");
    /* Reading the bytes as text and saving them turns the first one into U+FFFD. */
    if (span_starts_with(head, BYTES("\xef\xbf\xbd")))
        return fail(error, IMGPRE_ERR_DATA, "a binary file that was ruined by being saved as text");

    struct kind kind = kind_of(head);

    if (!kind.what)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "not an image in a known format");
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "%s, %s", kind.what, endings[kind.advice]);
}
