#include "cli/commands/check_text.h"

#include <string.h>
#include <unistd.h>

#include "base/escape.h"
#include "cli/item_text.h"

/* Of each kind, on a terminal: a set of 16-bit images must not scroll its one bad file away. */
enum { NOTES_TO_LIST = 10 };

static const char *const kind_names[FINDING_KINDS] = {
    [FINDING_UNANNOTATED] = "unannotated",
    [FINDING_BAD_ANNOTATIONS] = "bad-annotations",
    [FINDING_OTHER_SIZE] = "other-size",
    [FINDING_BOX_OUTSIDE] = "box-outside",
    [FINDING_EMPTY_BOX] = "empty-box",
    [FINDING_NO_IMAGE] = "no-image",
    [FINDING_NO_LABEL_FILE] = "no-label-file",
    [FINDING_DAMAGED] = "damaged",
    [FINDING_UNREADABLE] = "unreadable",
    [FINDING_DUPLICATE] = "duplicate",
    [FINDING_NEAR_DUPLICATE] = "near-duplicate",
    [FINDING_LEAK] = "leak",
    [FINDING_WRONG_EXTENSION] = "wrong-extension",
    [FINDING_ROTATED] = "rotated",
    [FINDING_CMYK] = "cmyk",
    [FINDING_NOT_SRGB] = "not-srgb",
    [FINDING_16_BIT] = "16-bit",
    [FINDING_TINY] = "tiny",
    [FINDING_BLEMISH] = "blemish",
    [FINDING_REPEATED] = "repeated",
    [FINDING_BAD_COMPANION] = "bad-companion",
    [FINDING_ORPHAN] = "orphan",
};

static const struct column columns[] = { { .width = 4 }, { .width = 15 }, { 0 } };

static enum imgpre_status flush(struct check_printer *printer, struct imgpre_error *error)
{
    TRY(buffer_status(&printer->phrase, error));
    buffer_clear(&printer->phrase);
    if (terminal_is_live(stdout))
        report_clear(printer->report);
    return print_buffer(&printer->text, error);
}

static void add_detail(struct buffer *out, const struct finding *finding)
{
    buffer_add_text(out, finding->detail);
    if (finding->original) {
        buffer_add_char(out, ' ');
        add_item_title(out, *finding->original);
    }
}

static enum imgpre_status print_row(void *context, const struct finding *finding,
                                    struct imgpre_error *error)
{
    struct check_printer *printer = context;
    bool is_problem = finding_is_problem(finding->kind);

    if (!is_problem && printer->check->findings[finding->kind] > NOTES_TO_LIST &&
        terminal_is_live(stdout)) {
        printer->unlisted++;
        return IMGPRE_OK;
    }
    add_item_title(&printer->phrase, finding->item);
    buffer_add_text(&printer->phrase, ": ");
    add_detail(&printer->phrase, finding);

    const char *const cells[] = { is_problem ? "bad" : "note", kind_names[finding->kind],
                                  buffer_text(&printer->phrase) };

    table_add_row(&printer->text, &printer->table, cells, is_problem ? STYLE_RED : STYLE_YELLOW);
    printer->printed++;
    return flush(printer, error);
}

static enum imgpre_status print_object(void *context, const struct finding *finding,
                                       struct imgpre_error *error)
{
    struct check_printer *printer = context;
    struct json_writer *json = &printer->json;

    add_detail(&printer->phrase, finding);
    json_begin_object(json, NULL, JSON_INLINE);
    add_item_members(json, finding->item);
    json_add_text(json, "kind", kind_names[finding->kind]);
    json_add_flag(json, "bad", finding_is_problem(finding->kind));
    json_add_text(json, "detail", buffer_text(&printer->phrase));
    if (finding->original) {
        json_begin_object(json, "original", JSON_INLINE);
        add_item_members(json, *finding->original);
        json_end(json);
        json_add_flag(json, "same_bytes", finding->distance == SAME_BYTES);
        json_add_integer(json, "distance", max_int(finding->distance, 0));
    }
    json_end(json);
    return flush(printer, error);
}

/* The path may go on to rm, so it must mean this item and nothing else. */
static enum imgpre_status print_path(void *context, const struct verdict *verdict,
                                     struct imgpre_error *error)
{
    struct check_printer *printer = context;
    bool ends_with_nul = printer->check->runner->batch->options->nul_separated;

