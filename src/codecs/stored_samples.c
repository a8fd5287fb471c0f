#include "codecs/stored_samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/samples.h"
#include "codecs/profile/profile.h"
#include "kernels/half.h"

/* Returns how many samples it did: all the whole bytes. */
static size_t unpack_single_bits(uint8_t *dst, const uint8_t *src, size_t count)
{
    for (size_t i = 0; i < count / 8; i++) {
        /* Copies of the byte, nine bits apart, put bit 7 - k at the top of byte k. */
        uint64_t spread = (src[i] * UINT64_C(0x8040201008040201)) >> 7 & 0x0101010101010101;

        memcpy(dst + 8 * i, &spread, sizeof spread);
    }
    return count / 8 * 8;
}

void unpack_samples(void *dst, const uint8_t *src, size_t count, int bits)
{
    size_t done = bits == 1 ? unpack_single_bits(dst, src, count) : 0;
    uint32_t pending = 0;
    int pending_bits = 0;

    src += done / 8;
    for (size_t i = done; i < count; i++) {
        for (; pending_bits < bits; pending_bits += 8)
            pending = pending << 8 | *src++;
        pending_bits -= bits;

        uint32_t value = pending >> pending_bits & ((1U << bits) - 1);

        if (bits <= 8)
            ((uint8_t *)dst)[i] = (uint8_t)value;
        else
            ((uint16_t *)dst)[i] = (uint16_t)value;
    }
}

/* Called with a constant size. False if an integer was rounded. */
static inline bool convert_numbers(float *dst, const uint8_t *src, size_t count,
                                   enum number_kind kind, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    bool is_exact = true;

    /* From the end, so that narrower numbers can grow where they lie. */
    for (size_t i = count; i-- > 0;) {
        union {
            uint64_t bits;
            double real;
        } number = { 0 };

        memcpy(&number, src + i * size, size);
        if (kind == NUMBER_FLOAT) {
            dst[i] = size == 2 ? f16_to_float((uint16_t)number.bits) : (float)number.real;
            continue;
        }

        double value = kind == NUMBER_SIGNED ? (double)(int64_t)((number.bits ^ sign) - sign)
                                             : (double)number.bits;

        dst[i] = (float)value;
        is_exact &= size <= 2 || dst[i] == value;
    }
    return is_exact;
}

void numbers_to_floats(struct reader *reader, float *dst, const void *src, size_t count,
                       enum number_kind kind, int bits)
{
    bool is_exact;

    if (bits == 8)
        is_exact = convert_numbers(dst, src, count, kind, 1);
    else if (bits == 16)
        is_exact = convert_numbers(dst, src, count, kind, 2);
    else if (bits == 32)
        is_exact = convert_numbers(dst, src, count, kind, 4);
    else
        is_exact = convert_numbers(dst, src, count, kind, 8);
    if (!is_exact && !reader->warning[0])
        snprintf(reader->warning, sizeof reader->warning,
                 "integers past 16777216 (2^24) were rounded to the nearest f32");
}

enum imgpre_status levels_make(struct levels *levels, struct reader *reader, unsigned max,
                               bool is_inverted)
{
    enum sample_type type = reader->info.shape.type;
    double white = reader->options.mask ? max : sample_max(type);

    *levels = (struct levels){ .type = type };
    if (max == white && !is_inverted)
        return IMGPRE_OK;

    uint16_t *table = arena_alloc(reader->arena, max + 1, sizeof *table);

    if (!table)
        return fail_memory(reader->error);
    /* Pillow's order of operations, which decides the ties. */
    for (unsigned value = 0; value <= max; value++)
        table[is_inverted ? max - value : value] = (uint16_t)lrint((double)value / max * white);
    levels->table = table;
    return IMGPRE_OK;
}

void levels_apply(const struct levels *levels, void *samples, size_t count)
{
    const uint16_t *table = levels->table;

    if (table && levels->type == SAMPLE_U8) {
        for (uint8_t *sample = samples; count > 0; count--, sample++)
            *sample = (uint8_t)table[*sample];
    } else if (table) {
        for (uint16_t *sample = samples; count > 0; count--, sample++)
            *sample = table[*sample];
    }
}

