/*
 * Each slip is undone in turn, alone and with the others, and judged by how well a straight line
 * then leads from A to B in each channel. A wrong scale or mean thus hides no other slip.
 */
#include "jobs/compare/causes.h"

#include <math.h>
#include <stdio.h>

#include "base/dtype.h"

enum { PATCH_PIXELS = 384 * 384, PATCH_SIDE = 384, PATCH_CHANNELS = 16 };

/* To be blamed, a slip must explain so many times more than doing without it. */
#define CLEARLY 3.0

/* A share of the variance that rounding alone may leave unexplained. */
#define NOTHING 1e-9

/* With more of the variance unexplained, the two do not show the same thing. */
#define UNRELATED 0.95

void causes_add(struct causes *causes, const char *name, const char *format, ...)
{
    va_list arguments;

    if (causes->count == MAX_CAUSES)
        return;

    struct cause *cause = &causes->list[causes->count++];

    cause->name = name;
    va_start(arguments, format);
    vsnprintf(cause->text, sizeof cause->text, format, arguments);
    va_end(arguments);
}

/* The middle of a sample, in planes. */
struct patch {
    int channels, height, width;
    double *values;
};

static const double *patch_row(const struct patch *patch, int channel, int y)
{
    return patch->values + ((size_t)channel * patch->height + y) * patch->width;
}

static enum imgpre_status cut_patch(struct patch *patch, const struct specimen *specimen,
                                    struct picture picture, struct arena *arena,
                                    struct imgpre_error *error)
{
    size_t channels = min_size(picture.channels, PATCH_CHANNELS);
    size_t height = min_size(picture.height, PATCH_SIDE);
    size_t width = min_size(picture.width, PATCH_PIXELS / height);

    *patch = (struct patch){ (int)channels, (int)height, (int)width,
                             arena_alloc(arena, channels * height * width, sizeof(double)) };
    if (!patch->values)
        return fail_memory(error);
    for (size_t line = 0; line < channels * height; line++)
        load_elements(patch->values + line * width, specimen->data, specimen->dtype,
                      picture_index(&picture, line / height,
                                    (picture.height - height) / 2 + line % height,
                                    (picture.width - width) / 2),
                      picture.column_step, width);
    return IMGPRE_OK;
}

/* For a least-squares line. They are about its first point, so that they keep their digits. */
struct line_sums {
    double count, x0, y0;
    double x, y, xx, yy, xy;
};

static inline void add_point(struct line_sums *sums, double x, double y)
{
    if (!isfinite(x - y))
        return;
    if (sums->count++ == 0) {
        sums->x0 = x;
        sums->y0 = y;
    }
    x -= sums->x0;
    y -= sums->y0;
    sums->x += x;
    sums->y += y;
    sums->xx += x * x;
    sums->yy += y * y;
    sums->xy += x * y;
}

/* y = slope * x + offset. */
struct fit {
    double slope, offset;
    double correlation;     /* 1 if both are constant, and 0 if one is */
    double error, residual; /* the mean squares of y - x, and of what the line leaves */
};

static struct fit fit_line(const struct line_sums *sums)
{
    double count = fmax(sums->count, 1);
    double mean_x = sums->x / count;
    double mean_y = sums->y / count;
    double xx = fmax(sums->xx / count - mean_x * mean_x, 0);
    double yy = fmax(sums->yy / count - mean_y * mean_y, 0);
    double xy = sums->xy / count - mean_x * mean_y;
    struct fit fit = { .slope = xx > 0 ? xy / xx : 1 };

    mean_x += sums->x0;
    mean_y += sums->y0;
    fit.offset = mean_y - fit.slope * mean_x;
    fit.correlation = xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : xx == yy;
    fit.error = fmax(xx + yy - 2 * xy, 0) + (mean_y - mean_x) * (mean_y - mean_x);
    fit.residual = fmax(yy - fit.slope * xy, 0);
    return fit;
}

/* A way to pair A with B: B(x + right, y + down) belongs to A(x, y). */
struct match {
    const struct patch *a, *b;
    const char *misread; /* the side whose bytes are in the other layout, or NULL */
    bool swaps_colors;
    int right, down;

    struct fit fits[PATCH_CHANNELS];
    double unexplained; /* the mean share of a channel's variance */
};

static int partner_channel(const struct match *match, int channel)
{
    return reorder_channel(channel, match->a->channels,
                           match->swaps_colors ? ORDER_BGR : ORDER_RGB);
}

