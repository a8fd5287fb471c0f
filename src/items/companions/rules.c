#include "items/companions/rules.h"

#include "base/path.h"

bool has_ending(const char *file_name, const char *ending)
{
    const char *base = path_base(file_name);
    size_t length = strlen(base);
    size_t ending_length = strlen(ending);

    return length > ending_length + 1 && base[length - ending_length - 1] == '.' &&
           path_ends_with(base, ending);
}

bool companion_rules_require(const struct companion_rules *rules, const char *ending)
{
    for (int i = 0; i < rules->count; i++) {
        if (strcasecmp(rules->endings[i], ending) == 0)
            return true;
    }
    return false;
}

bool companion_rules_claim(const struct companion_rules *rules, const char *file_name, bool in_tar)
{
    for (int i = 0; i < rules->count; i++) {
        if (has_ending(file_name, rules->endings[i]))
            return true;
    }
    return (rules->has_mask_folder || (in_tar && rules->takes_packed_masks)) &&
           has_ending(file_name, MASK_ENDING);
}

bool companion_rules_want(const struct companion_rules *rules, const char *file_name, bool in_tar)
{
    return companion_rules_claim(rules, file_name, in_tar) ||
           (in_tar && (rules->takes_samples || has_ending(file_name, ANNOTATIONS_ENDING)));
}

bool companion_rules_take(const struct companion_rules *rules, const char *ending, bool in_tar)
{
    bool is_known = strcasecmp(ending, ANNOTATIONS_ENDING) == 0 ||
                    (rules->takes_packed_masks && strcasecmp(ending, MASK_ENDING) == 0);

    return companion_rules_require(rules, ending) || (in_tar && (rules->takes_samples || is_known));
}

/* People also type ".txt" and "*.txt". */
static enum imgpre_status add_ending(struct companion_rules *rules, const char *text, size_t length,
                                     struct imgpre_error *error)
{
    size_t lead = strspn(text, " *.");
    char ending[LONGEST_ENDING + 1] = "";

    while (length > lead && text[length - 1] == ' ')
        length--;
    if (length == lead || length - lead > LONGEST_ENDING || memchr(text, '/', length))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--with takes extensions, as in txt,json; '%.*s' is none", (int)length, text);
    memcpy(ending, text + lead, length - lead);
    if (companion_rules_require(rules, ending))
        return IMGPRE_OK;
    if (rules->count == MOST_ENDINGS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--with takes at most %d extensions", MOST_ENDINGS);
    memcpy(rules->endings[rules->count++], ending, sizeof ending);
    return IMGPRE_OK;
}

enum imgpre_status companion_rules_make(struct companion_rules *rules,
                                        const struct companion_options *options,
                                        struct imgpre_error *error)
{
    const char *text = options->with;

    *rules = (struct companion_rules){ .takes_samples = options->carries_files && !text,
                                       .takes_packed_masks = options->mask_use != MASKS_ARE_ITEMS,
                                       .has_mask_folder = options->masks != NULL,
                                       .takes_item = options->takes_item };
    if (!text || strcmp(text, "none") == 0)
        return IMGPRE_OK;
    do {
        size_t length = strcspn(text, ",");

        TRY(add_ending(rules, text, length, error));
        text += length;
    } while (*text++);
    return IMGPRE_OK;
}
