#include "items/image_stream.h"

#include <inttypes.h>
#include <string.h>

#include "codecs/extent/extent.h"
#include "codecs/extent/gap.h"

enum { NUMBER_DIGITS = 6, SEARCH_STEP = 1 << 20 };

static enum imgpre_status status_of(const struct inflow *inflow, struct imgpre_error *error)
{
    if (inflow->status == IMGPRE_OK)
        return IMGPRE_OK;
    return fail(error, inflow->status, "%s", inflow->error.message);
}

enum imgpre_status image_stream_survey(struct image_stream *stream, enum pipe_contents *contents,
                                       struct imgpre_error *error)
{
    struct inflow *inflow = &stream->inflow;
    const struct image_format *format = image_format_ahead(inflow, 0);
    size_t end = 0;

    *contents = PIPE_ONE_IMAGE;
    if (format && image_extent(inflow, format, &end)) {
        end = pass_filler(inflow, end);
        if (image_format_ahead(inflow, end))
            *contents = PIPE_MANY_IMAGES;
    }
    if (*contents == PIPE_MANY_IMAGES)
        return status_of(inflow, error);

    /* A picture inside a camera's trailer cannot be told from the next file. */
    if (format && find_image_signature(inflow, &end, SIZE_MAX))
        *contents = PIPE_HIDDEN_IMAGE;
    inflow_reach(inflow, UINT64_MAX);
    return status_of(inflow, error);
}

/* Drops all up to the next image, and returns how many bytes that was, apart from filler. */
static uint64_t drop_junk(struct inflow *inflow)
{
    uint64_t dropped = 0;

    inflow_drop(inflow, pass_filler(inflow, 0));
    for (bool is_found = image_format_ahead(inflow, 0); !is_found && inflow_reach(inflow, 1);) {
        size_t size = 0;

        is_found = find_image_signature(inflow, &size, SEARCH_STEP);
        inflow_drop(inflow, size);
        dropped += size;
    }
    return dropped;
}

static bool often_has_trailer(const struct image_format *format)
{
    return strcmp(format->name, "jpeg") == 0 || strcmp(format->name, "png") == 0;
}

enum imgpre_status image_stream_next(struct image_stream *stream, struct imgpre_error *error)
{
    struct inflow *inflow = &stream->inflow;

    inflow_drop(inflow, stream->size);
    stream->size = 0;
    stream->name = stream->problem = NULL;

    uint64_t junk = drop_junk(inflow);

    TRY(status_of(inflow, error));
    if (junk > 0 && !often_has_trailer(stream->format)) {
        error_set(&stream->damage,
                  "the %" PRIu64 " bytes after %.300s are no image: the stream is damaged there",
                  junk, buffer_text(&stream->text));
        stream->name = stream->stem;
        stream->problem = stream->damage.message;
        return IMGPRE_OK;
    }
    stream->trailers += junk > 0;
    stream->format = image_format_ahead(inflow, 0);
    if (!stream->format)
        return IMGPRE_OK;

    /* A damaged image takes all up to the next, and its decoder will say what is wrong. */
    if (!image_extent(inflow, stream->format, &stream->size))
        find_image_signature(inflow, &stream->size, SIZE_MAX);
    buffer_clear(&stream->text);
    buffer_printf(&stream->text, "%s_%0*zu.%s", stream->stem, NUMBER_DIGITS, stream->count++,
                  stream->format->extensions[0]);
    stream->name = buffer_text(&stream->text);
    TRY(buffer_status(&stream->text, error));
    return status_of(inflow, error);
}

void image_stream_free(struct image_stream *stream)
{
    buffer_free(&stream->inflow.bytes);
    buffer_free(&stream->text);
}
