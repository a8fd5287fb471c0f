#include <string.h>

#include "io/text/text_file.h"
#include "items/annotations/yolo.h"

enum { BOX_NUMBERS = 4, SMALLEST_POLYGON = 6, VISIBLE = 2 };

/* A box may stick out of its image, but a number past this is no fraction of it. */
#define LARGEST_FRACTION 2.0

struct line {
    const struct yolo_reading *reading;
    struct arena *arena;
    struct imgpre_error *error;

    int64_t category;
    double *values; /* after the class */
    size_t count;
    const char *last_word;
};

/* "0,5" among spaces is a half, as some locales write it. Any other comma is a separator. */
static void settle_commas(char *text)
{
    bool is_decimal = !strchr(text, '.') && strpbrk(text, " \t;");

    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = is_decimal ? '.' : ' ';
}

/* Leaves `last_word` NULL if there are no words. */
static enum imgpre_status read_numbers(struct line *line, char *text)
{
    static const char separators[] = " \t;";
    char *rest;

    line->values = arena_alloc(line->arena, strlen(text) / 2 + 1, sizeof *line->values);
    if (!line->values)
        return fail_memory(line->error);
    settle_commas(text);
    for (char *word = strtok_r(text, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest)) {
        size_t length = strlen(word);

        if (!line->last_word &&
            (!number_parse_integer(word, length, &line->category) || line->category < 0))
            return fail(line->error, IMGPRE_ERR_DATA,
                        "the class '%.40s' is not a whole number from 0", word);
        if (line->last_word && !number_parse_span(word, length, &line->values[line->count++]))
            return fail(line->error, IMGPRE_ERR_DATA, "'%.40s' is not a number", word);
        line->last_word = word;
    }
    return IMGPRE_OK;
}

/*
 * Whether x, y and visibility follow the box. An even count could be a polygon too, but that has no
 * 2 in every third place, and does not end in nothing but zeros.
 */
static bool has_keypoint_triples(const struct line *line)
{
    bool has_two = false;
    bool is_blank = true;

    if ((line->count - BOX_NUMBERS) % 3 != 0)
        return false;
    for (size_t i = BOX_NUMBERS; i < line->count; i += 3) {
        double visibility = line->values[i + 2];

        if (visibility != 0 && visibility != 1 && visibility != VISIBLE)
            return false;
        has_two |= visibility == VISIBLE;
        is_blank &= line->values[i] == 0 && line->values[i + 1] == 0 && visibility == 0;
    }
    return line->count % 2 == 1 || has_two || is_blank;
}

/* How many numbers a keypoint has, or zero if the line has no keypoints. */
static enum imgpre_status find_keypoint_width(const struct line *line, size_t *width)
{
    const struct skeleton *skeleton = line->reading->categories->skeleton;
    size_t more = line->count - BOX_NUMBERS;

    *width = 0;
    if (more <= 1)
        return IMGPRE_OK;
    if (!skeleton) {
        *width = has_keypoint_triples(line) ? 3 : 0;
        return IMGPRE_OK;
    }
    if (more != 2 * skeleton->count && more != 3 * skeleton->count)
        return fail(line->error, IMGPRE_ERR_DATA,
                    "%zu numbers follow the box, but --keypoints lists %zu keypoints", more,
                    skeleton->count);
    *width = more / skeleton->count;
    return IMGPRE_OK;
}

static enum imgpre_status read_point(const struct line *line, size_t at, struct point *point)
{
    const double *values = line->values + at;

    for (int i = 0; i < 2; i++) {
        if (fabs(values[i]) > LARGEST_FRACTION)
            return fail(line->error, IMGPRE_ERR_DATA,
                        "%s is not a fraction of the image's side; YOLO does not count pixels",
                        number_format(values[i]).text);
    }
    *point = (struct point){ values[0] * line->reading->size.width,
                             values[1] * line->reading->size.height };
    return IMGPRE_OK;
}

static enum imgpre_status read_box(const struct line *line, struct bounds *box)
{
    struct point centre, size;