void divide_by_alpha(void *row, size_t pixels, int samples, enum sample_type type)
{
    for (size_t first = 0; first < pixels * samples; first += samples) {
        size_t last = first + samples - 1;
        double alpha = sample_load(row, last, type);

        for (size_t i = first; i < last; i++) {
            double value = alpha > 0 ? sample_load(row, i, type) * sample_max(type) / alpha : 0;

            sample_store(row, i, type, type == SAMPLE_F32 ? value : floor(value));
        }
    }
}

void palette_expand(uint8_t *dst, int channels, const uint8_t *indices, size_t step, size_t count,
                    const struct palette *palette)
{
    size_t i = 0;

    /* One store of four bytes a pixel; the next pixel overwrites what is too much. */
    for (; (count - i) * channels >= 4; i++)
        memcpy(dst + i * channels, palette->rgba[indices[i * step]], 4);
    for (; i < count; i++)
        memcpy(dst + i * channels, palette->rgba[indices[i * step]], (size_t)channels);
}

/* Red from cyan, green from magenta or blue from yellow, by Pillow's formula. */
static inline uint32_t rgb_from_ink(uint32_t ink, uint32_t black, uint32_t max)
{
    return ((max - ink) * (max - black) + max / 2) / max;
}

/* Called with a constant type, so that each copy divides by a constant. */
static inline void convert_inks(void *dst, const void *inks, size_t pixels, size_t channels,
                                enum sample_type type)
{
    for (size_t x = 0; x < pixels; x++) {
        size_t in = x * (channels + 1);
        size_t out = x * channels;
        uint32_t black = (uint32_t)sample_load(inks, in + 3, type);

        for (size_t c = 0; c < 3; c++) {
            uint32_t ink = (uint32_t)sample_load(inks, in + c, type);
            uint32_t value = rgb_from_ink(ink, black, (uint32_t)sample_max(type));

            if (type == SAMPLE_U8)
                ((uint8_t *)dst)[out + c] = (uint8_t)value;
            else
                ((uint16_t *)dst)[out + c] = (uint16_t)value;
        }
        if (channels == 4)
            sample_store(dst, out + 3, type, sample_load(inks, in + 4, type));
    }
}

void inks_to_rgb(void *dst, const void *inks, struct shape shape, const struct profile *profile)
{
    if (profile)
        profile_convert(profile, dst, inks, (size_t)shape.width);
    else if (shape.type == SAMPLE_U8)
        convert_inks(dst, inks, (size_t)shape.width, (size_t)shape.channels, SAMPLE_U8);
    else
        convert_inks(dst, inks, (size_t)shape.width, (size_t)shape.channels, SAMPLE_U16);
}

static double lab_curve_undone(double curved)
{
    const double knee = 6.0 / 29;

    return curved > knee ? curved * curved * curved : 3 * knee * knee * (curved - 4.0 / 29);
}

static double srgb_from_linear(double linear)
{
    return linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
}

void lab_to_rgb(void *row, struct shape shape, bool is_signed)
{
    /* From shares of D50's X, Y and Z, adapted by Bradford's method. Each row sums to one. */
    static const double to_linear[3][3] = {
        { 3.0217, -1.6169, -0.4048 },
        { -0.9437, 1.9161, 0.0276 },
        { 0.0694, -0.2290, 1.1596 },
    };
    double white = sample_max(shape.type);
    unsigned middle = ((unsigned)white + 1) / 2;
    unsigned flip = is_signed ? middle : 0;
    size_t count = (size_t)shape.width * (size_t)shape.channels;

    for (size_t i = 0; i < count; i += (size_t)shape.channels) {
        double y = (100 * sample_load(row, i, shape.type) / white + 16) / 116;
        double a = 128.0 * ((unsigned)sample_load(row, i + 1, shape.type) ^ flip) / middle - 128;
        double b = 128.0 * ((unsigned)sample_load(row, i + 2, shape.type) ^ flip) / middle - 128;
        const double xyz[] = { lab_curve_undone(y + a / 500), lab_curve_undone(y),
                               lab_curve_undone(y - b / 200) };

        for (size_t c = 0; c < 3; c++) {
            const double *weights = to_linear[c];
            double linear = weights[0] * xyz[0] + weights[1] * xyz[1] + weights[2] * xyz[2];

            sample_store(row, i + c, shape.type, white * srgb_from_linear(linear));
        }
    }
}
