#include "jobs/compare/compare.h"

#include <inttypes.h>
#include <math.h>

#include "base/dtype.h"
#include "chain/worker.h"

enum { READ_SIZE = 1 << 20, CHUNK = 1024 };

/* A larger sample is not read again to look for causes. */
#define LARGEST_SAMPLE_EXPLAINED ((size_t)512 << 20)

static enum imgpre_status decode(struct side *side, struct worker *worker,
                                 const struct imgpre_chain *chain, const struct observer *observer,
                                 struct imgpre_error *error)
{
    struct tensor_input *input = &side->input;

    TRY(worker_open(worker, chain, &input->source, error));

    const char *unread = dropped_text(worker_info(worker)->dropped);

    if (unread)
        observer->warn(observer->context, input->name, unread);

    struct shape shape = worker_plan(worker)->shape;
    size_t size = size_mul(shape_row_size(shape), (size_t)shape.height);
    void *pixels = arena_alloc(&input->arena, 1, size);

    if (!pixels)
        return fail_memory(error);
    TRY(engine_run(worker_plan(worker), &(struct target){ .pixels = view_packed(pixels, shape) }));
    worker_close(worker);
    source_open_memory(&input->source, pixels, size);
    input->file = (struct tensor_file){
        .source = &input->source,
        .format = TENSOR_RAW,
        .shape = { sample_dtype(shape.type), 3, { shape.height, shape.width, shape.channels } },
    };
    return IMGPRE_OK;
}

enum imgpre_status side_open(struct side *side, const char *path, const char *key,
                             const struct imgpre_chain *chain, int threads,
                             const struct observer *observer, struct imgpre_error *error)
{
    struct tensor_input *input = &side->input;

    TRY(tensor_input_open_bytes(input, path, error));
    if (tensor_input_is_tensor(input)) {
        TRY(tensor_input_describe(input, key, observer, error));
        if (input->file.is_f64)
            observer->warn(observer->context, input->name, "its float64 is compared as f32");
        side->layout = layout_of(input);
        return IMGPRE_OK;
    }

    struct worker worker = { .threads = threads };

    side->is_image = true;
    side->layout = LAYOUT_NHWC;

    enum imgpre_status status = decode(side, &worker, chain, observer, error);

    worker_free(&worker);
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", input->name);
    return status;
}

struct totals {
    struct comparison *comparison;
    uint64_t finite;
    double errors, squares;
    double low, high;
    bool has_worst;
};

static void add_odd_pair(struct totals *totals, const double pair[2], uint64_t index)
{
    struct comparison *comparison = totals->comparison;

    for (int i = 0; i < 2; i++) {
        comparison->sides[i].nans += isnan(pair[i]) != 0;
        comparison->sides[i].infinities += isinf(pair[i]) != 0;
    }
    if (pair[0] == pair[1] || (isnan(pair[0]) && isnan(pair[1])))
        return;
    comparison->differing++;
    comparison->unmatched++;
    if (!totals->has_worst)
        comparison->worst = index;
    totals->has_worst = true;
}

/* `first` and `step` give the pairs' indices in the first side. */
static void add_pairs(struct totals *totals, const double *a, const double *b, size_t count,
                      uint64_t first, size_t step)
{
    struct comparison *comparison = totals->comparison;
    double errors = 0;
    double squares = 0;

    for (size_t i = 0; i < count; i++) {
        double error = fabs(a[i] - b[i]);

        if (!isfinite(error)) {
            add_odd_pair(totals, (const double[]){ a[i], b[i] }, first + i * step);
            continue;
        }
        if (error > comparison->largest_error) {
            comparison->largest_error = error;
            comparison->worst = first + i * step;
            totals->has_worst = true;
        }
        comparison->differing += error > comparison->tolerance;
        totals->finite++;
        errors += error;
        squares += error * error;
        totals->low = a[i] < totals->low ? a[i] : totals->low;
        totals->high = a[i] > totals->high ? a[i] : totals->high;
    }
    totals->errors += errors;
    totals->squares += squares;
}

/* A side, seen in a shape that suits the comparison, and some of its samples. */
struct pairing {
    const char *name;
    struct tensor_file file;
    struct picture picture; /* of one sample */
    void *samples;
};

static void add_sample(struct totals *totals, const struct pairing pairs[2], size_t held,
                       uint64_t first_index)
{
    const struct picture *picture = &pairs[0].picture;
    size_t start = held * picture->channels * picture->height * picture->width;
    double values[2][CHUNK];

    for (size_t line = 0; line < picture->channels * picture->height; line++) {
        size_t channel = line / picture->height;
        size_t y = line % picture->height;

        for (size_t x = 0; x < picture->width; x += CHUNK) {
            size_t count = min_size(CHUNK, picture->width - x);

            for (int i = 0; i < 2; i++)
                load_elements(values[i], pairs[i].samples, pairs[i].file.shape.dtype,
                              start + picture_index(&pairs[i].picture, channel, y, x),
                              pairs[i].picture.column_step, count);
            add_pairs(totals, values[0], values[1], count,
                      first_index + start + picture_index(picture, channel, y, x),
                      picture->column_step);
        }
    }
}

