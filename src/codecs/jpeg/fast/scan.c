#include "codecs/jpeg/fast/scan.h"

#include "base/parallel.h"
#include "kernels/dsp.h"

enum {
    /* Its tokens stay in the second-level cache, and its pieces waste little in meeting. */
    STRETCH_SIZE = 64 << 10,
    /* A run goes this fraction of a stretch past where it is guessed that it could stop. */
    EXTRA_SHARE = 32,
    RESTART_CODES = 8,
};

static void set_codes(struct jpeg_codes *codes, const struct jpeg_decompress_struct *codec)
{
    bool is_set[JPEG_TABLES] = { false };

    for (int block = 0; block < codec->blocks_in_MCU; block++) {
        const jpeg_component_info *component = &codec->comp_info[codec->MCU_membership[block]];
        int numbers[] = { component->dc_tbl_no, NUM_HUFF_TBLS + component->ac_tbl_no };
        const JHUFF_TBL *tables[] = { codec->dc_huff_tbl_ptrs[component->dc_tbl_no],
                                      codec->ac_huff_tbl_ptrs[component->ac_tbl_no] };

        for (int i = 0; i < 2; i++) {
            if (!is_set[numbers[i]])
                jpeg_codes_set_table(codes, numbers[i], tables[i]->bits, tables[i]->huffval);
            is_set[numbers[i]] = true;
        }
        jpeg_codes_set_block(codes, block, codec->blocks_in_MCU, numbers[0], numbers[1]);
    }
}

bool scan_init(struct scan *scan, struct reader *reader, const struct jpeg_decompress_struct *codec,
               uint64_t offset)
{
    size_t threads = (size_t)max_int(reader->threads, 1);
    size_t chosen_size = reader->options.jpeg_stretch_size;

    *scan = (struct scan){
        .codec = codec,
        .source = reader->source,
        .kernels = &reader->dsp->jpeg,
        .codes = arena_alloc(reader->arena, 1, sizeof *scan->codes),
        .stretches = arena_alloc(reader->arena, threads, sizeof *scan->stretches),
        .stretch_size = chosen_size ? chosen_size : STRETCH_SIZE,
        .mcu_count = (int)(codec->MCUs_per_row * codec->MCU_rows_in_scan),
        .parts = arena_alloc(reader->arena, threads * JPEG_WALKS, sizeof *scan->parts),
        .position.offset = offset,
    };
    if (!scan->codes || !scan->stretches || !scan->parts)
        return false;
    for (size_t i = 0; i < threads; i++) {
        if (!stretch_init(&scan->stretches[i], reader->arena, scan->stretch_size,
                          codec->restart_interval > 0))
            return false;
    }
    set_codes(scan->codes, codec);
    return true;
}

/* The MCU before which the next marker stands. */
static int next_marker(const struct scan *scan)
{
    int interval = (int)scan->codec->restart_interval;

    return interval ? min_int((scan->restarts + 1) * interval, scan->mcu_count) : scan->mcu_count;
}

static bool take_marker(struct scan *scan, int value)
{
    scan->has_ended = scan->next_mcu == scan->mcu_count;
    memset(scan->dcs, 0, sizeof scan->dcs);
    return value - JPEG_MARKER_VALUE ==
           (scan->has_ended ? JPEG_EOI : JPEG_RST0 + scan->restarts++ % RESTART_CODES);
}

/* An MCU has the blocks of luma, and then one of each other component. */
static void add_up_dcs(int16_t *restrict last, int16_t *dcs, const int16_t *differences,
                       const struct jpeg_decompress_struct *codec)
{
    int lumas = codec->blocks_in_MCU - codec->num_components + 1;
    int16_t luma = last[0];

    for (int i = 0; i < lumas; i++)
        dcs[i] = luma = (int16_t)(luma + differences[i]);
    last[0] = luma;
    if (codec->num_components > 1) {
        dcs[lumas] = last[1] = (int16_t)(last[1] + differences[lumas]);
        dcs[lumas + 1] = last[2] = (int16_t)(last[2] + differences[lumas + 1]);
    }
}

/* Makes the run's next part from a piece, whose lists it rewrites in place. */
static bool take_piece(struct scan *scan, struct piece *piece, struct piece_place from)
{
    size_t blocks_in_mcu = (size_t)scan->codec->blocks_in_MCU;
    int first = scan->next_mcu;
    int marker = next_marker(scan);
    size_t count = 0;

    if (piece->sound_from > from.bits)
        return false;
    for (size_t block = from.blocks; block < piece->block_count;) {
        bool is_marker = piece->dcs[block] >= JPEG_MARKER_VALUE;

        if (is_marker != (scan->next_mcu == marker))
            return false;
        if (is_marker) {
            if (!take_marker(scan, piece->dcs[block++]))
                return false;
            marker = next_marker(scan);
        } else {
            add_up_dcs(scan->dcs, piece->dcs + count * blocks_in_mcu, piece->dcs + block,
                       scan->codec);
            piece->starts[count++] = piece->starts[block];
            block += blocks_in_mcu;
            scan->next_mcu++;
        }
    }
    piece->starts[count] = piece->starts[piece->block_count];
    scan->parts[scan->part_count++] =
        (struct mcus){ first, scan->next_mcu, piece->tokens, piece->starts, piece->dcs };
    return true;
}

/* The run ends with the first piece that does not meet the next. */
static bool string_pieces(struct scan *scan, int stretch_count)
{
    const struct stretch *last_stretch = NULL;
    const struct piece *last = NULL;
    struct piece_place from = { 0 };

    for (int i = 0; i < stretch_count * JPEG_WALKS && (!last || last->meets_next); i++) {
        struct stretch *stretch = &scan->stretches[i / JPEG_WALKS];
        struct piece *piece = &stretch->pieces[i % JPEG_WALKS];

        if (stretch->piece_count == 0 || from.blocks > piece->block_count)
            break;
        if (!take_piece(scan, piece, from))
            return false;
        from = piece->meeting;
        last = piece;
        last_stretch = stretch;
    }
    if (last)
        scan->position = stretch_position_after(last_stretch, last);
    return last != NULL;
}

/* Takes the MCUs that are left to be alike, and cuts the bytes wanted into equal runs. */
static size_t choose_stretch_size(const struct scan *scan, int end_mcu, int threads)
{
    double share = (end_mcu - scan->next_mcu + 1.0) / (scan->mcu_count - scan->next_mcu + 1.0);
    uint64_t wanted = (uint64_t)(share * (double)(scan->source->size - scan->position.offset));

    wanted = wanted / (uint64_t)threads + scan->stretch_size / EXTRA_SHARE + 2;

    uint64_t runs = (wanted - 1) / scan->stretch_size + 1;

    return (size_t)((wanted - 1) / runs + 1);
}

static void decode_stretch(void *context, size_t index, int thread)
{
    const struct scan *scan = context;

    (void)thread;
    stretch_decode(&scan->stretches[index], scan->source, scan->codes, scan->kernels);
}

bool scan_advance(struct scan *scan, int end_mcu, int threads)
{
    size_t size = choose_stretch_size(scan, end_mcu, threads);

    for (int i = 0; i < threads; i++) {
        struct stretch *stretch = &scan->stretches[i];

        stretch->start.offset = scan->position.offset + (size_t)i * size;
        stretch->start.bit = i == 0 ? scan->position.bit : 0;
        stretch->size = size;
        stretch->is_first = i == 0;
        stretch->is_last = i == threads - 1;
    }
    parallel_for(threads, (size_t)threads, decode_stretch, scan);
    scan->part_count = 0;
    return string_pieces(scan, threads);
}
