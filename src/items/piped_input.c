#include "items/piped_input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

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

enum imgpre_status piped_input_open(struct piped_input *input, const char *path,
                                    struct imgpre_error *error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;

    if (fd < 0)
        return fail_errno(error, errno, NULL);
    input->own_fd = fd;
    TRY(read_head(input, fd, error));

    enum archive_kind kind = archive_kind_of(head_of(input));

    if (kind == KIND_OTHER)
        return read_to_end(fd, &input->bytes, LARGEST_PIPED_INPUT, error);
    TRY(require_archives(error));
    if (kind == KIND_ZIP)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a zip lists its files at its end, so it cannot be read from a pipe; save it, "
                    "and name the file");

    input->is_stream = input->is_ahead = true;
    input->scan = (struct member_scan){ .title = path ? path : "stdin", .folder = "" };
    member_scan_open_pipe(&input->scan, fd, head_of(input));
    return member_scan_next(&input->scan, error);
}

enum imgpre_status piped_input_next(struct piped_input *input, struct imgpre_error *error)
{
    if (!input->is_ahead)
        return member_scan_next(&input->scan, error);
    input->is_ahead = false;
    return IMGPRE_OK;
}

void piped_input_close(struct piped_input *input)
{
    member_scan_close(&input->scan);
    buffer_free(&input->bytes);
    if (input->own_fd > 0)
        close(input->own_fd);
    *input = (struct piped_input){ 0 };
}
