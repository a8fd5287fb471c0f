#include "codecs/png/survey.h"

#include <ctype.h>
#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/next_image.h"
#include "codecs/png/chunks.h"
#include "codecs/resolution.h"
#include "codecs/span.h"

enum {
    /* Before and after inflating. It is about the largest profile that a JPEG can hold. */
    LARGEST_METADATA = 16 << 20,
    INFLATE_STEP = 16 << 10,
};

struct walk {
    struct png_survey *survey;
    struct reader *reader;
    struct chunk chunk;
    bool has_seen_icc, has_seen_exif_text;
    bool is_taken; /* the chunk has become one of the metadata's own fields */
    struct extra_list extras;
};

static void warn_of_chunk(struct walk *walk, const char *fault)
{
    snprintf(walk->reader->warning, sizeof(walk->reader->warning),
             "the PNG's %.4s chunk is %s, and was ignored", walk->chunk.type, fault);
}

/* The chunk's data, until the source is next used; empty if they cannot be trusted. */
static enum imgpre_status load_chunk(struct walk *walk, struct span *data)
{
    const struct chunk *chunk = &walk->chunk;
    struct span bytes;

    *data = (struct span){ (const uint8_t *)"", 0 };
    if (chunk->size > LARGEST_METADATA) {
        warn_of_chunk(walk, "past the limit of 16 MB");
        return IMGPRE_OK;
    }
    TRY(source_peek(walk->reader->source, chunk->offset, chunk->size + CHUNK_CRC_SIZE, &bytes,
                    walk->reader->error));

    uint32_t crc = chunk_crc(chunk_crc(0, chunk->type, CHUNK_TYPE_SIZE), bytes.data, chunk->size);

    if (crc == load_be32(bytes.data + chunk->size))
        *data = (struct span){ bytes.data, chunk->size };
    else
        warn_of_chunk(walk, "damaged");
    return IMGPRE_OK;
}

/* What follows a keyword, its NUL and `extra` more bytes. */
static struct span after_keyword(struct span data, size_t extra)
{
    return span_after(data, strnlen((const char *)data.data, data.size) + 1 + extra);
}

/* Inflates what follows a keyword and a method byte. `out` is left empty if that fails. */
static enum imgpre_status inflate_chunk(struct walk *walk, struct span data, struct buffer *out)
{
    struct span packed = after_keyword(data, 1);
    z_stream stream = { .next_in = packed.data, .avail_in = (uInt)packed.size };
    int result = inflateInit(&stream);

    while (result == Z_OK && out->size <= LARGEST_METADATA) {
        stream.next_out = buffer_extend(out, INFLATE_STEP);
        stream.avail_out = INFLATE_STEP;
        result = stream.next_out ? inflate(&stream, Z_NO_FLUSH) : Z_MEM_ERROR;
    }
    buffer_truncate(out, result == Z_STREAM_END ? stream.total_out : 0);
    inflateEnd(&stream);

    if (result == Z_MEM_ERROR)
        return fail_memory(walk->reader->error);
    if (result != Z_STREAM_END && data.size > 0)
        warn_of_chunk(walk, result == Z_OK ? "past the limit of 16 MB" : "damaged");
    return IMGPRE_OK;
}

static enum imgpre_status read_icc(struct walk *walk)
{
    struct buffer *icc = &walk->survey->icc;
    struct span data;

    walk->has_seen_icc = true;
    TRY(load_chunk(walk, &data));
    TRY(inflate_chunk(walk, data, icc));
    image_info_place_profile(&walk->reader->info, (struct span){ icc->data, icc->size });
    return IMGPRE_OK;
}

static enum imgpre_status read_resolution(struct walk *walk)
{
    enum { SIZE = 9, UNIT = 8, UNIT_METRE = 1 };
    struct metadata *metadata = &walk->reader->info.metadata;
    struct span data;