    if (verdict->is_bad != (printer->output == CHECK_BAD_PATHS))
        return IMGPRE_OK;
    if (verdict->is_its_original) {
        printer->withheld += verdict->is_bad;
        return IMGPRE_OK;
    }
    if (verdict->may_be_sound) {
        printer->unseen++;
        return IMGPRE_OK;
    }
    if (!verdict->item.path && !verdict->item.archive)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "%.400s: it came by a pipe, and has no path to print", verdict->item.name);
    add_item_title(&printer->phrase, verdict->item);

    const char *path = buffer_text(&printer->phrase);
    bool is_for_people = isatty(STDOUT_FILENO);

    if (!ends_with_nul && !is_for_people && strchr(path, '\n'))
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "%.400s: its path has a line break; add -0",
                    path);
    buffer_add_text(&printer->text, *path == '-' ? "./" : "");
    (is_for_people ? escape_for_terminal : buffer_add_text)(&printer->text, path);
    buffer_add_char(&printer->text, ends_with_nul ? '\0' : '\n');
    return flush(printer, error);
}

void check_printer_start(struct check_printer *printer)
{
    struct check *check = printer->check;

    check->context = printer;
    if (printer->output == CHECK_TABLE) {
        printer->table = table_of(columns);
        check->found = print_row;
    } else if (printer->output == CHECK_JSON) {
        printer->json.out = &printer->text;
        json_begin_object(&printer->json, NULL, JSON_TALL);
        json_begin_array(&printer->json, "findings", JSON_TALL);
        check->found = print_object;
    } else {
        check->judged = print_path;
    }
    /* A list of paths gives no causes, so those still go to stderr. */
    printer->report->omits_failures = check->found != NULL;
}

/* "TOTAL: 2 of one kind, 1 of another", for the problems or else the notes. */
static void add_count_field(struct check_printer *printer, const char *key, bool of_problems)
{
    struct buffer *kinds = &printer->phrase;
    size_t total = 0;

    buffer_truncate(kinds, 0);
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        size_t count = printer->check->findings[kind];

        if (count && finding_is_problem(kind) == of_problems) {
            buffer_printf(kinds, "%s%s %zu", total ? ", " : ": ", kind_names[kind], count);
            total += count;
        }
    }
    if (total || of_problems)
        table_add_field(&printer->text, key, "%zu%s", total, buffer_text(kinds));
}

static void add_summary(struct check_printer *printer)
{
    const struct check *check = printer->check;
    struct buffer *out = &printer->text;

    buffer_add_text(out, printer->printed ? "\n" : "");
    table_add_field(out, "count", "%zu", check->good + check->bad);
    table_add_field(out, "good", "%zu", check->good);
    add_count_field(printer, "bad", true);
    add_count_field(printer, "notes", false);
    if (printer->unlisted)
        table_add_field(out, "", "%zu of these are listed only in a pipe or a file",
                        printer->unlisted);
    if (check->flat)
        table_add_field(out, "flat", "%zu, compared only by their bytes", check->flat);
}

static void add_json_summary(struct check_printer *printer, bool is_complete)
{
    const struct check *check = printer->check;
    struct json_writer *json = &printer->json;

    json_end(json); /* of the findings */
    json_begin_object(json, "kinds", JSON_INLINE);
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        json_add_count(json, kind_names[kind], check->findings[kind]);
    json_end(json);
    json_add_count(json, "count", check->good + check->bad);
    json_add_count(json, "good", check->good);
    json_add_count(json, "bad", check->bad);
    json_add_count(json, "flat", check->flat);
    json_add_flag(json, "complete", is_complete);
    json_end(json);
}

enum imgpre_status check_printer_finish(struct check_printer *printer, enum imgpre_status status,
                                        struct imgpre_error *error)
{
    if (printer->output == CHECK_JSON)
        add_json_summary(printer, status == IMGPRE_OK);
    else if (printer->output == CHECK_TABLE && status == IMGPRE_OK)
        add_summary(printer);

    enum imgpre_status own = flush(printer, status == IMGPRE_OK ? error : NULL);

    if (printer->withheld) {
        report_clear(printer->report);
        say_in_style(STYLE_YELLOW,
                     "warning: leaks not printed, since removing them would take them from the "
                     "--against set too: %zu",
                     printer->withheld);
    }
    if (printer->unseen) {
        report_clear(printer->report);
        say_in_style(
            STYLE_YELLOW,
            "warning: paths not printed, since they could not be read and may be sound: %zu",
            printer->unseen);
    }
    buffer_free(&printer->text);
    buffer_free(&printer->phrase);
    return status == IMGPRE_OK ? own : status;
}
