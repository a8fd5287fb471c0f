#include "codecs/jpeg/fast/unstuff.h"

#include "base/size.h"

enum { ESCAPE = 0xff, FIRST_RESTART = 0xd0, LAST_RESTART = 0xd7, WINDOW_SIZE = sizeof(uint64_t) };

bool unstuffer_init(struct unstuffer *unstuffer, struct arena *arena, size_t size,
                    bool has_restarts)
{
    size_t markers = (has_restarts ? size / 2 : 0) + 2;

    *unstuffer = (struct unstuffer){
        .bits.bytes = arena_alloc(arena, size + markers * JPEG_MARKER_SIZE + WINDOW_SIZE, 1),
        .bits.markers = arena_alloc(arena, markers, sizeof(struct jpeg_marker)),
        .has_restarts = has_restarts,
    };
    return unstuffer->bits.bytes && unstuffer->bits.markers;
}

void unstuffer_clear(struct unstuffer *unstuffer)
{
    unstuffer->bits.end = 0;
    unstuffer->bits.marker_count = 0;
    unstuffer->has_ended = false;
}

static void add_marker(struct jpeg_bits *bits, uint8_t code)
{
    bits->markers[bits->marker_count++] = (struct jpeg_marker){ (uint32_t)bits->end, code };
    memset(bits->bytes + bits->end / 8, 0xff, JPEG_MARKER_SIZE);
    bits->end += 8 * JPEG_MARKER_SIZE;
}

size_t unstuffer_add(struct unstuffer *unstuffer, struct span stuffed)
{
    struct jpeg_bits *bits = &unstuffer->bits;
    size_t taken = 0;

    while (taken < stuffed.size && !unstuffer->has_ended) {
        const uint8_t *next = stuffed.data + taken;
        const uint8_t *escape = memchr(next, ESCAPE, stuffed.size - taken);
        size_t plain = escape ? (size_t)(escape - next) : stuffed.size - taken;

        memcpy(bits->bytes + bits->end / 8, next, plain);
        bits->end += 8 * plain;
        if (!escape)
            return stuffed.size;
        taken += plain + 2;

        uint8_t code = escape[1];

        if (code == 0) {
            bits->bytes[bits->end / 8] = ESCAPE;
            bits->end += 8;
        } else {
            add_marker(bits, code);
            unstuffer->has_ended =
                !unstuffer->has_restarts || code < FIRST_RESTART || code > LAST_RESTART;
        }
    }
    return taken;
}

void unstuffer_seal(struct unstuffer *unstuffer)
{
    struct jpeg_bits *bits = &unstuffer->bits;

    if (!unstuffer->has_ended)
        add_marker(bits, 0);
    memset(bits->bytes + bits->end / 8, 0xff, WINDOW_SIZE);
}

size_t stuffed_size(const struct jpeg_bits *bits, size_t first, size_t end)
{
    size_t size = end - first;

    for (size_t i = first; i < end; i++)
        size += bits->bytes[i] == ESCAPE;
    /* Each byte of a marker's stand-in was just counted twice, and the marker had two in all. */
    for (size_t i = 0; i < bits->marker_count; i++) {
        if (bits->markers[i].bit >= 8 * first && bits->markers[i].bit < 8 * end)
            size -= 2 * JPEG_MARKER_SIZE - 2;
    }
    return size;
}
