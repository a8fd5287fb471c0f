#include "codecs/jpeg/input.h"

#include <string.h>

#include "base/bytes.h"
#include "codecs/jpeg/mpf.h"
#include "codecs/span.h"

enum { LENGTH_SIZE = 2 };

static struct jpeg_input *input_of(j_decompress_ptr codec)
{
    return (struct jpeg_input *)codec->src;
}

uint64_t jpeg_input_position(const struct jpeg_input *input)
{
    return input->ran_out ? input->source->size
                          : input->next_offset - input->manager.bytes_in_buffer;
}

/* Lets go of the buffer, which any peek may move. */
static void seek(struct jpeg_input *input, uint64_t offset)
{
    input->next_offset = offset;
    input->manager.bytes_in_buffer = 0;
}

static struct span peek(struct jpeg_input *input, uint64_t offset, size_t wanted)
{
    struct span bytes;
    enum imgpre_status status =
        source_peek(input->source, offset, wanted, &bytes, input->trap->error);

    if (status != IMGPRE_OK)
        jpeg_trap_spring(input->trap, status);
    return bytes;
}

unsigned jpeg_input_pair_before(struct jpeg_input *input, uint64_t end)
{
    uint8_t pair[2];
    enum imgpre_status status =
        source_read(input->source, end - sizeof(pair), pair, sizeof(pair), input->trap->error);

    if (status != IMGPRE_OK)
        jpeg_trap_spring(input->trap, status);
    return load_be16(pair);
}

static boolean fill_buffer(j_decompress_ptr codec)
{
    static const uint8_t end_marker[] = { 0xff, JPEG_EOI };
    struct jpeg_input *input = input_of(codec);
    struct span bytes = peek(input, input->next_offset, 1);

    input->next_offset += bytes.size;
    /* The decoder reads ahead, so only it can tell whether it needed what is missing. */
    if (bytes.size == 0) {
        input->ran_out = true;
        bytes = (struct span){ end_marker, sizeof(end_marker) };
    }
    input->manager.next_input_byte = bytes.data;
    input->manager.bytes_in_buffer = bytes.size;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr codec, long count)
{
    struct jpeg_input *input = input_of(codec);

    if (count > 0)
        seek(input, jpeg_input_position(input) + (uint64_t)count);
}

static void do_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

/* Of several EXIF segments, the first to give a value wins. */
static void note_exif(struct jpeg_input *input, struct span segment)
{
    struct exif exif = exif_parse(segment);

    if (input->exif.orientation == 0)
        input->exif.orientation = exif.orientation;
    if (input->exif.x_dpi == 0) {
        input->exif.x_dpi = exif.x_dpi;
        input->exif.y_dpi = exif.y_dpi;
    }
}

static void note_icc_piece(struct jpeg_input *input, struct span segment, uint64_t offset)
{
    enum { NUMBER = 12, COUNT = 13, HEADER_SIZE = 14 };

    if (segment.size < HEADER_SIZE || segment.data[NUMBER] == 0)
        return;
    input->icc_piece_count = segment.data[COUNT];
    input->icc_pieces[segment.data[NUMBER] - 1] =
        (struct icc_piece){ offset + HEADER_SIZE, segment.size - HEADER_SIZE };
}

static void note_pictures(struct jpeg_input *input, struct span segment, uint64_t offset)
{
    input->has_more_pictures = true;
    input->has_more_frames = mpf_lists_frames(input->source, offset + sizeof MPF_PREFIX,
                                              span_after(segment, sizeof MPF_PREFIX));
}

/* Looks at the segment where it lies, as libjpeg would allocate and copy it byte by byte. */
static boolean read_segment(j_decompress_ptr codec)
{
    struct jpeg_input *input = input_of(codec);
    uint64_t offset = jpeg_input_position(input);
    struct span length = peek(input, offset, LENGTH_SIZE);
    size_t size = length.size < LENGTH_SIZE ? 0 : load_be16(length.data);

    size = max_size(size, LENGTH_SIZE) - LENGTH_SIZE;
    offset += LENGTH_SIZE;

    struct span segment = peek(input, offset, size);

    segment.size = min_size(segment.size, size);
    if (span_starts_with(segment, BYTES("Exif\0")))
        note_exif(input, segment);
    else if (span_starts_with(segment, BYTES("ICC_PROFILE\0")))
        note_icc_piece(input, segment, offset);
    else if (span_starts_with(segment, MPF_PREFIX, sizeof MPF_PREFIX))
        note_pictures(input, segment, offset);
    seek(input, offset + size);
    return TRUE;
}

void jpeg_input_attach(struct jpeg_input *input, j_decompress_ptr codec, struct source *source)
{
    input->manager = (struct jpeg_source_mgr){
        .init_source = do_nothing,
        .fill_input_buffer = fill_buffer,
        .skip_input_data = skip_bytes,
        .resync_to_restart = jpeg_resync_to_restart,
        .term_source = do_nothing,
    };
    input->source = source;
    input->trap = (struct jpeg_trap *)codec->err;
    codec->src = &input->manager;
    jpeg_set_marker_processor(codec, JPEG_EXIF_MARKER, read_segment);
    jpeg_set_marker_processor(codec, JPEG_ICC_MARKER, read_segment);
}

enum imgpre_status jpeg_input_join_icc(const struct jpeg_input *input, struct arena *arena,
                                       struct span *profile)
{
    size_t size = 0;

    *profile = (struct span){ 0 };
    for (int i = 0; i < input->icc_piece_count; i++) {
        if (input->icc_pieces[i].offset == 0)
            return IMGPRE_OK;
        size += input->icc_pieces[i].size;
    }
    if (size == 0)
        return IMGPRE_OK;

    uint8_t *next = arena_alloc(arena, size, 1);

    if (!next)
        return fail_memory(input->trap->error);
    *profile = (struct span){ next, size };
    for (int i = 0; i < input->icc_piece_count; i++) {
        const struct icc_piece *piece = &input->icc_pieces[i];

        TRY(source_read(input->source, piece->offset, next, piece->size, input->trap->error));
        next += piece->size;
    }
    return IMGPRE_OK;
}
