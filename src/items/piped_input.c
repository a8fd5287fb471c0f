#include "items/piped_input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "io/archive/libarchive.h"

static struct span head_of(const struct piped_input *input)
{
    return (struct span){ input->bytes.data, input->bytes.size };
}

/* Waits for no more bytes than it takes to tell what they are. */
static enum imgpre_status read_head(struct piped_input *input, int fd, struct imgpre_error *error)
{
    while (input->bytes.size < TAR_BLOCK && archive_kind_of(head_of(input)) == KIND_OTHER) {
        uint8_t block[TAR_BLOCK];
        ssize_t count = read(fd, block, sizeof block);

        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return fail_errno(error, errno, NULL);
        if (count > 0)
            buffer_add(&input->bytes, block, (size_t)count);
        TRY(buffer_status(&input->bytes, error));
    }
    return IMGPRE_OK;
}

static bool has_many_images(const struct piped_input *input)
{
    return input->contents == PIPE_MANY_IMAGES;
}

static enum imgpre_status advance(struct piped_input *input, struct imgpre_error *error)
{
    const struct image_stream *images = &input->images;

    if (!has_many_images(input)) {
        TRY(stream_sample_read(&input->sample, &input->scan, error));
        input->name = input->sample.name;
        input->member = input->sample.member;
        return IMGPRE_OK;
    }
    TRY(image_stream_next(&input->images, error));
    input->name = images->name;
    input->member = (struct member){ .access = images->problem ? MEMBER_LOST : MEMBER_IN_TURN,
                                     .is_damage = images->problem != NULL,
                                     .size = images->size,
                                     .problem = images->problem,
                                     .label = UNLABELLED };
    return IMGPRE_OK;
}

static enum imgpre_status open_images(struct piped_input *input, int fd, struct imgpre_error *error)
{
    struct inflow *inflow = &input->images.inflow;

    input->images.stem = path_base(input->title);
    *inflow = (struct inflow){ .fd = fd, .bytes = input->bytes };
    input->bytes = (struct buffer){ 0 };
    TRY(image_stream_survey(&input->images, &input->contents, error));
    input->is_stream = has_many_images(input);
    if (!input->is_stream) {
        input->bytes = inflow->bytes;
        inflow->bytes = (struct buffer){ 0 };
    }
    return IMGPRE_OK;
}

static enum imgpre_status open_archive(struct piped_input *input, int fd, enum archive_kind kind,
                                       struct imgpre_error *error)
{
    TRY(require_archives(error));
    if (kind == KIND_ZIP)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a zip lists its files at its end, so it cannot be read from a pipe; save it, "
                    "and name the file");
    input->is_stream = true;
    member_scan_open_pipe(&input->scan, fd, head_of(input));
    return IMGPRE_OK;
}

enum imgpre_status piped_input_open(struct piped_input *input, const char *path,
                                    const struct companion_rules *rules, struct imgpre_error *error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;

    if (fd < 0)
        return fail_errno(error, errno, NULL);
    input->own_fd = fd;
    input->title = path ? path : "stdin";
    input->scan = (struct member_scan){ .title = input->title, .folder = "", .rules = rules };
    TRY(read_head(input, fd, error));

    enum archive_kind kind = archive_kind_of(head_of(input));

    TRY(kind == KIND_OTHER ? open_images(input, fd, error) : open_archive(input, fd, kind, error));
    input->is_ahead = input->is_stream;
    return input->is_stream ? advance(input, error) : IMGPRE_OK;
}

void piped_input_keep_first(struct piped_input *input)
{
    struct inflow *inflow = &input->images.inflow;

    if (!has_many_images(input))
        return;
    input->is_stream = false;
    input->bytes = inflow->bytes;
    buffer_truncate(&input->bytes, input->images.size);

    /* Whoever fills the pipe would fail if it were closed. */
    *inflow = (struct inflow){ .fd = inflow->fd };
    while (inflow_reach(inflow, 1))
        inflow_drop(inflow, inflow_ahead(inflow).size);
}

enum imgpre_status piped_input_next(struct piped_input *input, struct imgpre_error *error)
{
    if (!input->is_ahead)
        return advance(input, error);
    input->is_ahead = false;
    return IMGPRE_OK;
}

enum imgpre_status piped_input_read(struct piped_input *input, struct buffer *out,
                                    struct imgpre_error *error)
{
    if (!has_many_images(input)) {
        struct buffer spare = *out;

        *out = input->sample.bytes;
        input->sample.bytes = spare;
        return IMGPRE_OK;
    }
    buffer_clear(out);
    buffer_add(out, inflow_ahead(&input->images.inflow).data, input->images.size);
    return buffer_status(out, error);
}

void piped_input_warn(const struct piped_input *input, const struct observer *observer)
{
    member_scan_warn(&input->scan, observer);
    if (input->contents == PIPE_HIDDEN_IMAGE)
        observer_warn(observer, input->title,
                      "other bytes follow the image, and then what may be more images, but only "
                      "the first is read; name the files, or pipe a tar of them");
    if (has_many_images(input) && !input->is_stream)
        observer_warn(observer, input->title,
                      "it holds several images, and only the first is read; -o FOLDER/ or --tar "
                      "takes them all");
    if (input->images.trailers > 0)
        observer_warn(observer, input->title, "passed over other bytes after %zu of its images",
                      input->images.trailers);
}

const char *piped_input_remedy(const struct piped_input *input)
{
    return has_many_images(input)
               ? "save its images with 'imgpre convert -o FOLDER/', and name that"
               : "save the stream, and name the file";
}

void piped_input_close(struct piped_input *input)
{
    image_stream_free(&input->images);
    stream_sample_free(&input->sample);
    member_scan_close(&input->scan);
    buffer_free(&input->bytes);
    if (input->own_fd > 0)
        close(input->own_fd);
    *input = (struct piped_input){ 0 };
}
