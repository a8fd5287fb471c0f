#include "steps/tensor/levels.h"

#include "kernels/half.h"

static float to_bf16(float value)
{
    return bf16_to_float(bf16_from_float(value));
}

/* One formula, but each library rounds at other places, and their last bits differ. */
static float normalised(const struct tensorize *tensorize, float level, double divisor, float mean,
                        float std)
{
    float unit = (float)divisor;
    float offset = (float)tensorize->offset;
    float product = level * (float)(1 / divisor) + offset;

    switch (tensorize->arithmetic) {
    case ARITHMETIC_MULTIPLY:
        return (product - mean) / std;
    case ARITHMETIC_DOUBLE:
        return ((float)(level * (1 / divisor)) + offset - mean) / std;
    case ARITHMETIC_FUSED:
        return (level - (mean - offset) * unit) / (std * unit);
    case ARITHMETIC_BF16:
        return to_bf16(to_bf16(to_bf16(product) - to_bf16(mean)) / to_bf16(std));
    case ARITHMETIC_DIVIDE:
        break;
    }
    return (level / unit + offset - mean) / std;
}

void levels_fill(struct tensorize *tensorize)
{
    const struct scaling *scaling = &tensorize->scaling;
    struct level_tables *levels = &tensorize->levels;
    double divisor = scaling->divide ? scaling->divide : 255;
    bool is_fused = tensorize->arithmetic == ARITHMETIC_FUSED;
    float unit = is_fused ? (float)divisor : 1;
    int channels = scaled_channels(tensorize);

    levels->has_formula = (is_fused || tensorize->arithmetic == ARITHMETIC_DIVIDE) &&
                          tensorize->offset == 0 && !tensorize->std_twice;
    levels->divide = (float)divisor / unit;
    for (int channel = 0; channel < min_int(channels, MAX_COLOR_CHANNELS); channel++) {
        int c = reorder_channel(channel, channels, tensorize->order);
        float mean = (float)scaling->mean[c];
        float std = (float)scaling->std[c];

        levels->mean[channel] = mean * unit;
        levels->std[channel] = std * unit;
        for (int level = 0; level < 256; level++) {
            float value = normalised(tensorize, (float)level, divisor, mean, std);

            if (tensorize->std_twice)
                value /= std;
            levels->channel[channel][level] = tensorize->dtype == IMGPRE_I8
                                                  ? (uint8_t)quantise(value, tensorize->quantising)
                                                  : level_entry(value, tensorize->dtype);
        }
    }
}
