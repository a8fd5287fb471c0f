#include "engine/options/other_words.h"

#include <string.h>
#include <strings.h>

#include "base/size.h"

struct spelling {
    const char *theirs, *ours;
};

/* NumPy's and PyTorch's types, as a --dtype and as a --depth; filters, subsamplings, shapes. */
static const struct spelling choices[] = {
    { "float64", "f64" },     { "float32", "f32" },   { "float16", "f16" },  { "half", "f16" },
    { "bfloat16", "bf16" },   { "int64", "i64" },     { "int32", "i32" },    { "int16", "i16" },
    { "int8", "i8" },         { "uint16", "u16" },    { "uint8", "u8" },     { "uint16", "16" },
    { "u16", "16" },          { "uint8", "8" },       { "u8", "8" },         { "grey", "gray" },
    { "linear", "bilinear" }, { "cubic", "bicubic" }, { "4:2:0", "420" },    { "4:2:2", "422" },
    { "4:4:4", "444" },       { "disk", "disc" },     { "ellipse", "disc" }, { "rect", "square" },
};

/* As in CSS and Pillow. A lone 0 is transparent. */
static const struct spelling colors[] = {
    { "white", "100%" },      { "black", "0%,0%,0%" }, { "gray", "50%" },
    { "grey", "50%" },        { "red", "100%,0%,0%" }, { "green", "0%,50%,0%" },
    { "blue", "0%,0%,100%" }, { "transparent", "0" },
};

bool is_other_word_for(const char *typed, const char *choice)
{
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (strcasecmp(choices[i].theirs, typed) == 0 && strcmp(choices[i].ours, choice) == 0)
            return true;
    }
    return false;
}

const char *color_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        if (strcasecmp(colors[i].theirs, name) == 0)
            return colors[i].ours;
    }
    return NULL;
}
