#include "engine/options/scanner.h"

#include <string.h>

#include "base/number.h"
#include "base/suggest.h"

/* An option as typed: a long name, which need not be terminated, or a letter. */
struct option_name {
    const char *text;
    size_t length;
    bool is_long;
};

struct match {
    struct param_set *set;
    const struct param *param;
};

static bool has_name(const struct param *param, struct option_name name)
{
    if (!name.is_long)
        return param->letter == name.text[0];
    return strncmp(param->name, name.text, name.length) == 0 && param->name[name.length] == '\0';
}

static bool find_in_set(struct param_set *set, struct option_name name, struct match *match,
                        struct suggestion *nearest)
{
    for (const struct param *param = set->params; param && param->name; param++) {
        if (has_name(param, name)) {
            *match = (struct match){ set, param };
            return true;
        }
        if (nearest)
            suggestion_offer(nearest, param->name);
    }
    return false;
}

static bool find(const struct scanner *scanner, struct param_set *own, struct option_name name,
                 struct match *match, struct suggestion *nearest)
{
    for (; own; own = own->more) {
        if (find_in_set(own, name, match, nearest))
            return true;
    }
    for (struct param_set *const *set = scanner->common; *set; set++) {
        if (find_in_set(*set, name, match, nearest))
            return true;
    }
    return false;
}

static enum imgpre_status refuse_unknown(const struct scanner *scanner, struct param_set *own,
                                         const char *word)
{
    char typed[64] = { 0 };
    const char *start = word + strspn(word, "-");
    struct suggestion nearest = { .typed = typed };
    struct match match;

    memcpy(typed, start, min_size(strcspn(start, "="), sizeof typed - 1));
    if (find(scanner, own, (struct option_name){ typed, strlen(typed), true }, &match, &nearest))
        nearest.best = match.param->name;
    if (nearest.best && strlen(typed) > 1)
        return fail(scanner->error, IMGPRE_ERR_ARGUMENT,
                    "unknown option '%.60s'; did you mean '--%s'?", word, nearest.best);
    /* Only a command line has operands, and a --help. */
    return fail(scanner->error, IMGPRE_ERR_ARGUMENT, "unknown option '%.60s'%s", word,
                scanner->operands ? "; --help lists the options" : "");
}

/* `attached` is a value that was typed in the option's own word, or NULL. */
static enum imgpre_status store(struct scanner *scanner, struct match match, const char *attached)
{
    const char *value = attached;

    if (match.param->type == PARAM_FLAG && attached)
        return fail(scanner->error, IMGPRE_ERR_ARGUMENT, "--%s takes no value", match.param->name);
    if (match.param->type != PARAM_FLAG && !attached) {
        if (!*scanner->words)
            return fail(scanner->error, IMGPRE_ERR_ARGUMENT, "--%s needs a value",
                        match.param->name);
        value = *scanner->words++;
    }
    scanner->next.after = match.param;
    scanner->next.after_value = value;
    return param_set_store(match.set, match.param, value, scanner->arena, scanner->error);
}

static enum imgpre_status scan_long(struct scanner *scanner, struct param_set *own,
                                    const char *word)
{
    struct option_name name = { word + 2, strcspn(word + 2, "="), true };
    const char *after = name.text + name.length;
    struct match match;

    if (!find(scanner, own, name, &match, NULL))
        return refuse_unknown(scanner, own, word);
    return store(scanner, match, *after ? after + 1 : NULL);
}

static enum imgpre_status scan_letters(struct scanner *scanner, struct param_set *own,
                                       const char *word)
{
    struct match match;

    /* "-short" is a slip for "--short", not a bundle of letters. */
    if (find(scanner, own, (struct option_name){ word + 1, strlen(word + 1), true }, &match, NULL))
        return refuse_unknown(scanner, own, word);

    for (const char *letter = word + 1; *letter; letter++) {
        if (!find(scanner, own, (struct option_name){ letter, 1, false }, &match, NULL))
            return refuse_unknown(scanner, own, word);
        if (match.param->type != PARAM_FLAG)
            return store(scanner, match, letter[1] ? letter + 1 : NULL);
        TRY(store(scanner, match, NULL));
    }
    return IMGPRE_OK;
}

/* "-0.5" is a value that has lost its option, not -0 and more letters. */
static bool is_negative_number(const char *word)
{
    double value;

    return strcmp(word, "-0") != 0 && number_parse(word, &value);
}

/* Reads options up to the next plain word. */
static enum imgpre_status scan_options(struct scanner *scanner, struct param_set *own)
{
    while (!scanner->options_ended && *scanner->words) {
        const char *word = *scanner->words;

        if (word[0] != '-' || word[1] == '\0' || is_negative_number(word))
            break;
        scanner->words++;
        if (strcmp(word, "--") == 0)
            scanner->options_ended = true;
        else
            TRY(word[1] == '-' ? scan_long(scanner, own, word) : scan_letters(scanner, own, word));
    }
    return IMGPRE_OK;
}

enum imgpre_status scan_name(struct scanner *scanner, const char **name)
{
    TRY(scan_options(scanner, NULL));
    *name = *scanner->words ? *scanner->words++ : NULL;
    return IMGPRE_OK;
}

enum imgpre_status scan_step(struct scanner *scanner, struct param_set *options, bool *more)
{
    for (;;) {
        scanner->next = (struct operand){ .options = options };
        TRY(scan_options(scanner, options));

        const char *word = *scanner->words;

        *more = word && !scanner->options_ended && strcmp(word, "+") == 0;
        if (word)
            scanner->words++;
        if (*more && !*scanner->words)
            return fail(scanner->error, IMGPRE_ERR_ARGUMENT, "a step must follow '+'");
        if (!word || *more)
            return IMGPRE_OK;
        if (!scanner->operands)
            return fail(scanner->error, IMGPRE_ERR_ARGUMENT,
                        "'%.60s' is not an option; join steps with ' + '", word);
        scanner->next.word = word;
        TRY(scanner->check_operand(&scanner->next, scanner->error));
        scanner->operands[scanner->operand_count++] = word;
    }
}

static const char spaces[] = " \t\r\n";

/* Copies the word at *text to `out`, and returns the end of the copy; NULL if a quote is open. */
static char *copy_word(const char **text, char *out)
{
    const char *in = *text;
    char quote = '\0';

    for (; *in && (quote || !strchr(spaces, *in)); in++) {
        bool escapes = *in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\", in[1])));

        if (escapes)
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '"' || *in == '\''))
            quote = *in;
        else
            *out++ = *in;
    }
    *out++ = '\0';
    *text = in;
    return quote ? NULL : out;
}

enum imgpre_status split_words(const char *text, struct arena *arena, const char *const **words,
                               struct imgpre_error *error)
{
    size_t length = strlen(text);
    const char **word = arena_zalloc(arena, length / 2 + 2, sizeof *word);
    char *copies = arena_alloc(arena, length + 1, 1);

    if (!word || !copies)
        return fail_memory(error);
    *words = word;
    for (text += strspn(text, spaces); *text; text += strspn(text, spaces)) {
        *word++ = copies;
        copies = copy_word(&text, copies);
        if (!copies)
            return fail(error, IMGPRE_ERR_ARGUMENT, "a quote is never closed");
    }
    return IMGPRE_OK;
}
