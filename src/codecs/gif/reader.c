/*
 * Every GIF is read as an animation, since even a lone frame may cover only part of the screen.
 * giflib reads no byte ahead, so moving the position between two records takes it to any frame.
 */
#include "codecs/gif/format.h"

#ifdef HAVE_GIF

#include <stdio.h>

#include "codecs/animation.h"
#include "codecs/gif/library.h"
#include "codecs/raster.h"
#include "codecs/stored_samples.h"
#include "kernels/dsp.h"

struct gif_reader {
    GifFileType *file;
    uint64_t position;
    enum imgpre_status status;    /* of reading the source */
    GraphicsControlBlock control; /* of the frame whose header was read last */

    struct frame_choice choice; /* the reader's, or the first of these two */
    struct frame_list frames;
    struct playback playback;

    uint8_t *indices; /* a row of a frame */
    struct view canvas;
};

static int read_bytes(GifFileType *file, GifByteType *out, int size)
{
    struct reader *reader = file->UserData;
    struct gif_reader *gif = reader->state;

    gif->status = source_read(reader->source, gif->position, out, (size_t)size, reader->error);
    gif->position += (uint64_t)size;
    return gif->status == IMGPRE_OK ? size : 0;
}

static enum imgpre_status refuse(struct reader *reader, int code)
{
    TRY(((const struct gif_reader *)reader->state)->status);
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM)
        return fail_memory(reader->error);
    return fail(reader->error, IMGPRE_ERR_DATA, "the GIF data are %s",
                code == D_GIF_ERR_EOF_TOO_SOON ? "cut short" : "damaged");
}

static enum imgpre_status check(struct reader *reader, int result)
{
    const struct gif_reader *gif = reader->state;

    return result == GIF_OK ? IMGPRE_OK : refuse(reader, gif->file->Error);
}

static enum imgpre_status read_screen(struct reader *reader)
{
    struct gif_reader *gif = reader->state;
    int code = 0;

    gif->file = giflib.DGifOpen(reader, read_bytes, &code);
    return gif->file ? IMGPRE_OK : refuse(reader, code);
}

static enum imgpre_status read_extension(struct reader *reader, struct gif_reader *gif)
{
    GifByteType *block;
    int code;

    TRY(check(reader, giflib.DGifGetExtension(gif->file, &code, &block)));
    if (code == GRAPHICS_EXT_FUNC_CODE && block)
        giflib.DGifExtensionToGCB(block[0], block + 1, &gif->control);
    while (block)
        TRY(check(reader, giflib.DGifGetExtensionNext(gif->file, &block)));
    return IMGPRE_OK;
}

/* Reads up to the next frame's pixels. Zeros between records and a missing end harm none. */
static enum imgpre_status find_frame(struct reader *reader, struct gif_reader *gif, bool *is_found)
{
    GifRecordType type = UNDEFINED_RECORD_TYPE;

