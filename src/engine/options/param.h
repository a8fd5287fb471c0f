/* Options, declared once. A table of them drives parsing, help, the manual and completion. */
#ifndef ENGINE_OPTIONS_PARAM_H
#define ENGINE_OPTIONS_PARAM_H

#include "base/buffer.h"
#include "base/image.h"

enum {
    MAX_PARAMS = 64, /* in one table */
    MAX_NUMBERS = 256,
};

#define RANGE_MARK ".."
#define WIDEST_RANGE 1e12

enum param_type {
    PARAM_FLAG,    /* bool; takes no value */
    PARAM_INT,     /* int */
    PARAM_COUNT,   /* uint64_t; digits, and perhaps K, M or G (powers of 1024) */
    PARAM_REAL,    /* double, finite */
    PARAM_CHOICE,  /* int or enum: an index into `choices` */
    PARAM_SIZE,    /* struct extent; WxH, or N for a square */
    PARAM_NUMBERS, /* struct numbers; separated by commas */
    PARAM_TEXT,    /* const char *, not empty */
    PARAM_PATH,    /* the same, and shells complete it as a file name */
};

struct numbers {
    const double *values;
    int count;
    bool are_percent; /* of white: read them with numbers_level */
};

/* What a number with % after it is a share of, if the option takes one. */
enum param_percent {
    PERCENT_REFUSED,
    PERCENT_OF_ONE,   /* a factor or a fraction: 50% is stored as 0.5 */
    PERCENT_OF_WHITE, /* for PARAM_NUMBERS: sample values, whose range only an image can tell */
    PERCENT_OF_COLOR, /* the same, and a colour's name stands for its numbers */
};

/* Number `index` as a sample's value, where white is `white`. */
static inline double numbers_level(struct numbers numbers, int index, double white)
{
    return numbers.are_percent ? numbers.values[index] * white / 100 : numbers.values[index];
}

/* Room for a value of any type. */
union param_value {
    bool flag;
    int whole;
    uint64_t count;
    double real;
    struct extent size;
    struct numbers numbers;
    const char *text;
};

/* Tables end with a zeroed row. An option that is absent and has no default stays zero. */
struct param {
    const char *name; /* the long option, without its dashes */
    char letter;      /* the short one, if any */
    enum param_type type;
    size_t offset;          /* of the value in the struct that the table fills */
    const char *value_name; /* for help, as in "--sigma S"; without one, a choice lists its names */
    const char *help;       /* a phrase: no capital, no full stop, no mention of the default */
    const char *default_text;   /* parsed as if typed */
    const char *const *choices; /* ends with NULL */
    const char *advice;         /* for a name that is none of them, but may be of their kind */
    double min, max;            /* of each number, inclusive; both zero means any */
    bool positive;              /* each number must be above zero */
    bool odd;                   /* ... or odd */
    bool whole;                 /* ... or, in a list, an integer */
    int min_count, max_count;   /* of a list; zero means 1 and MAX_NUMBERS */
    bool is_interval;           /* the list holds two ends, so "A..B" is read as "A,B" */
    enum param_percent percent;
    int group; /* options with the same nonzero group exclude each other */
    /* Called each time the option is typed, once its value is stored: for when order matters. */
    void (*typed)(void *args);
};

/* The values of one table. */
struct param_set {
    const struct param *params;
    void *args;
    uint64_t given;    /* a bit for each row that was typed */
    uint64_t repeated; /* ... or typed again */
    /* The values that `args` cannot hold, the latest first: ranges, and where order matters. */
    const struct kept_value *kept;
    bool takes_ranges;      /* `args` gets their low ends */
    struct param_set *more; /* further options that the scanner finds through these; may be NULL */
};

/* Gives one of the numbers from `low` to `high` that lie `spacing` apart; with 0, any. */
struct range_picker {
    double (*pick)(struct range_picker *picker, double low, double high, int spacing);
};

/* Stores the defaults into zeroed `args`. */
enum imgpre_status param_set_init(struct param_set *set, const struct param *params, void *args,
                                  struct arena *arena, struct imgpre_error *error);

/* Checks and stores a typed value (NULL for a flag). The message names the option. */
enum imgpre_status param_set_store(struct param_set *set, const struct param *param,
                                   const char *text, struct arena *arena,
                                   struct imgpre_error *error);

/* Reads a value into `args` without noting it as typed. */
enum imgpre_status param_parse(const struct param *param, const char *text, void *args,
                               struct arena *arena, struct imgpre_error *error);

/* NULL if there is no such option. */
const struct param *param_find(const struct param *params, const char *name);

bool param_given(const struct param_set *set, const char *name);
bool param_repeated(const struct param_set *set, const char *name);

/* These count an option as typed, or as not typed, from now on. Its value stays. */
void param_note_given(struct param_set *set, const struct param *param);
void param_forget(struct param_set *set, const char *name);

/* The first of `names` (which end with NULL) that was typed, or NULL. */
const char *param_first_given(const struct param_set *set, const char *const *names);

/* Adds " --name value" for each option that was typed, in one spelling and order. */
void param_set_format(struct buffer *out, const struct param_set *set);

/* The same, with a number in place of each range. */
void param_set_format_picked(struct buffer *out, const struct param_set *set,
                             struct range_picker *picker);

bool param_set_has_ranges(const struct param_set *set);

/* Adds what stands for the value in help: "WxH", "a|b|c", or nothing for a flag. */
void param_format_placeholder(struct buffer *out, const struct param *param);

#endif