static size_t sample_bytes(const struct pairing *pair)
{
    return tensor_shape_bytes(&pair->file.shape, 1);
}

/* For elements that pair in their order. */
static void view_as_one_row(struct pairing pairs[2], size_t elements)
{
    struct picture row = { .channels = 1, .height = 1, .width = elements };

    pairs[0].picture = pairs[1].picture = picture_in_layout(row, LAYOUT_NCHW);
}

static enum imgpre_status make_room(struct pairing pairs[2], size_t samples, struct arena *arena,
                                    struct imgpre_error *error)
{
    arena_reset(arena);
    for (int i = 0; i < 2; i++) {
        pairs[i].samples = arena_alloc(arena, samples, sample_bytes(&pairs[i]));
        if (!pairs[i].samples)
            return fail_memory(error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_samples(const struct pairing pairs[2], size_t first, size_t count,
                                       struct imgpre_error *error)
{
    for (int i = 0; i < 2; i++) {
        enum imgpre_status status = tensor_file_read(&pairs[i].file, (int64_t)first, (int64_t)count,
                                                     pairs[i].samples, error);

        if (status != IMGPRE_OK) {
            error_prefix(error, "%s", pairs[i].name);
            return status;
        }
    }
    return IMGPRE_OK;
}

static double find_peak(const struct comparison *comparison, const struct totals *totals)
{
    enum sample_type type;

    if (sample_from_dtype(comparison->sides[0].input.file.shape.dtype, &type) &&
        (type != SAMPLE_F32 || comparison->sides[0].is_image))
        return sample_max(type);
    return (totals->low >= 0 && totals->high <= 1) || totals->high <= totals->low
               ? 1
               : totals->high - totals->low;
}

static enum imgpre_status measure(struct comparison *comparison, struct pairing pairs[2],
                                  bool is_flat, struct arena *arena, struct imgpre_error *error)
{
    struct totals totals = { .comparison = comparison, .low = INFINITY, .high = -INFINITY };
    size_t elements = tensor_shape_count(&pairs[0].file.shape, 1);
    size_t rows = elements ? (size_t)pairs[0].file.shape.sizes[0] : 0;
    size_t batch = min_size(rows, max_size(tensor_file_batch(&pairs[0].file, READ_SIZE),
                                           tensor_file_batch(&pairs[1].file, READ_SIZE)));

    TRY(make_room(pairs, batch, arena, error));
    for (size_t first = 0; first < rows; first += batch) {
        size_t count = min_size(batch, rows - first);

        TRY(read_samples(pairs, first, count, error));
        if (is_flat)
            view_as_one_row(pairs, count * elements);
        for (size_t held = 0; held < (is_flat ? 1 : count); held++)
            add_sample(&totals, pairs, held, (uint64_t)first * elements);
    }

    comparison->is_measured = true;
    comparison->count = (uint64_t)rows * elements;
    comparison->mean_error = totals.finite ? totals.errors / (double)totals.finite : 0;
    comparison->mean_square_error = totals.finite ? totals.squares / (double)totals.finite : 0;
    comparison->peak = find_peak(comparison, &totals);
    return IMGPRE_OK;
}

/* Axes of 1 move no element. One axis is always left. */
static struct tensor_shape squeeze(const struct tensor_shape *shape)
{
    struct tensor_shape squeezed = { .dtype = shape->dtype, .sizes = { 1 } };

    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->sizes[axis] != 1)
            squeezed.sizes[squeezed.rank++] = shape->sizes[axis];
    }
    squeezed.rank = max_int(squeezed.rank, 1);
    return squeezed;
}

/* True if, but for axes of 1, the shapes are equal. */
static bool pair_flat(const struct comparison *comparison, struct pairing pairs[2])
{
    for (int i = 0; i < 2; i++) {
        const struct tensor_input *input = &comparison->sides[i].input;

        pairs[i] = (struct pairing){ .name = input->name, .file = input->file };
        pairs[i].file.shape = squeeze(&input->file.shape);
    }

    struct tensor_shape second = pairs[1].file.shape;

    second.dtype = pairs[0].file.shape.dtype;
    return tensor_shapes_equal(&pairs[0].file.shape, &second);
}

static bool view_as_pictures(struct pairing *pair, const struct side *side, enum layout layout)
{
    *pair = (struct pairing){ .name = side->input.name, .file = side->input.file };
    if (!shape_as_pictures(&pair->file.shape, layout))
        return false;
    pair->picture = picture_of(&pair->file.shape, layout);
    return true;
}

/* True if the two hold as many pictures of one size, once each is read in a layout of its own. */
static bool pair_pictures(struct comparison *comparison, struct pairing pairs[2])
{
    struct side *sides = comparison->sides;

    /* A layout that was only guessed may be the other one. */
    for (int flips = 0; flips < 4; flips++) {
        enum layout layouts[2];
        bool fits = true;

        for (int i = 0; i < 2; i++) {
            bool is_flipped = flips >> i & 1;
            bool is_known = sides[i].is_image || sides[i].input.sidecar.has_tensor;

            layouts[i] = (sides[i].layout == LAYOUT_NCHW) != is_flipped ? LAYOUT_NCHW : LAYOUT_NHWC;
            fits &= !(is_flipped && is_known) && view_as_pictures(&pairs[i], &sides[i], layouts[i]);
        }
        if (fits && pairs[0].file.shape.sizes[0] == pairs[1].file.shape.sizes[0] &&
            pairs[0].picture.channels == pairs[1].picture.channels &&
            pairs[0].picture.height == pairs[1].picture.height &&
            pairs[0].picture.width == pairs[1].picture.width) {
            sides[0].layout = layouts[0];
            sides[1].layout = layouts[1];
            return true;
        }
    }
    return false;
}

static bool are_within_one(size_t a, size_t b)
{
    return a <= b + 1 && b <= a + 1;
}

static void explain_shapes(struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    struct pairing pairs[2];
    const char *text = "the shapes differ, so no values can be paired";

    if (view_as_pictures(&pairs[0], &sides[0], sides[0].layout) &&
        view_as_pictures(&pairs[1], &sides[1], sides[1].layout)) {
        struct picture a = pairs[0].picture;
        struct picture b = pairs[1].picture;

        if (a.channels != b.channels && a.width == b.width && a.height == b.height)
            text = "the numbers of channels differ: one has alpha, or is gray";
        else if (a.width == b.width && a.height == b.height)
            text = "the numbers of samples differ; a run that leaves out bad files has fewer";
        else if (a.width == b.height && a.height == b.width)
            text = "width and height are exchanged, as by WxH for HxW, or by EXIF orientation";
        else if (are_within_one(a.width, b.width) && are_within_one(a.height, b.height))
            text = "the sizes differ by one pixel, as when a resize rounds another way";
    }
    causes_add(&comparison->causes, "shape", "%s", text);
}

/* Looks closely at the sample that holds the largest error. */
static enum imgpre_status explain_values(struct comparison *comparison, bool is_flat,
                                         struct arena *arena, struct imgpre_error *error)
{
    struct pairing pairs[2];
    bool are_pictures = pair_pictures(comparison, pairs);