/* The pixels of A that have a partner. */
static struct rect overlap(const struct match *match)
{
    return (struct rect){ match->right < 0, match->down < 0, match->a->width - (match->right != 0),
                          match->a->height - (match->down != 0) };
}

static void fit_match(struct match *match)
{
    struct rect area = overlap(match);

    match->unexplained = 0;
    for (int channel = 0; channel < match->a->channels; channel++) {
        struct line_sums sums = { 0 };

        for (int y = area.y; y < rect_bottom(area); y++) {
            const double *a = patch_row(match->a, channel, y);
            const double *b = patch_row(match->b, partner_channel(match, channel), y + match->down);

            for (int x = area.x; x < rect_right(area); x++)
                add_point(&sums, a[x], b[x + match->right]);
        }

        struct fit fit = fit_line(&sums);

        match->fits[channel] = fit;
        match->unexplained += fmax(1 - fit.correlation * fit.correlation, 0) / match->a->channels;
    }
}

static double cost(const struct match *match)
{
    int slips = (match->misread != NULL) + match->swaps_colors + (match->right || match->down);

    return fmax(match->unexplained, NOTHING) * pow(CLEARLY, slips);
}

/* Tries both orders of the colours with each shift, and keeps what beats `best`. */
static void try_matches(struct match *best, const struct patch *a, const struct patch *b,
                        const char *misread)
{
    enum { FEWEST_PIXELS_TO_SHIFT = 4 };
    int across = a->width >= FEWEST_PIXELS_TO_SHIFT;
    int along = a->height >= FEWEST_PIXELS_TO_SHIFT;
    bool has_colors = a->channels == 3 || a->channels == 4;
    struct match match = { .a = a, .b = b, .misread = misread };

    for (int order = 0; order <= has_colors; order++) {
        match.swaps_colors = order;
        for (match.down = -along; match.down <= along; match.down++) {
            for (match.right = -across; match.right <= across; match.right++) {
                fit_match(&match);
                if (cost(&match) < cost(best))
                    *best = match;
            }
        }
    }
}

static enum imgpre_status find_best_match(struct match *best, struct patch patches[4],
                                          const struct specimen specimens[2], struct arena *arena,
                                          struct imgpre_error *error)
{
    for (int i = 0; i < 2; i++)
        TRY(cut_patch(&patches[i], &specimens[i], specimens[i].picture, arena, error));
    *best = (struct match){ .a = &patches[0], .b = &patches[1] };
    fit_match(best);
    try_matches(best, &patches[0], &patches[1], NULL);
    if (patches[0].channels == 1)
        return IMGPRE_OK;

    for (int i = 0; i < 2; i++) {
        struct picture picture = specimens[i].picture;
        enum layout other = picture.column_step == 1 ? LAYOUT_NHWC : LAYOUT_NCHW;

        TRY(cut_patch(&patches[2 + i], &specimens[i], picture_in_layout(picture, other), arena,
                      error));
    }
    try_matches(best, &patches[2], &patches[1], "A");
    try_matches(best, &patches[0], &patches[3], "B");
    return IMGPRE_OK;
}

static void name_moves(struct causes *causes, const struct match *match)
{
    static const char *const across[] = { "left", "", "right" };
    static const char *const along[] = { "up", "", "down" };

    if (match->misread)
        causes_add(causes, "layout",
                   "the values of %s lie in the other layout than its shape says: it was reshaped "
                   "where it needed to be transposed",
                   match->misread);
    if (match->swaps_colors)
        causes_add(causes, "order", "the channel order differs: one is RGB, and the other BGR");
    if (match->right || match->down)
        causes_add(causes, "shift",
                   "B is shifted one pixel %s%s%s, as when a crop's offset is rounded another way",
                   across[match->right + 1], match->right && match->down ? " and " : "",
                   along[match->down + 1]);
}

static void list_numbers(char *text, size_t size, const struct match *match, bool slopes)
{
    int count = min_int(match->a->channels, MAX_COLOR_CHANNELS);

    for (int channel = 0, length = 0; channel < count; channel++) {
        const struct fit *fit = &match->fits[channel];
        /* An offset far below the error is only what rounding left. */
        double offset = fit->offset * fit->offset < 1e-8 * fit->error ? 0 : fit->offset;

        length += snprintf(text + length, size - (size_t)length, "%s%.4g", channel ? "," : "",
                           slopes ? fit->slope : offset);
    }
}

