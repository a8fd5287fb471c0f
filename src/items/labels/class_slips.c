#include "items/labels/class_slips.h"

#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "io/text/csv.h"
#include "io/text/decimal.h"
#include "io/text/text_file.h"
#include "io/text/unicode.h"
#include "items/labels/label_text.h"

#define LIST_MARKS " ,;|"
#define LIST_PADDING LIST_MARKS "[]'\""

/* How many of the used classes are of a kind, and the first of them. */
struct kind {
    size_t count, first;
};

struct kinds {
    struct kind integers, fractions, lists, words;
    struct kind bare, grouped; /* among the integers: "999" and "1.000" */
    struct kind listed, unlisted, past_list;
    struct decimal_marks marks;
    struct buffer spare;
};

enum imgpre_status used_classes_add(struct used_classes *used, const char *name, size_t line,
                                    struct imgpre_error *error)
{
    size_t known = used->names.count;
    size_t number;

    TRY(name_set_add(&used->names, name, strlen(name), &number, error));
    if (number == known)
        buffer_add(&used->lines, &line, sizeof line);
    return buffer_status(&used->lines, error);
}

void used_classes_free(struct used_classes *used)
{
    name_set_free(&used->names);
    buffer_free(&used->lines);
}

static void add_to_kind(struct kind *kind, size_t number)
{
    if (kind->count++ == 0)
        kind->first = number;
}

static bool is_list_of_numbers(const char *text)
{
    bool has_any = false;
    double value;

    while (*(text += strspn(text, LIST_PADDING))) {
        if (!number_scan(&text, &value) || (*text && !strchr(LIST_PADDING, *text)))
            return false;
        has_any = true;
    }
    return has_any;
}

/* "2e5" is more likely a code than a number. */
static void note_name(struct kinds *kinds, const struct used_classes *used, size_t number,
                      const struct class_list *classes)
{
    const char *name = name_set_at(&used->names, number);
    const char *plain = unicode_spell(name, UNICODE_PLAIN, &kinds->spare);
    bool has_marks = strpbrk(plain, ".-+" LIST_PADDING);
    int64_t id;
    double value;

    if (label_is_gap(name, true))
        return;
    add_to_kind(class_list_has(classes, name) ? &kinds->listed : &kinds->unlisted, number);
    if (decimal_parse(name, &value))
        decimal_marks_note(&kinds->marks, name, used_classes_line(used, number));

    if (label_as_integer(name, &id)) {
        add_to_kind(&kinds->integers, number);
        if (decimal_could_be_thousands(name))
            add_to_kind(&kinds->grouped, number);
        if (!strpbrk(name, ".,"))
            add_to_kind(&kinds->bare, number);
        if ((uint64_t)id >= class_list_count(classes))
            add_to_kind(&kinds->past_list, number);
    } else if (has_marks && decimal_parse(name, &value)) {
        add_to_kind(&kinds->fractions, number);
    } else {
        add_to_kind(has_marks && is_list_of_numbers(plain) ? &kinds->lists : &kinds->words, number);
    }
}

/* The format takes the name of the kind's first class. */
static enum imgpre_status refuse(const struct used_classes *used, struct kind kind,
                                 const char *format, struct imgpre_error *error)
{
    return fail_at_line(error, used->path, used_classes_line(used, kind.first), format,
                        name_set_at(&used->names, kind.first));
}

static enum imgpre_status refuse_odd_numbers(const struct used_classes *used,
                                             const struct kinds *kinds, bool has_list,
                                             struct imgpre_error *error)
{
    if (kinds->words.count == 0)
        TRY(decimal_marks_check(&kinds->marks, used->path, error));
    if (kinds->fractions.count > kinds->words.count)
        return refuse(used, kinds->fractions,
                      "'%.60s' is no class id; give --label-type float, or --classes to make all "
                      "labels class names",
                      error);
    if (kinds->lists.count > kinds->words.count)
        return refuse(
            used, kinds->lists,
            "'%.60s' is several numbers or grouped digits; write only the digits, or give "
            "--label-type multi or float, or --classes to make all labels class names",
            error);
    if (kinds->words.count == 0 && kinds->grouped.count && kinds->bare.count)
        return refuse(used, kinds->grouped,
                      "'%.60s' could have decimals or thousands; write only its digits", error);
    if (kinds->words.count == 1 && kinds->integers.count > 1 && !has_list)
        return refuse(used, kinds->words,
                      "'%.60s' is the only label that is not an integer; correct it, or give "
                      "--classes to make all labels class names",
                      error);
    return IMGPRE_OK;
}