    TRY(load_chunk(walk, &data));
    if (data.size == SIZE && data.data[UNIT] == UNIT_METRE && load_be32(data.data) > 0 &&
        load_be32(data.data + 4) > 0) {
        metadata->x_dpi = dpi_from_dots_per_metre(load_be32(data.data));
        metadata->y_dpi = dpi_from_dots_per_metre(load_be32(data.data + 4));
        walk->is_taken = true;
    }
    return IMGPRE_OK;
}

static enum imgpre_status note_exif(struct walk *walk, struct span exif)
{
    struct reader *reader = walk->reader;
    struct metadata *metadata = &reader->info.metadata;

    if (metadata->orientation == 1)
        metadata->orientation = exif_orientation(exif);
    exif = exif_without_prefix(exif);
    if (!reader->options.metadata || exif.size == 0)
        return IMGPRE_OK;

    /* ImageMagick writes the same data in both forms. */
    if (metadata->exif.size > 0 && !span_starts_with(metadata->exif, exif.data, exif.size))
        reader->info.unkept = "its second block of EXIF";
    walk->is_taken = true;
    metadata->exif = (struct span){ arena_copy(reader->arena, exif.data, exif.size), exif.size };
    return metadata->exif.data ? IMGPRE_OK : fail_memory(reader->error);
}

static enum imgpre_status read_exif(struct walk *walk)
{
    struct span data;

    TRY(load_chunk(walk, &data));
    return note_exif(walk, data);
}

/* Decodes, in place, the hexadecimal digits that follow a text's first three lines. */
static struct span decode_raw_profile(struct buffer *text)
{
    uint8_t *bytes = text->data;
    size_t digits = 0;
    int lines = 0;

    for (size_t i = 0; i < text->size; i++) {
        int character = bytes[i];

        if (character == '\n' && lines < 3) {
            lines++;
        } else if (lines == 3 && isxdigit(character)) {
            int value = isdigit(character) ? character - '0' : (character | ' ') - 'a' + 10;

            bytes[digits / 2] = (uint8_t)(digits % 2 ? bytes[digits / 2] << 4 | value : value);
            digits++;
        }
    }
    return (struct span){ bytes, digits / 2 };
}

/* Before there was an eXIf chunk, ImageMagick and ExifTool put EXIF into a text chunk. */
static enum imgpre_status read_exif_text(struct walk *walk)
{
    static const char exif_keyword[] = "Raw profile type exif";
    static const char app1_keyword[] = "Raw profile type APP1";
    struct buffer *text = &walk->survey->text;
    char keyword[sizeof(exif_keyword)];
    struct span data;

    if (walk->chunk.size < sizeof(keyword))
        return IMGPRE_OK;
    TRY(source_read(walk->reader->source, walk->chunk.offset, keyword, sizeof(keyword),
                    walk->reader->error));
    if (memcmp(keyword, exif_keyword, sizeof(keyword)) != 0 &&
        memcmp(keyword, app1_keyword, sizeof(keyword)) != 0)
        return IMGPRE_OK;

    walk->has_seen_exif_text = true;
    TRY(load_chunk(walk, &data));
    if (chunk_is(&walk->chunk, "zTXt")) {
        TRY(inflate_chunk(walk, data, text));
    } else {
        data = after_keyword(data, 0);
        buffer_add(text, data.data, data.size);
        TRY(buffer_status(text, walk->reader->error));
    }
    return note_exif(walk, decode_raw_profile(text));
}

/* Only the first of each kind is inflated, so many small chunks cannot make much work. */
static enum imgpre_status visit_chunk(struct walk *walk)
{
    const struct chunk *chunk = &walk->chunk;

    if (chunk_is(chunk, "iCCP") && !walk->has_seen_icc)
        return read_icc(walk);
    if (chunk_is(chunk, "pHYs"))
        return read_resolution(walk);
    if (chunk_is(chunk, "eXIf"))
        return read_exif(walk);
    if ((chunk_is(chunk, "zTXt") || chunk_is(chunk, "tEXt")) && !walk->has_seen_exif_text)
        return read_exif_text(walk);
    if (chunk_is(chunk, "fdAT"))
        walk->reader->info.has_more_frames = walk->reader->info.dropped.frames = true;
    return IMGPRE_OK;
}