static bool name_scaling(struct causes *causes, const struct match *match)
{
    char slopes[64];
    char offsets[64];
    double error = 0;
    double residual = 0;

    for (int channel = 0; channel < match->a->channels; channel++) {
        error += match->fits[channel].error;
        residual += match->fits[channel].residual;
    }
    /* Blurring noise also weakens it, but leaves the line a poor fit. */
    if (residual * CLEARLY >= error || (match->unexplained > 0.2 && residual * 100 >= error))
        return false;
    list_numbers(slopes, sizeof slopes, match, true);
    list_numbers(offsets, sizeof offsets, match, false);
    causes_add(causes, "scale",
               "another scale or mean: B = A * %s + %s; check --divide, --mean and --std", slopes,
               offsets);
    return true;
}

/* How far a pixel stands out from its four neighbours. */
static double detail_at(const struct patch *patch, int channel, int y, int x)
{
    const double *row = patch_row(patch, channel, y);

    return row[x] - (row[x - 1] + row[x + 1] + row[x - patch->width] + row[x + patch->width]) / 4;
}

/*
 * A shrink without antialiasing has the other's fine detail, only more strongly; added noise would
 * leave that detail as strong as it was.
 */
static void name_antialiasing(struct causes *causes, const struct match *match, bool is_scaled)
{
    struct rect area = rect_grow(overlap(match), -1, -1);
    struct line_sums sums = { 0 };

    for (int channel = 0; channel < match->a->channels; channel++) {
        double slope = is_scaled ? match->fits[channel].slope : 1;

        for (int y = area.y; y < rect_bottom(area); y++) {
            for (int x = area.x; x < rect_right(area); x++)
                add_point(&sums, slope * detail_at(match->a, channel, y, x),
                          detail_at(match->b, partner_channel(match, channel), y + match->down,
                                    x + match->right));
        }
    }

    struct fit fit = fit_line(&sums);

    if (fit.correlation <= 0 || fit.slope <= 0 || sums.count < 32)
        return;

    /* The rougher one's detail, as a multiple of the smoother one's; and how sure that is. */
    double reverse_slope = fit.correlation * fit.correlation / fit.slope;
    double gain = fmax(fit.slope, reverse_slope);
    double doubt = gain * sqrt((1 / (fit.correlation * fit.correlation) - 1) / sums.count);

    if (!(gain > 1.03 + 3 * doubt))
        return;
    causes_add(causes, "antialiasing",
               "%s has stronger fine detail: it was resized without antialiasing, or with a "
               "sharper filter",
               fit.slope > reverse_slope ? "B" : "A");
}

/* The most by which storing in this dtype, and the arithmetic before it, may move a value. */
static double rounding_error(enum imgpre_dtype dtype, double largest)
{
    if (!dtype_is_float(dtype))
        return 1;
    return largest * (dtype == IMGPRE_F32 ? 0x1p-18 : dtype == IMGPRE_F16 ? 0x1p-10 : 0x1p-7);
}

static bool is_only_rounding(const struct specimen specimens[2])
{
    const struct picture *picture = &specimens[0].picture;
    double largest = 0;
    double error = 0;

    for (size_t line = 0; line < picture->channels * picture->height; line++) {
        for (size_t x = 0; x < picture->width; x++) {
            double pair[2];

            for (int i = 0; i < 2; i++)
                load_elements(&pair[i], specimens[i].data, specimens[i].dtype,
                              picture_index(&specimens[i].picture, line / picture->height,
                                            line % picture->height, x),
                              1, 1);
            if (isfinite(pair[0] - pair[1])) {
                largest = fmax(largest, fabs(pair[0]));
                error = fmax(error, fabs(pair[0] - pair[1]));
            }
        }
    }
    /* In an image of 0 and 1, one level is everything. */
    return error * 8 < largest && error <= fmax(rounding_error(specimens[0].dtype, largest),
                                                rounding_error(specimens[1].dtype, largest));
}

enum imgpre_status causes_find(struct causes *causes, const struct specimen specimens[2],
                               struct arena *arena, struct imgpre_error *error)
{
    struct patch patches[4];
    struct match match;

    if (is_only_rounding(specimens)) {
        causes_add(causes, "rounding",
                   "rounding: no error is beyond one level, or the precision of the dtypes");
        return IMGPRE_OK;
    }
    TRY(find_best_match(&match, patches, specimens, arena, error));
    if (match.unexplained > UNRELATED) {
        causes_add(causes, "content",
                   "the two show different things; check the order of the inputs, and the crop");
        return IMGPRE_OK;
    }
    name_moves(causes, &match);
    name_antialiasing(causes, &match, name_scaling(causes, &match));
    return IMGPRE_OK;
}
