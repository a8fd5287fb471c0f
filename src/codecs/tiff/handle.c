#ifdef HAVE_TIFF

#include "codecs/tiff/handle.h"

#include <stdio.h>
#include <string.h>

#include "base/size.h"

/* libtiff starts some messages with the file's name. */
static const char file_name[] = "TIFF";

/* Decoders only warn of these, and then make up the rest of the pixels. */
static const char *const warnings_of_damage[] = {
    "Premature EO",                  /* fax: of a line or of the data */
    "Line length mismatch",          /* fax */
    "Premature end of JPEG",         /* JPEG */
    "premature end of data segment", /* JPEG */
    "instead of RST",                /* JPEG */
    "bad Huffman code",              /* JPEG */
    "bad arithmetic code",           /* JPEG */
    "Improper JPEG strip/tile size", /* JPEG */
    "bytes to avoid buffer overrun", /* PackBits */
};

static const char *const warnings_of_short_lists[] = { "count for \"Strip", "count for \"Tile" };

static const char *const errors_of_memory[] = { "No space", "ut of memory", "nsufficient memory" };

static bool contains_any(const char *text, const char *const *phrases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(text, phrases[i]))
            return true;
    }
    return false;
}

static void note_trouble(struct tiff_handle *handle, const char *message)
{
    if (handle->trouble != IMGPRE_OK)
        return;
    if (strncmp(message, file_name, strlen(file_name)) == 0 && message[strlen(file_name)] == ':')
        message += strlen(file_name) + 1;
    message += strspn(message, " ");

    if (contains_any(message, errors_of_memory, COUNT_OF(errors_of_memory)))
        handle->trouble = fail_memory(&handle->error);
    else if (handle->source)
        handle->trouble =
            fail(&handle->error, IMGPRE_ERR_DATA, "the TIFF is damaged (%s)", message);
    else
        handle->trouble = fail(&handle->error, IMGPRE_ERR_IO, "cannot write TIFF (%s)", message);
}

static void on_message(thandle_t context, bool is_error, const char *message)
{
    struct tiff_handle *handle = context;

    if (is_error || contains_any(message, warnings_of_damage, COUNT_OF(warnings_of_damage)))
        note_trouble(handle, message);
    if (strstr(message, "Defining non-color channels as ExtraSamples"))
        handle->has_unnamed_samples = true;
    if (contains_any(message, warnings_of_short_lists, COUNT_OF(warnings_of_short_lists)))
        handle->lacks_blocks = true;
}

static toff_t file_size(thandle_t context)
{
    const struct tiff_handle *handle = context;

    return handle->source ? handle->source->size : handle->written.size;
}

static tmsize_t read_bytes(thandle_t context, void *out, tmsize_t size)
{
    struct tiff_handle *handle = context;
    uint64_t end = file_size(handle);
    size_t count = handle->position < end ? min_size((size_t)size, end - handle->position) : 0;
    enum imgpre_status status = IMGPRE_OK;

    if (count > 0 && handle->source)
        status = source_read(handle->source, handle->position, out, count, &handle->error);
    else if (count > 0)
        memcpy(out, (const uint8_t *)handle->written.data + handle->position, count);
    if (status != IMGPRE_OK) {
        handle->trouble = status;
        return 0;
    }
    if (count < (size_t)size && handle->source && handle->trouble == IMGPRE_OK)
        handle->trouble = fail(&handle->error, IMGPRE_ERR_DATA, "the file is cut short");
    handle->position += count;
    return (tmsize_t)count;
}

static tmsize_t write_bytes(thandle_t context, void *data, tmsize_t size)
{
    struct tiff_handle *handle = context;
    struct buffer *file = &handle->written;
    size_t old_size = file->size;
    size_t end = size_add(handle->position, (size_t)size);

    if (end > old_size && !buffer_extend(file, end - old_size)) {
        handle->trouble = fail_memory(&handle->error);
        return 0;
    }
    if (handle->position > old_size)
        memset((uint8_t *)file->data + old_size, 0, handle->position - old_size);
    if (size > 0)
        memcpy((uint8_t *)file->data + handle->position, data, (size_t)size);
    handle->position = end;
    return size;
}

static toff_t seek(thandle_t context, toff_t offset, int whence)
{
    struct tiff_handle *handle = context;

    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? handle->position : file_size(handle);
    handle->position = offset;
    return offset;
}

static enum imgpre_status open_in_mode(struct tiff_handle *handle, const char *mode,
                                       struct imgpre_error *error)
{
    handle->client = (struct tiff_client){ read_bytes, write_bytes, seek, file_size, on_message };
    handle->tiff = tiff_client_open(&handle->client, file_name, mode);
    if (handle->tiff && handle->trouble == IMGPRE_ERR_DATA)
        tiff_handle_forgive(handle);
    return tiff_handle_check(handle, handle->tiff != NULL, error);
}

enum imgpre_status tiff_handle_open(struct tiff_handle *handle, struct source *source,
                                    uint64_t directory, struct imgpre_error *error)
{
    handle->source = source;
    if (!directory)
        return open_in_mode(handle, "rm", error);
    /* Only the header, so that no page depends on another. */
    TRY(open_in_mode(handle, "rmh", error));

    bool succeeded = libtiff.TIFFSetSubDirectory(handle->tiff, directory);

    if (succeeded && handle->trouble == IMGPRE_ERR_DATA)
        tiff_handle_forgive(handle);
    return tiff_handle_check(handle, succeeded, error);
}

enum imgpre_status tiff_handle_create(struct tiff_handle *handle, struct ifd_style style,
                                      struct imgpre_error *error)
{
    const char mode[] = { 'w', style.is_big_endian ? 'b' : 'l', style.is_wide ? '8' : '\0', '\0' };

    return open_in_mode(handle, mode, error);
}

enum imgpre_status tiff_handle_check(struct tiff_handle *handle, bool succeeded,
                                     struct imgpre_error *error)
{
    if (!succeeded)
        note_trouble(handle, "libtiff gives no cause");
    if (handle->trouble == IMGPRE_OK)
        return IMGPRE_OK;
    return fail(error, handle->trouble, "%s", handle->error.message);
}

void tiff_handle_close(struct tiff_handle *handle)
{
    tiff_client_close(&handle->client, handle->tiff);
    buffer_free(&handle->written);
}

#endif