    gif->control = (GraphicsControlBlock){ .TransparentColor = NO_TRANSPARENT_COLOR };
    *is_found = false;
    while (type != TERMINATE_RECORD_TYPE && gif->position < reader->source->size) {
        uint8_t byte;

        TRY(source_read(reader->source, gif->position, &byte, 1, reader->error));
        if (byte == 0) {
            gif->position++;
            continue;
        }
        TRY(check(reader, giflib.DGifGetRecordType(gif->file, &type)));
        if (type == EXTENSION_RECORD_TYPE)
            TRY(read_extension(reader, gif));
        *is_found = type == IMAGE_DESC_RECORD_TYPE;
        if (*is_found)
            return check(reader, giflib.DGifGetImageHeader(gif->file));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_frame_header(struct reader *reader, const struct frame *frame)
{
    struct gif_reader *gif = reader->state;
    const GifImageDesc *image = &gif->file->Image;
    bool is_found;

    gif->position = frame->offset;
    TRY(find_frame(reader, gif, &is_found));
    if (!is_found || image->Width != frame->rect.width || image->Height != frame->rect.height)
        return fail(reader->error, IMGPRE_ERR_DATA, "the file changed while it was read");
    return IMGPRE_OK;
}

/* The screen grows to hold the first frame, as in browsers. */
static struct rect canvas_rect(const GifFileType *file, const struct frame_list *list)
{
    struct rect first = frame_list_at(list, 0)->rect;

    return (struct rect){ 0, 0, max_int(file->SWidth, rect_right(first)),
                          max_int(file->SHeight, rect_bottom(first)) };
}

static bool contains(struct rect outer, struct rect inner)
{
    return outer.x <= inner.x && outer.y <= inner.y && rect_right(outer) >= rect_right(inner) &&
           rect_bottom(outer) >= rect_bottom(inner);
}

/* Whether the list's last frame may leave some of the canvas clear. */
static bool may_leave_holes(const struct gif_reader *gif, const struct frame_list *list)
{
    const struct frame *frame = frame_list_at(list, list->count - 1);
    struct rect cleared = canvas_rect(gif->file, list);

    if (list->count > 1) {
        if (frame[-1].disposal != DISPOSE_CLEAR)
            return false;
        cleared = frame[-1].rect;
    }
    return gif->control.TransparentColor != NO_TRANSPARENT_COLOR || !contains(frame->rect, cleared);
}

static enum disposal disposal_of(int mode, bool is_first)
{
    /* Some writers set the next bit, and browsers follow them. */
    if (mode == DISPOSE_PREVIOUS || mode == DISPOSE_PREVIOUS + 1)
        return is_first ? DISPOSE_CLEAR : DISPOSE_RESTORE;
    return mode == DISPOSE_BACKGROUND ? DISPOSE_CLEAR : DISPOSE_KEEP;
}

/* To read the first frame, it is enough to know it and the latest, however many there are. */
static void forget_middle_frame(struct frame_list *list)
{
    struct frame *frames = list->frames.data;

    if (list->count < 3)
        return;
    frames[1] = frames[--list->count];
    buffer_truncate(&list->frames, list->count * sizeof *frames);
}

static enum imgpre_status walk_frames(struct reader *reader, struct frame_list *list)
{
    struct gif_reader *gif = reader->state;
    const GifImageDesc *image = &gif->file->Image;

    for (;;) {
        struct frame frame = { .offset = gif->position };
        GifByteType *block;
        bool is_found;

        TRY(find_frame(reader, gif, &is_found));
        if (!is_found)
            break;
        do {
            TRY(check(reader, giflib.DGifGetCodeNext(gif->file, &block)));
        } while (block);

        frame.rect = (struct rect){ image->Left, image->Top, image->Width, image->Height };
        frame.disposal = disposal_of(gif->control.DisposalMode, list->count == 0);
        frame.blends = list->count > 0 && gif->control.TransparentColor != NO_TRANSPARENT_COLOR;
        TRY(frame_list_add(list, frame, reader->error));
        list->has_alpha |= may_leave_holes(gif, list);
        if (list == &gif->frames)
            forget_middle_frame(list);
    }
    if (list->count == 0)
        return fail(reader->error, IMGPRE_ERR_DATA, "the GIF has no picture; it may be cut short");
    return IMGPRE_OK;
}

static enum imgpre_status gif_list_frames(struct reader *reader, struct frame_list *list)
{
    TRY(read_screen(reader));
    return walk_frames(reader, list);
}

static enum imgpre_status choose_first_frame(struct reader *reader, struct gif_reader *gif)
{
    gif->frames.limit = SIZE_MAX;
    gif->choice = (struct frame_choice){ &gif->frames, 0, &gif->playback };

    enum imgpre_status status = walk_frames(reader, &gif->frames);

    reader->info.dropped.frames = gif->frames.count > 1;
    if (status != IMGPRE_ERR_DATA || gif->frames.count == 0 || reader->options.everything)
        return status;
    snprintf(reader->warning, sizeof reader->warning,
             "it is damaged or cut short after the frame that is read");
    return IMGPRE_OK;
}

/* Of the frame whose header was read last. Without a table, indices are grays, as in Pillow. */
static void read_palette(const struct gif_reader *gif, struct palette *palette, bool keeps_indices)
{
    const GifFileType *file = gif->file;
    const ColorMapObject *map = file->Image.ColorMap ? file->Image.ColorMap : file->SColorMap;

    palette->count = map && !keeps_indices ? map->ColorCount : (int)COUNT_OF(palette->rgba);
    for (int i = 0; i < (int)COUNT_OF(palette->rgba); i++) {
        uint8_t gray = i < palette->count ? (uint8_t)i : 0;
        GifColorType color = { gray, gray, gray };

        if (map && !keeps_indices && i < palette->count)
            color = map->Colors[i];
        palette->rgba[i][0] = color.Red;
        palette->rgba[i][1] = color.Green;
        palette->rgba[i][2] = color.Blue;
        palette->rgba[i][3] = i == gif->control.TransparentColor ? 0 : UINT8_MAX;
    }
}

static enum imgpre_status gif_open(struct reader *reader)
{
    struct gif_reader *gif = reader->state;
    struct image_info *info = &reader->info;

    TRY(read_screen(reader));
    gif->choice = reader->frame;
    if (!gif->choice.list)
        TRY(choose_first_frame(reader, gif));

    const struct frame_list *list = gif->choice.list;
    struct rect canvas = canvas_rect(gif->file, list);
    struct palette palette;

    TRY(raster_set_shape(reader, canvas.width, canvas.height,
                         reader->options.mask ? 1 : 3 + list->has_alpha, SAMPLE_U8));
    TRY(read_frame_header(reader, frame_list_at(list, gif->choice.index)));
    read_palette(gif, &palette, false);
    if (reader->options.mask)
        info->metadata.palette = palette;
    info->stored_bits = max_int(__builtin_ctz((unsigned)palette.count), 1);
    info->is_palette = true;
    info->has_more_frames = list->count > 1;
    return IMGPRE_OK;
}

/* The rows of one pass over a frame. Each list of them ends with a step of 0. */
struct pass {
    int first, step;
};

static const struct pass in_order[] = { { 0, 1 }, { 0 } };
static const struct pass interlaced[] = { { 0, 8 }, { 4, 8 }, { 2, 4 }, { 1, 2 }, { 0 } };

static enum imgpre_status decode_patch(struct reader *reader, const struct frame *frame,
                                       const struct view *patch)
{
    struct gif_reader *gif = reader->state;
    struct rect rect = frame->rect;
    struct palette palette;

    TRY(read_frame_header(reader, frame));
    read_palette(gif, &palette, reader->options.mask);
    for (const struct pass *pass = gif->file->Image.Interlace ? interlaced : in_order; pass->step;
         pass++) {
        for (int y = rect.y + pass->first; y < rect_bottom(rect); y += pass->step) {
            TRY(check(reader, giflib.DGifGetLine(gif->file, gif->indices, rect.width)));
            palette_expand(view_row(patch, y), 4, gif->indices, 1, (size_t)rect.width, &palette);
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status gif_start(struct reader *reader, struct rect *region)
{
    struct gif_reader *gif = reader->state;
    struct reader player = *reader;

    (void)region;
    gif->indices = arena_alloc(reader->arena, UINT16_MAX, 1);
    if (!gif->indices)
        return fail_memory(reader->error);
    player.frame = gif->choice;
    /* A mask's indices are composed as grays. */
    if (reader->options.mask)
        player.info.shape = shape_with_channels(player.info.shape, 3);
    return animation_compose(&player, decode_patch, &gif->canvas);
}

static enum imgpre_status gif_read(struct reader *reader, const struct view *rows)
{
    static const struct channel_map to_indices = { 3, 1, { 0 } };
    const struct gif_reader *gif = reader->state;

    if (!reader->options.mask) {
        view_copy(rows, &gif->canvas);
        return IMGPRE_OK;
    }
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        reader->dsp->pixel.map_channels(view_row(rows, y), view_at(&gif->canvas, rows->rect.x, y),
                                        (size_t)rows->rect.width, &to_indices, SAMPLE_U8);
    return IMGPRE_OK;
}

static void gif_close(struct reader *reader)
{
    struct gif_reader *gif = reader->state;

    giflib.DGifCloseFile(gif->file, NULL);
    buffer_free(&gif->frames.frames);
    playback_free(&gif->playback);
}

const struct image_reading gif_reading = {
    .state_size = sizeof(struct gif_reader),
    .open = gif_open,
    .start = gif_start,
    .read = gif_read,
    .close = gif_close,
    .list_frames = gif_list_frames,
};

#endif