/* `types` is a run of names, each with a space after it. */
static bool chunk_is_among(const struct chunk *chunk, const char *types)
{
    for (; *types; types += CHUNK_TYPE_SIZE + 1) {
        if (chunk_is(chunk, types))
            return true;
    }
    return false;
}

static enum imgpre_status keep_chunk(struct walk *walk)
{
    static const char of_the_encoding[] =
        "IHDR PLTE IDAT IEND tRNS iCCP bKGD hIST sBIT sPLT iDOT acTL fcTL fdAT ";
    static const char stale_text[] = "exif:Orientation";
    const struct chunk *chunk = &walk->chunk;
    struct image_info *info = &walk->reader->info;
    struct extra extra = { .id = load_be32((const uint8_t *)chunk->type) };
    /* By the last letter's case, a chunk says whether it stays true when the pixels change. */
    bool is_safe_to_copy = chunk->type[CHUNK_TYPE_SIZE - 1] & ' ';

    if (walk->is_taken || chunk_is_among(chunk, of_the_encoding))
        return IMGPRE_OK;
    if (chunk_is_among(chunk, "gAMA cHRM sRGB cICP mDCV cLLI "))
        extra.kind = EXTRA_COLOR;
    else if (chunk_is_among(chunk, "sCAL oFFs "))
        extra.kind = EXTRA_GEOMETRY;
    else if (!is_safe_to_copy && !chunk_is(chunk, "tIME"))
        info->unkept = "a chunk that is tied to its present pixels";
    TRY(reader_keep_bytes(walk->reader, chunk->offset, chunk->size, &extra.data));

    if (span_starts_with(extra.data, stale_text, sizeof stale_text))
        return IMGPRE_OK;
    if (!chunk_is(chunk, "iTXt") || info->metadata.xmp.size > 0 ||
        !span_starts_with(extra.data, XMP_CHUNK_PREFIX, sizeof XMP_CHUNK_PREFIX))
        return extra_list_add(&walk->extras, extra);
    info->metadata.xmp = span_after(extra.data, sizeof XMP_CHUNK_PREFIX);
    return IMGPRE_OK;
}

static enum imgpre_status keep_trailer(struct walk *walk)
{
    uint64_t start = chunk_end(&walk->chunk);
    uint64_t end = walk->reader->source->size;
    struct extra extra = { .id = EXTRA_AFTER_END };

    if (start == end)
        return IMGPRE_OK;
    TRY(reader_keep_bytes(walk->reader, start, end - start, &extra.data));
    return extra_list_add(&walk->extras, extra);
}

enum imgpre_status png_survey_take(struct png_survey *survey, struct reader *reader)
{
    struct walk walk = { .survey = survey,
                         .reader = reader,
                         .extras = { &reader->info.metadata.extras, reader->arena,
                                     reader->error } };

    for (uint64_t offset = SIGNATURE_SIZE; !survey->has_end; offset = chunk_end(&walk.chunk)) {
        TRY(chunk_locate(reader, offset, &walk.chunk));
        if (chunk_is(&walk.chunk, "IDAT") && survey->pixels_offset == 0)
            survey->pixels_offset = offset;
        /* Chunk types are letters. The zeros of a file never filled in would be a long walk. */
        if (chunk_end(&walk.chunk) > reader->source->size || walk.chunk.type[0] == 0)
            break;
        survey->has_end = chunk_is(&walk.chunk, "IEND");
        walk.is_taken = false;
        TRY(visit_chunk(&walk));
        if (reader->options.metadata)
            TRY(keep_chunk(&walk));
    }
    if (survey->has_end)
        note_next_image(reader, chunk_end(&walk.chunk));
    return reader->options.metadata && survey->has_end ? keep_trailer(&walk) : IMGPRE_OK;
}

void png_survey_free(struct png_survey *survey)
{
    buffer_free(&survey->icc);
    buffer_free(&survey->text);
}