    if (!are_pictures || (is_flat && sample_bytes(&pairs[0]) > LARGEST_SAMPLE_EXPLAINED &&
                          !comparison->sides[0].is_image)) {
        pair_flat(comparison, pairs);
        are_pictures = false;
    }

    size_t elements = tensor_shape_count(&pairs[0].file.shape, 1);
    size_t worst = (size_t)(comparison->worst / elements);
    size_t count = 1;

    if (!are_pictures) {
        size_t rows = (size_t)pairs[0].file.shape.sizes[0];

        count = min_size(tensor_file_batch(&pairs[0].file, READ_SIZE), rows);
        worst = min_size(worst, rows - count);
        view_as_one_row(pairs, count * elements);
    }
    TRY(make_room(pairs, count, arena, error));
    TRY(read_samples(pairs, worst, count, error));

    struct specimen specimens[2];

    for (int i = 0; i < 2; i++)
        specimens[i] =
            (struct specimen){ pairs[i].samples, pairs[i].file.shape.dtype, pairs[i].picture };
    return causes_find(&comparison->causes, specimens, arena, error);
}

static enum imgpre_status compare(struct comparison *comparison, struct arena *arena,
                                  struct imgpre_error *error)
{
    const struct side *sides = comparison->sides;
    struct pairing pairs[2];
    /* A shape such as 2x3x3x3 fits both layouts. */
    bool are_known_to_clash =
        sides[0].input.sidecar.has_tensor && sides[1].input.sidecar.has_tensor &&
        sides[0].layout != sides[1].layout && sides[0].input.sidecar.channels > 1;
    bool is_flat = !are_known_to_clash && pair_flat(comparison, pairs);

    if (!is_flat && !pair_pictures(comparison, pairs)) {
        explain_shapes(comparison);
        return IMGPRE_OK;
    }
    TRY(measure(comparison, pairs, is_flat, arena, error));

    /* An image has no layout that a program could get wrong. */
    comparison->layouts_clash = !is_flat && !sides[0].is_image && !sides[1].is_image;
    if (comparison->layouts_clash)
        causes_add(&comparison->causes, "layout",
                   "A is %s and B is %s; the errors above are with that undone",
                   layout_names[sides[0].layout], layout_names[sides[1].layout]);
    if (comparison->unmatched)
        causes_add(&comparison->causes, "nan",
                   "%" PRIu64 " value%s NaN or infinite on one side only, as after a division by "
                   "zero or an overflow of f16",
                   comparison->unmatched, comparison->unmatched == 1 ? " is" : "s are");
    if (comparison->largest_error <= comparison->tolerance)
        return IMGPRE_OK;
    return explain_values(comparison, is_flat, arena, error);
}

enum imgpre_status comparison_run(struct comparison *comparison, struct imgpre_error *error)
{
    struct arena arena = { 0 };
    enum imgpre_status status = compare(comparison, &arena, error);

    arena_free(&arena);
    return status;
}

void comparison_free(struct comparison *comparison)
{
    tensor_input_close(&comparison->sides[0].input);
    tensor_input_close(&comparison->sides[1].input);
}