    TRY(read_point(line, 0, &centre));
    TRY(read_point(line, 2, &size));
    if (size.x < 0 || size.y < 0)
        return fail(line->error, IMGPRE_ERR_DATA, "the box's width or height is negative");
    *box = (struct bounds){ centre.x - size.x / 2, centre.y - size.y / 2, centre.x + size.x / 2,
                            centre.y + size.y / 2 };
    return IMGPRE_OK;
}

static enum imgpre_status read_keypoints(const struct line *line, size_t width,
                                         struct object *object)
{
    object->has_plain_keypoints = width == 2;
    object->keypoint_count = (line->count - BOX_NUMBERS) / width;
    object->keypoints = arena_alloc(line->arena, object->keypoint_count, sizeof(struct keypoint));
    if (!object->keypoints)
        return fail_memory(line->error);
    for (size_t i = 0; i < object->keypoint_count; i++) {
        struct keypoint *keypoint = &object->keypoints[i];
        size_t at = BOX_NUMBERS + i * width;

        TRY(read_point(line, at, &keypoint->at));
        if (width == 3)
            keypoint->visibility = line->values[at + 2];
        else
            keypoint->visibility = keypoint->at.x > 0 || keypoint->at.y > 0 ? VISIBLE : 0;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_polygon(const struct line *line, struct object *object)
{
    struct polygon polygon = { arena_alloc(line->arena, line->count / 2, sizeof(struct point)),
                               line->count / 2 };

    object->outline = arena_copy(line->arena, &polygon, sizeof polygon);
    if (!polygon.points || !object->outline)
        return fail_memory(line->error);
    for (size_t i = 0; i < polygon.count; i++)
        TRY(read_point(line, 2 * i, &polygon.points[i]));
    return IMGPRE_OK;
}

/* A detector's confidence, after its box. */
static enum imgpre_status keep_score(const struct line *line, struct object *object)
{
    const char *word = line->last_word;
    struct field score = { "score", { word, strlen(word) }, word };

    object->fields = arena_copy(line->arena, &score, sizeof score);
    return object->fields ? IMGPRE_OK : fail_memory(line->error);
}

static enum imgpre_status read_object(const struct line *line, struct object *object)
{
    size_t keypoint_width = 0;

    if (line->count >= BOX_NUMBERS)
        TRY(find_keypoint_width(line, &keypoint_width));

    bool is_polygon = !keypoint_width && line->count >= SMALLEST_POLYGON;

    if (line->count < BOX_NUMBERS || (is_polygon && line->count % 2 == 1))
        return fail(line->error, IMGPRE_ERR_DATA,
                    "%zu numbers follow the class; a box has 4, a polygon 2 for each point, and "
                    "keypoints 3 each after the box",
                    line->count);
    object->category = categories_take(line->reading->categories, line->category, line->arena);
    if (!object->category)
        return fail_memory(line->error);
    TRY(is_polygon ? read_polygon(line, object) : read_box(line, &object->box));
    if (keypoint_width)
        TRY(read_keypoints(line, keypoint_width, object));
    if (line->count == BOX_NUMBERS + 1)
        TRY(keep_score(line, object));
    object_finish(object, !is_polygon);
    return IMGPRE_OK;
}

static enum imgpre_status read_line(struct line *line, const char *text, struct object ***tail)
{
    char *copy = arena_text(line->arena, text, strcspn(text, "#\n"));

    if (!copy)
        return fail_memory(line->error);
    TRY(read_numbers(line, copy));
    if (!line->last_word)
        return IMGPRE_OK;

    struct object *object = arena_zalloc(line->arena, 1, sizeof *object);

    if (!object)
        return fail_memory(line->error);
    **tail = object;
    *tail = &object->next;
    return read_object(line, object);
}

enum imgpre_status yolo_read(const struct yolo_reading *reading, struct arena *arena,
                             struct annotations *annotations, struct imgpre_error *error)
{
    struct object **tail = &annotations->objects;

    *annotations = (struct annotations){ .format = ANNOTATIONS_YOLO, .size = reading->size };
    for (const char *text = reading->text; *(text += strspn(text, " \t\n"));
         text += strcspn(text, "\n")) {
        enum imgpre_status status = read_line(&(struct line){ reading, arena, error }, text, &tail);

        if (status != IMGPRE_OK) {
            error_at_line(error, reading->path, text_line_at(reading->text, text));
            return status;
        }
    }
    return IMGPRE_OK;
}
