#include "codecs/jpeg/format.h"

#include <ctype.h>

#include "codecs/exif.h"
#include "codecs/span.h"

static void ignore_message(j_common_ptr codec, int level)
{
    (void)codec;
    (void)level;
}

struct jpeg_error_mgr *jpeg_trap_init(struct jpeg_trap *trap, void (*on_error)(j_common_ptr),
                                      struct imgpre_error *error)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = ignore_message;
    trap->error = error;
    return &trap->manager;
}

void jpeg_trap_spring(struct jpeg_trap *trap, enum imgpre_status status)
{
    trap->status = status;
    longjmp(trap->landing, 1);
}

enum imgpre_status jpeg_trap_explain(j_common_ptr codec, enum imgpre_status status,
                                     const char *summary)
{
    struct jpeg_trap *trap = (struct jpeg_trap *)codec->err;
    char words[JMSG_LENGTH_MAX];

    if (trap->manager.msg_code == JERR_OUT_OF_MEMORY)
        return fail_memory(trap->error);

    trap->manager.format_message(codec, words);
    if (islower((unsigned char)words[1]))
        words[0] = (char)tolower((unsigned char)words[0]);
    return fail(trap->error, status, "%s (%s)", summary, words);
}

void jpeg_rows_point(struct jpeg_rows *rows, const struct view *view, int top)
{
    int count = min_int(rect_bottom(view->rect) - top, (int)COUNT_OF(rows->pointers));

    for (int i = 0; i < count; i++)
        rows->pointers[i] = view_row(view, top + i);
    rows->count = (JDIMENSION)count;
}

static bool is_jpeg(struct span head)
{
    return span_starts_with(head, BYTES("\xff\xd8"));
}

const struct image_format format_jpeg = {
    .name = "jpeg",
    .title = "JPEG",
    .extensions = (const char *const[]){ "jpg", "jpeg", "jpe", "jfif", "mpo", NULL },
    .recognise = is_jpeg,
    .has_resolution = true,
    .is_lossy = true,
    .metadata_room = UINT16_MAX - 2 - sizeof EXIF_PREFIX,
    .reading = &jpeg_reading,
    .writing = &jpeg_writing,
};