enum imgpre_status judge_numbers(const struct used_classes *used, const struct class_list *classes,
                                 bool *are_numbers, bool *are_ids, struct imgpre_error *error)
{
    struct kinds kinds = { 0 };

    for (size_t number = 0; number < used->names.count; number++)
        note_name(&kinds, used, number, classes);

    enum imgpre_status status = buffer_status(&kinds.spare, error);

    buffer_free(&kinds.spare);
    TRY(status);
    *are_numbers = kinds.integers.count > 0 &&
                   kinds.words.count + kinds.fractions.count + kinds.lists.count == 0;

    /* Classes may be named by numbers, as folders often are. */
    *are_ids = *are_numbers && kinds.listed.count == 0;
    if (kinds.listed.count == 0)
        return refuse_odd_numbers(used, &kinds, classes->path, error);
    if (*are_numbers && kinds.unlisted.count > 0 && kinds.past_list.count == 0)
        return refuse(used, kinds.listed,
                      "'%.60s' could be an id or the class of that name, as not all labels are "
                      "in --classes; list them all, or write the names",
                      error);
    return IMGPRE_OK;
}

/* Without letter case, extra spaces or a closing full stop. In a set of characters, all differ. */
static void fold_name(struct buffer *folded, const char *name, struct buffer *spare)
{
    uint32_t code_point;

    buffer_truncate(folded, 0);
    if (utf8_decode(name, &code_point) == strlen(name)) {
        buffer_add_text(folded, name);
        return;
    }
    for (const char *at = unicode_spell(name, UNICODE_PLAIN, spare); *at; at++) {
        bool is_extra_space = *at == ' ' && (folded->size == 0 || at[1] == ' ' || !at[1]);

        if (!is_extra_space && (*at != '.' || at[1]))
            buffer_add_char(folded, *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at);
    }
    folded->failed |= spare->failed;
}

/* "Cat" among many "cat" is more likely a slip than a class, and would shift every id. */
static enum imgpre_status refuse_lookalikes(const struct used_classes *used, struct name_set *seen,
                                            struct buffer *folded, struct buffer *spare,
                                            struct imgpre_error *error)
{
    for (size_t i = 0; i < used->names.count; i++) {
        size_t first;

        fold_name(folded, name_set_at(&used->names, i), spare);
        TRY(buffer_status(folded, error));
        TRY(name_set_add(seen, buffer_text(folded), folded->size, &first, error));
        if (first != i)
            return fail_at_line(error, used->path, used_classes_line(used, i),
                                "'%.60s' looks like '%.60s' on line %zu; spell them alike, or "
                                "give --classes if they are two classes",
                                name_set_at(&used->names, i), name_set_at(&used->names, first),
                                used_classes_line(used, first));
    }
    return IMGPRE_OK;
}

/* As "cat dog" is, beside "cat" and "dog". */
static bool is_list_of_others(const struct used_classes *used, const char *name)
{
    size_t parts = 0, number;

    if (label_is_bracketed(name) && name[1] == '\'')
        return true;
    for (; *(name += strspn(name, LIST_MARKS)); name += strcspn(name, LIST_MARKS), parts++) {
        if (!name_set_find(&used->names, name, strcspn(name, LIST_MARKS), &number))
            return false;
    }
    return parts > 1;
}

static void warn_of_odd_name(const struct used_classes *used, const struct observer *observer,
                             struct buffer *spare)
{
    for (size_t i = 0; i < used->names.count; i++) {
        const char *name = name_set_at(&used->names, i);
        bool is_gap = csv_is_word(name, "na nan null");

        if (!is_gap && !is_list_of_others(used, unicode_spell(name, UNICODE_PLAIN, spare)))
            continue;
        observer_warn(observer, used->path, "line %zu: '%.60s' is taken for one class; %s",
                      used_classes_line(used, i), name,
                      is_gap ? "for no label, leave the cell empty"
                             : "for several, give --label-type multi and one mark between them");
        return;
    }
}

enum imgpre_status check_class_names(const struct used_classes *used,
                                     const struct observer *observer, struct imgpre_error *error)
{
    struct name_set seen = { 0 };
    struct buffer folded = { 0 }, spare = { 0 };
    enum imgpre_status status = refuse_lookalikes(used, &seen, &folded, &spare, error);

    name_set_free(&seen);
    if (status == IMGPRE_OK)
        warn_of_odd_name(used, observer, &spare);
    buffer_free(&folded);
    buffer_free(&spare);
    return status;
}
