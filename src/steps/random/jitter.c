/* The jitter step. */
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "steps/random/draw.h"
#include "steps/random/options.h"
#include "steps/step.h"
#include "steps/tone/adjust.h"

/* In the order of `params`, whose names are those of adjust's options too. */
enum { BRIGHTNESS, CONTRAST, SATURATION, HUE, PROPERTIES };

struct jitter {
    struct numbers typed[PROPERTIES];
    double low[PROPERTIES], high[PROPERTIES];
};

#define INTERVAL(option, index, lowest, highest, text)                                \
    {                                                                                 \
        .name = (option), .type = PARAM_NUMBERS,                                      \
        .offset = offsetof(struct jitter, typed) + (index) * sizeof(struct numbers),  \
        .value_name = "X|MIN,MAX", .min = (lowest), .max = (highest), .max_count = 2, \
        .is_interval = true, .percent = PERCENT_OF_ONE, .help = (text)                \
    }

static const struct param params[] = {
    INTERVAL("brightness", BRIGHTNESS, 0, ADJUST_MOST_FACTOR, "a factor from 1-X to 1+X"),
    INTERVAL("contrast", CONTRAST, 0, ADJUST_MOST_FACTOR, "the same, for contrast"),
    INTERVAL("saturation", SATURATION, 0, ADJUST_MOST_FACTOR, "the same, for saturation"),
    INTERVAL("hue", HUE, -0.5, 0.5, "a turn from -X to X of the circle; at most 0.5"),
    { 0 },
};

static double unchanged(int property)
{
    return property == HUE ? 0 : 1;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct jitter *jitter = args;
    bool has_any = false;

    for (int i = 0; i < PROPERTIES; i++) {
        struct numbers typed = jitter->typed[i];
        double spread = typed.count == 1 ? typed.values[0] : 0;

        jitter->low[i] = fmax(unchanged(i) - spread, params[i].min);
        jitter->high[i] = fmin(unchanged(i) + spread, params[i].max);
        if (spread < 0)
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s X must not be negative",
                        params[i].name);
        if (typed.count == 2) {
            TRY(check_interval(typed, params[i].name, setup->error));
            jitter->low[i] = typed.values[0];
            jitter->high[i] = typed.values[1];
        }
        has_any |= typed.count > 0;
    }
    if (!has_any)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say what to vary, with --brightness, --contrast, --saturation or --hue");
    return IMGPRE_OK;
}

static void draw_jitter(struct draw *draw, const void *args)
{
    const struct jitter *jitter = args;
    int waiting[PROPERTIES] = { BRIGHTNESS, CONTRAST, SATURATION, HUE };
    char options[PROPERTIES * (sizeof " --saturation " + sizeof(struct number_text))];
    size_t length = 0;

    for (int last = PROPERTIES - 1; last >= 0; last--) {
        int place = draw_integer(draw, 0, last);
        int i = waiting[place];
        double amount = draw_decimal(draw, jitter->low[i], jitter->high[i]);

        waiting[place] = waiting[last];
        if (jitter->low[i] != unchanged(i) || jitter->high[i] != unchanged(i))
            length += (size_t)snprintf(options + length, sizeof options - length, " --%s %s",
                                       params[i].name, number_format(amount).text);
    }
    if (length > 0)
        draw_step(draw, "adjust%s", options);
}

static const char *const examples[] = {
    "imgpre jitter --brightness 0.4 --contrast 0.4 --saturation 0.4 --hue 0.1 photos/ -o varied/",
    "imgpre jitter --brightness 0.3,0.8 --chance 0.5 --copies 4 photos/ -o dusk/",
    NULL,
};

const struct step_type step_jitter = {
    .name = "jitter",
    .manual = {
        .summary = "vary brightness, contrast, saturation and hue at random",
        .description =
            "Each amount is uniform in its interval, and they are applied in a random order. Two "
            "numbers give the interval itself. No factor is below 0.\n\n"
            "It is drawn as adjust, which says what the amounts mean.",
        .matches = "torchvision ColorJitter: its distribution and, for a given draw, its pixels "
                   "on Pillow images",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct jitter),
    .setup = setup,
    .draw = draw_jitter,
};
