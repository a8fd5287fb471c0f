#include "kernels/jpeg_symbols.h"

#include <stdlib.h>

enum { SIXTEEN_ZEROS = 0xf0, LARGEST_DC_SIZE = 11 };

struct symbol {
    uint8_t length, advance;
    int16_t bias;
};

static const uint8_t zigzag[JPEG_BLOCK] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

/* A value whose first bit is 0 is negative, so the code and one more bit settle the bias. */
static struct symbol make_symbol(const struct jpeg_table *table, int code, int length,
                                 bool next_bit)
{
    int meaning = table->meanings[code + table->offsets[length]];
    int size = meaning % 16;
    bool ends_block = !table->is_dc && size == 0 && meaning != SIXTEEN_ZEROS;

    if (table->is_dc && meaning > LARGEST_DC_SIZE)
        return (struct symbol){ 0 };
    return (struct symbol){ (uint8_t)(length + size),
                            (uint8_t)(ends_block ? JPEG_BLOCK : meaning / 16 + 1),
                            (int16_t)((next_bit ? 0 : 1 - (1 << size)) - (code << size)) };
}

static void fill_lookup(struct jpeg_table *table, size_t first, size_t count, struct symbol symbol)
{
    memset(table->lengths + first, symbol.length, count);
    memset(table->advances + first, symbol.advance, count);
    for (size_t i = first; i < first + count; i++)
        table->biases[i] = symbol.bias;
}

void jpeg_codes_set_table(struct jpeg_codes *codes, int table, const uint8_t *counts,
                          const uint8_t *meanings)
{
    struct jpeg_table *own = &codes->tables[table];

    own->is_dc = table < JPEG_TABLES / 2;
    memset(own->lengths, 0, sizeof own->lengths);
    memcpy(own->meanings, meanings, sizeof own->meanings);
    for (int length = 1, first = 0, index = 0; length <= JPEG_LONGEST_CODE; length++) {
        int limit = first + counts[length];

        own->limits[length] = (uint32_t)limit << (JPEG_LONGEST_CODE - length);
        own->offsets[length] = index - first;
        for (int bits = 2 * first; bits < 2 * limit && length < JPEG_LOOKUP_BITS; bits++) {
            size_t copies = (size_t)1 << (JPEG_LOOKUP_BITS - length - 1);

            fill_lookup(own, (size_t)bits * copies, copies,
                        make_symbol(own, bits / 2, length, bits % 2));
        }
        index += counts[length];
        first = 2 * limit;
    }
}

static void set_state(struct jpeg_codes *codes, int state, int place, int step, int base, int table)
{
    codes->targets[state] = (struct jpeg_target){ (uint8_t)place, (uint8_t)step };
    codes->bases[state] = (uint16_t)base;
    codes->next_tables[state] = &codes->tables[table];
}

/* As in libjpeg, a run that overshoots the block puts its value last. An end of block puts 0. */
void jpeg_codes_set_block(struct jpeg_codes *codes, int index, int count, int dc_table,
                          int ac_table)
{
    int first = index * JPEG_STATES_PER_BLOCK;
    int before = (index + count - 1) % count * JPEG_STATES_PER_BLOCK;

    set_state(codes, first, 0, 0, first, dc_table);
    for (int done = 1; done < JPEG_BLOCK; done++) {
        int place = jpeg_place(zigzag[done - 1] / 8, zigzag[done - 1] % 8);

        set_state(codes, first + done, place, 0, first + done, ac_table);
    }
    for (int done = JPEG_BLOCK; done < JPEG_STATES_PER_BLOCK; done++)
        set_state(codes, before + done, jpeg_place(7, 7), JPEG_BLOCK, first, dc_table);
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

static struct symbol find_long_symbol(const struct jpeg_table *table, uint64_t window)
{
    uint32_t head = (uint32_t)(window >> (64 - JPEG_LONGEST_CODE));
    int length = JPEG_LOOKUP_BITS;

    if (head < table->limits[length - 1] || head >= table->limits[JPEG_LONGEST_CODE])
        return (struct symbol){ 0 };
    for (int shorter = JPEG_LOOKUP_BITS; shorter < JPEG_LONGEST_CODE; shorter++)
        length += head >= table->limits[shorter];
    return make_symbol(table, (int)(window >> (64 - length)), length, window >> (63 - length) & 1);
}

void jpeg_rare_step(struct jpeg_walk *walk, struct jpeg_token *token,
                    const struct jpeg_codes *codes, const struct jpeg_bits *bits)
{
    struct jpeg_cursor at = walk->at;
    uint64_t window = jpeg_window(bits->bytes, at.bit);
    struct symbol symbol = find_long_symbol(codes->next_tables[at.state], window);

    if (symbol.length > 0) {
        jpeg_take(&walk->at, token, codes, window, symbol.length, symbol.advance, symbol.bias);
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
