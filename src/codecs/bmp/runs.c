/* RLE4 and RLE8. Pixels that the runs skip have index 0. */
#include "codecs/bmp/format.h"
#include "codecs/cursor.h"

/* What follows a count of zero. From 3 up it is a count of literal pixels. */
enum { END_OF_ROW, END_OF_IMAGE, SKIP };

struct runs {
    const struct bmp_header *header;
    struct cursor cursor;
    struct view indices;
    int x, y; /* y counts in the file's direction; x stops at the width */
};

/* A byte repeated over `count` pixels; in RLE4 its halves take turns. */
static void put_run(struct runs *runs, int count, int byte)
{
    struct rect image = runs->indices.rect;
    int y = runs->header->rows.is_bottom_up ? image.height - 1 - runs->y : runs->y;
    uint8_t *out = view_at(&runs->indices, runs->x, y);
    uint8_t pair[2] = { (uint8_t)byte, (uint8_t)byte };

    if (runs->header->bits == 4) {
        pair[0] >>= 4;
        pair[1] &= 0x0f;
    }
    /* Some writers encode the row's padding too. */
    count = min_int(count, image.width - runs->x);
    for (int i = 0; i < count; i++)
        out[i] = pair[i % 2];
    runs->x += count;
}

static void put_literals(struct runs *runs, int count)
{
    int per_byte = 8 / runs->header->bits;

    for (int done = 0; done < count; done += per_byte)
        put_run(runs, min_int(per_byte, count - done), cursor_take(&runs->cursor));
    if (divide_up(count, per_byte) % 2 != 0)
        cursor_take(&runs->cursor);
}

static void decode_command(struct runs *runs)
{
    int count = cursor_take(&runs->cursor);
    int byte = cursor_take(&runs->cursor);

    if (runs->cursor.has_ended)
        return;
    if (count > 0) {
        put_run(runs, count, byte);
    } else if (byte == END_OF_ROW) {
        runs->x = 0;
        runs->y++;
    } else if (byte == END_OF_IMAGE) {
        runs->y = runs->indices.rect.height;
    } else if (byte == SKIP) {
        runs->x = min_int(runs->x + cursor_take(&runs->cursor), runs->indices.rect.width);
        runs->y += cursor_take(&runs->cursor);
    } else {
        put_literals(runs, byte);
    }
}

enum imgpre_status bmp_decode_runs(const struct bmp_header *header, struct reader *reader,
                                   struct view *indices)
{
    struct shape shape = { reader->info.shape.width, reader->info.shape.height, 1, SAMPLE_U8 };
    uint8_t *pixels = arena_zalloc(reader->arena, (size_t)shape.height, (size_t)shape.width);

    if (!pixels)
        return fail_memory(reader->error);
    *indices = view_packed(pixels, shape);

    struct runs runs = { header, cursor_at(reader, header->rows.offset), *indices };

    /* An image whose last pixel is there needs no end marker. */
    while (runs.y < shape.height - (runs.x == shape.width)) {
        decode_command(&runs);
        if (runs.cursor.has_ended)
            return cursor_refuse(&runs.cursor, "the runs are damaged");
    }
    return IMGPRE_OK;
}
