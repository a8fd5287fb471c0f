#include "io/text/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/size.h"
#include "io/source.h"

enum { FIRST_LOOK = 4096 };

static const struct mark {
    const char *bytes;
    size_t size;
    const char *encoding; /* NULL if there is nothing to convert */
} marks[] = {
    { "\xef\xbb\xbf", 3, NULL },       { "\xff\xfe\0\0", 4, "UTF-32LE" },
    { "\0\0\xfe\xff", 4, "UTF-32BE" }, { "\xff\xfe", 2, "UTF-16LE" },
    { "\xfe\xff", 2, "UTF-16BE" },     { "", 0, NULL },
};

static const struct mark *find_mark(const struct buffer *bytes)
{
    const struct mark *mark = marks;

    while (bytes->size < mark->size || memcmp(buffer_text(bytes), mark->bytes, mark->size) != 0)
        mark++;
    return mark;
}

static enum imgpre_status refuse_nul(const struct buffer *bytes, struct imgpre_error *error)
{
    const char *text = buffer_text(bytes);
    size_t length = strlen(text);

    if (length == bytes->size)
        return IMGPRE_OK;
    if (strncmp(text, "PK\3\4", 4) == 0 || strncmp(text, "\xd0\xcf\x11\xe0", 4) == 0)
        return fail(error, IMGPRE_ERR_DATA, "it is a workbook or an archive; save it as CSV");
    return fail(error, IMGPRE_ERR_DATA,
                "line %zu: a NUL byte, so this is not text; save it as UTF-8 "
                "(a list from find -print0 needs -0)",
                text_line_at(text, text + length));
}

static enum imgpre_status read_fd(int fd, size_t limit, bool is_text, struct buffer *bytes,
                                  struct imgpre_error *error)
{
    struct stat facts;

    if (fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size > limit)
        return fail_too_long(error, limit);

    /* Look at the start first, so that a huge binary file is refused without reading it all. */
    enum imgpre_status status = read_to_end(fd, bytes, FIRST_LOOK, error);

    if (status != IMGPRE_ERR_LIMIT)
        return status;
    if (is_text && !find_mark(bytes)->encoding)
        TRY(refuse_nul(bytes, error));
    return read_to_end(fd, bytes, limit, error);
}

static enum imgpre_status read_path(const char *path, size_t limit, bool is_text,
                                    struct buffer *bytes, struct imgpre_error *error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;

    if (fd < 0)
        return fail_errno(error, errno, NULL);

    enum imgpre_status status = read_fd(fd, limit, is_text, bytes, error);

    if (path)
        close(fd);
    return status;
}

enum imgpre_status text_to_utf8(const char *encoding, struct buffer *text,
                                struct imgpre_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1)
        return fail_errno(error, errno, encoding);

    struct buffer utf8 = { 0 };
    size_t left = text->size;
    size_t room = size_mul(left, 3); /* a byte never becomes more than three */
    char *in = text->data;
    char *out = buffer_extend(&utf8, room);

    if (out) {
        iconv(converter, &in, &left, &out, &room);
        buffer_truncate(&utf8, utf8.size - room);
    }
    iconv_close(converter);
    buffer_free(text);
    *text = utf8;
    if (!out)
        return fail_memory(error);
    if (left > 0)
        return fail(error, IMGPRE_ERR_DATA, "line %zu: its %s is damaged or cut short",
                    text_line_at(utf8.data, out), encoding);
    return IMGPRE_OK;
}

/* Also drops the mark from the start of any line: joining files leaves marks inside. */
static void unify_lines(struct buffer *text)
{
    char *start = text->data;
    char *out = start;

    for (const char *in = start; *in;) {
        if (strncmp(in, marks[0].bytes, marks[0].size) == 0)
            in += marks[0].size;

        size_t length = strcspn(in, "\r\n");

        memmove(out, in, length);
        in += length;
        out += length;
        if (*in) {
            in += in[0] == '\r' && in[1] == '\n' ? 2 : 1;
            *out++ = '\n';
        }
    }
    buffer_truncate(text, (size_t)(out - start));
}

enum imgpre_status text_from_bytes(struct buffer *text, struct imgpre_error *error)
{
    const char *encoding = find_mark(text)->encoding;

    if (encoding)
        TRY(text_to_utf8(encoding, text, error));
    TRY(refuse_nul(text, error));
    unify_lines(text);
    return IMGPRE_OK;
}

enum imgpre_status text_file_read(const char *path, size_t limit, struct buffer *text,
                                  struct imgpre_error *error)
{
    enum imgpre_status status = read_path(path, limit, true, text, error);

    if (status == IMGPRE_OK)
        status = text_from_bytes(text, error);
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", text_file_name(path));
    return status;
}

enum imgpre_status text_file_read_raw(const char *path, size_t limit, struct buffer *bytes,
                                      struct imgpre_error *error)
{
    enum imgpre_status status = read_path(path, limit, false, bytes, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "%s", text_file_name(path));
    return status;
}

size_t text_line_at(const char *text, const char *place)
{
    size_t line = 1;

    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

void error_at_line(struct imgpre_error *error, const char *path, size_t line)
{
    error_prefix(error, "line %zu", line);
    error_prefix(error, "%s", path);
}
