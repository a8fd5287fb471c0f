#include "kernels/jpeg_symbols.h"

#include <stdlib.h>

enum { SIXTEEN_ZEROS = 0xf0, LARGEST_DC_SIZE = 11 };

static const uint8_t zigzag[JPEG_BLOCK] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

/* A value whose first bit is 0 is negative, so the code and one more bit settle the bias. */
static struct jpeg_symbol make_symbol(const struct jpeg_table *table, int code, int length,
                                      bool next_bit)
{
    int meaning = table->meanings[code + table->offsets[length]];
    int size = meaning % 16;
    bool ends_block = !table->is_dc && size == 0 && meaning != SIXTEEN_ZEROS;

    if (table->is_dc && meaning > LARGEST_DC_SIZE)
        return (struct jpeg_symbol){ 0 };
    return (struct jpeg_symbol){ (uint8_t)(length + size),
                                 (uint8_t)(ends_block ? JPEG_BLOCK : meaning / 16 + 1),
                                 (int16_t)((next_bit ? 0 : 1 - (1 << size)) - (code << size)) };
}

static struct jpeg_symbol *repeat(struct jpeg_symbol *next, struct jpeg_symbol symbol, int count)
{
    for (int i = 0; i < count; i++)
        memcpy(&next[i], &symbol, sizeof symbol);
    return next + count;
}

void jpeg_codes_set_table(struct jpeg_codes *codes, int table, const uint8_t *counts,
                          const uint8_t *meanings)
{
    struct jpeg_table *own = &codes->tables[table];
    struct jpeg_symbol *next = &codes->symbols[table << JPEG_LOOKUP_BITS];
    const struct jpeg_symbol *end = next + (1 << JPEG_LOOKUP_BITS);

    own->is_dc = table < JPEG_TABLES / 2;
    own->limits[0] = 0;
    memcpy(own->meanings, meanings, sizeof own->meanings);
    for (int length = 1, first = 0, index = 0; length <= JPEG_LONGEST_CODE; length++) {
        int limit = first + counts[length];

        own->limits[length] = (uint32_t)limit << (JPEG_LONGEST_CODE - length);
        own->offsets[length] = index - first;
        for (int code = first; code < limit && length < JPEG_LOOKUP_BITS; code++) {
            int copies = 1 << (JPEG_LOOKUP_BITS - length - 1);

            next = repeat(next, make_symbol(own, code, length, false), copies);
            next = repeat(next, make_symbol(own, code, length, true), copies);
        }
        index += counts[length];
        first = 2 * limit;
    }
    repeat(next, (struct jpeg_symbol){ 0 }, (int)(end - next));
}

/* As in libjpeg, a run that overshoots the block puts its value last. An end of block puts 0. */
void jpeg_codes_set_block(struct jpeg_codes *codes, int index, int count, int dc_table,
                          int ac_table)
{
    int first = index * JPEG_STATES_PER_BLOCK;
    int before = (index + count - 1) % count * JPEG_STATES_PER_BLOCK;
    struct jpeg_state opening = { .lookup = (uint16_t)(dc_table << JPEG_LOOKUP_BITS),
                                  .base = (uint16_t)first };

    codes->states[first] = opening;
    for (int done = 1; done < JPEG_BLOCK; done++) {
        codes->states[first + done] = (struct jpeg_state){
            .target.place = (uint8_t)jpeg_place(zigzag[done - 1] / 8, zigzag[done - 1] % 8),
            .lookup = (uint16_t)(ac_table << JPEG_LOOKUP_BITS),
            .base = (uint16_t)(first + done),
        };
    }
    opening.target = (struct jpeg_target){ (uint8_t)jpeg_place(7, 7), JPEG_BLOCK };
    for (int done = JPEG_BLOCK; done < JPEG_STATES_PER_BLOCK; done++)
        codes->states[before + done] = opening;
}

static int compare_with_marker(const void *key, const void *element)
{
    size_t bit = *(const size_t *)key;
    const struct jpeg_marker *marker = element;

    return (bit >= marker->bit + 8 * JPEG_MARKER_SIZE) - (bit + 8 <= marker->bit);
}

const struct jpeg_marker *jpeg_marker_at(const struct jpeg_bits *bits, size_t bit)
{
    const struct jpeg_marker *marker =
        bsearch(&bit, bits->markers, bits->marker_count, sizeof *marker, compare_with_marker);

    /* Where two markers touch, the search may have found either. */
    if (marker && marker > bits->markers && compare_with_marker(&bit, marker - 1) == 0)
        marker--;
    return marker;
}

static struct jpeg_symbol find_long_symbol(const struct jpeg_table *table, uint64_t window)
{
    uint32_t head = (uint32_t)(window >> (64 - JPEG_LONGEST_CODE));
    int length = JPEG_LOOKUP_BITS;

    if (head < table->limits[length - 1] || head >= table->limits[JPEG_LONGEST_CODE])
        return (struct jpeg_symbol){ 0 };
    for (int shorter = JPEG_LOOKUP_BITS; shorter < JPEG_LONGEST_CODE; shorter++)
        length += head >= table->limits[shorter];
    return make_symbol(table, (int)(window >> (64 - length)), length, window >> (63 - length) & 1);
}

void jpeg_rare_step(struct jpeg_walk *walk, struct jpeg_token *token,
                    const struct jpeg_codes *codes, const struct jpeg_bits *bits)
{
    struct jpeg_cursor at = walk->at;
    uint64_t window = jpeg_window(bits->bytes, at.bit);
    const struct jpeg_table *table =
        &codes->tables[codes->states[at.state].lookup >> JPEG_LOOKUP_BITS];
    struct jpeg_symbol symbol = find_long_symbol(table, window);

    if (symbol.length > 0) {
        jpeg_take(&walk->at, token, codes, &symbol, window);
        return;
    }

    const struct jpeg_marker *marker = jpeg_marker_at(bits, at.bit);
    bool is_all_ones = ~window >> (64 - JPEG_LONGEST_CODE) == 0;

    walk->at = (struct jpeg_cursor){ marker ? marker->bit + 8 * JPEG_MARKER_SIZE : at.bit + 1, 0 };
    if (!marker || at.bit > marker->bit || !is_all_ones || !jpeg_is_between_mcus(codes, at))
        walk->sound_from = walk->at.bit;
    *token =
        (struct jpeg_token){ .value = (int16_t)(JPEG_MARKER_VALUE + (marker ? marker->code : 0)) };
}
