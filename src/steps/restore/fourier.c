#include "steps/restore/fourier.h"

#ifdef HAVE_KISSFFT

#include <string.h>

#include "base/parallel.h"
#include "kernels/dsp.h"
#include "steps/restore/kissfft.h"

DEFINE_LIBRARY(kissfft, KISSFFT_FUNCTIONS, SONAME_kissfft_float, "KISS FFT");

/*
 * Between the row and the column transforms, the spectrum is kept in bands of this many columns.
 * A band's row is one cache line, so that neither pass wastes any of what it fetches.
 */
enum { BAND = 8 };

enum { FORWARD, INVERSE };

_Static_assert(sizeof(kiss_fft_cpx) == sizeof(struct phasor), "KISS FFT must be built for float");

/* One thread's memory. A real transform has scratch inside it, so threads cannot share one. */
struct fourier_thread {
    kiss_fftr_cfg row_transforms[2];
    float *samples;
    struct phasor *row;     /* a whole number of bands wide */
    struct phasor *columns; /* those of one band, and a spare */
};

struct fourier_work {
    const struct spectral_kernels *kernels;
    kiss_fft_cfg column_transforms[2];
    size_t band_count;
    size_t band_rows; /* one more than is needed, or all bands would share a few cache sets */
    struct phasor *bands;
    int thread_count;
    struct fourier_thread *threads;
};

/* The arguments of one call, for its tasks. */
struct pass {
    const struct fourier *fourier;
    const struct view *dst, *src;
    struct phasor *gains;
};

/*
 * KISS FFT allocates as it goes unless the factors are 2, 3 and 5. It makes a call for each of its
 * smallest transforms, so a five among the factors saves about a fifth of its instructions.
 */
static int fast_size(int least)
{
    return 5 * kissfft.kiss_fft_next_fast_size(divide_up(least, 5));
}

static kiss_fftr_cfg create_row_transform(struct plan *plan, int length, int direction)
{
    size_t size = 0;

    kissfft.kiss_fftr_alloc(length, direction, NULL, &size);

    void *memory = plan_alloc(plan, 1, size);

    return memory ? kissfft.kiss_fftr_alloc(length, direction, memory, &size) : NULL;
}

static kiss_fft_cfg create_column_transform(struct plan *plan, int length, int direction)
{
    size_t size = 0;

    kissfft.kiss_fft_alloc(length, direction, NULL, &size);

    void *memory = plan_alloc(plan, 1, size);

    return memory ? kissfft.kiss_fft_alloc(length, direction, memory, &size) : NULL;
}

static void create_thread(struct fourier_thread *thread, const struct fourier *fourier,
                          struct plan *plan)
{
    const struct fourier_work *work = fourier->work;

    for (int direction = FORWARD; direction <= INVERSE; direction++)
        thread->row_transforms[direction] =
            create_row_transform(plan, fourier->size.width, direction);
    thread->samples = plan_alloc(plan, fourier->size.width, sizeof(float));
    thread->columns = plan_alloc(plan, work->band_rows, (BAND + 1) * sizeof(struct phasor));
    thread->row = plan_alloc(plan, work->band_count, BAND * sizeof(struct phasor));
    if (thread->row)
        memset(thread->row, 0, work->band_count * BAND * sizeof(struct phasor));
}

bool fourier_create(struct fourier *fourier, struct plan *plan, struct extent least)
{
    struct imgpre_error error;
    enum imgpre_status status = library_load(&kissfft.library, &error);

    if (status != IMGPRE_OK) {
        plan_fail(plan, status, "%s", error.message);
        return false;
    }

    /* A real transform is a complex one of half the length. */
    struct extent size = { 2 * fast_size(divide_up(least.width, 2)), fast_size(least.height) };

    if (!plan_check_pixels(plan, size.width, size.height))
        return false;

    struct fourier_work *work = plan_alloc(plan, 1, sizeof *work);

    if (!work)
        return false;
    *fourier = (struct fourier){ size, size.width / 2 + 1, work };
    *work = (struct fourier_work){
        .kernels = &plan->dsp->spectral,
        .band_count = divide_up(fourier->columns, BAND),
        .band_rows = size.height + 1,
    };
    for (int direction = FORWARD; direction <= INVERSE; direction++)
        work->column_transforms[direction] = create_column_transform(plan, size.height, direction);
    work->bands =
        plan_alloc(plan, size_mul(work->band_count, work->band_rows), BAND * sizeof(struct phasor));
    work->thread_count = min_int(plan->threads, size.height);
    work->threads = plan_alloc(plan, work->thread_count, sizeof *work->threads);
    for (int i = 0; i < work->thread_count && plan->status == IMGPRE_OK; i++)
        create_thread(&work->threads[i], fourier, plan);
    return plan->status == IMGPRE_OK;
}

/* For coordinates from -size up to 2 * size. */
static int wrap(int coordinate, int size)
{
    if (coordinate < 0)
        return coordinate + size;
    return coordinate < size ? coordinate : coordinate - size;
}

static struct phasor *band_row(const struct fourier *fourier, size_t band, int y)
{
    const struct fourier_work *work = fourier->work;

    return work->bands + (band * work->band_rows + wrap(y, fourier->size.height)) * BAND;
}

static struct phasor *thread_column(const struct fourier *fourier, int thread, int index)
{
    return fourier->work->threads[thread].columns + index * fourier->work->band_rows;
}

static void transform_column(const struct fourier *fourier, int direction, struct phasor *dst,
                             const struct phasor *src)
{
    kissfft.kiss_fft(fourier->work->column_transforms[direction], (const kiss_fft_cpx *)src,
                     (kiss_fft_cpx *)dst);
}

/* Transforms samples that lie in the columns of `rect`, into the thread's row. */
static void transform_row(const struct fourier *fourier, const struct fourier_thread *thread,
                          const float *samples, struct rect rect)
{
    int width = fourier->size.width;
    int start = wrap(rect.x, width);
    int unwrapped = min_int(rect.width, width - start);

    if (unwrapped < width) {
        memset(thread->samples, 0, width * sizeof(float));
        memcpy(thread->samples + start, samples, unwrapped * sizeof(float));
        memcpy(thread->samples, samples + unwrapped, (rect.width - unwrapped) * sizeof(float));
        samples = thread->samples;
    }
    kissfft.kiss_fftr(thread->row_transforms[FORWARD], samples, (kiss_fft_cpx *)thread->row);
}

static void forward_row(void *context, size_t index, int thread)
{
    const struct pass *pass = context;
    const struct fourier_work *work = pass->fourier->work;
    const struct fourier_thread *own = &work->threads[thread];
    int y = pass->src->rect.y + (int)index;

    transform_row(pass->fourier, own, view_row(pass->src, y), pass->src->rect);
    for (size_t band = 0; band < work->band_count; band++)
        memcpy(band_row(pass->fourier, band, y), own->row + band * BAND, BAND * sizeof *own->row);
}

static void inverse_row(void *context, size_t index, int thread)
{
    const struct pass *pass = context;
    const struct fourier_work *work = pass->fourier->work;
    const struct fourier_thread *own = &work->threads[thread];
    struct rect rect = pass->dst->rect;
    int y = rect.y + (int)index;
    int start = wrap(rect.x, pass->fourier->size.width);
    int unwrapped = min_int(rect.width, pass->fourier->size.width - start);
    float *samples = view_row(pass->dst, y);

    for (size_t band = 0; band < work->band_count; band++)
        memcpy(own->row + band * BAND, band_row(pass->fourier, band, y), BAND * sizeof *own->row);
    kissfft.kiss_fftri(own->row_transforms[INVERSE], (const kiss_fft_cpx *)own->row, own->samples);
    memcpy(samples, own->samples + start, unwrapped * sizeof(float));
    memcpy(samples + unwrapped, own->samples, (rect.width - unwrapped) * sizeof(float));
}

/* Copies a band, of which only the rows of `rect` were made, into the thread's columns. */
static void gather_band(const struct fourier *fourier, size_t band, struct rect rect, int thread)
{
    struct phasor *columns = thread_column(fourier, thread, 0);
    size_t stride = fourier->work->band_rows;

    if (rect.height < fourier->size.height)
        memset(columns, 0, BAND * stride * sizeof *columns);
    for (int y = rect.y; y < rect_bottom(rect); y++) {
        const struct phasor *row = band_row(fourier, band, y);
        struct phasor *first = columns + wrap(y, fourier->size.height);

#pragma GCC unroll 8
        for (int i = 0; i < BAND; i++)
            first[i * stride] = row[i];
    }
}

static void scatter_band(const struct fourier *fourier, size_t band, int thread)
{
    const struct phasor *columns = thread_column(fourier, thread, 0);
    size_t stride = fourier->work->band_rows;
    struct phasor *row = band_row(fourier, band, 0);

    for (int y = 0; y < fourier->size.height; y++, row += BAND) {
#pragma GCC unroll 8
        for (int i = 0; i < BAND; i++)
            row[i] = columns[i * stride + y];
    }
}

static int band_width(const struct fourier *fourier, size_t band)
{
    return min_int(BAND, fourier->columns - (int)band * BAND);
}

static void transform_band(void *context, size_t band, int thread)
{
    const struct pass *pass = context;
    const struct fourier *fourier = pass->fourier;

    gather_band(fourier, band, pass->src->rect, thread);
    for (int i = 0; i < band_width(fourier, band); i++)
        transform_column(fourier, FORWARD, fourier_column(fourier, pass->gains, band * BAND + i),
                         thread_column(fourier, thread, i));
}

/* Each column goes there and back while it is in the cache. */
static void filter_band(void *context, size_t band, int thread)
{
    const struct pass *pass = context;
    const struct fourier *fourier = pass->fourier;
    struct phasor *spare = thread_column(fourier, thread, BAND);
    float scale = (float)(1.0 / fourier->size.width / fourier->size.height);

    gather_band(fourier, band, pass->src->rect, thread);
    for (int i = 0; i < band_width(fourier, band); i++) {
        struct phasor *column = thread_column(fourier, thread, i);
        const struct phasor *gains = fourier_column(fourier, pass->gains, band * BAND + i);

        transform_column(fourier, FORWARD, spare, column);
        fourier->work->kernels->multiply(spare, gains, fourier->size.height, scale);
        transform_column(fourier, INVERSE, column, spare);
    }
    scatter_band(fourier, band, thread);
}

/* The spectrum of a product of two factors is the product of their spectra. */
static void separable_response(const struct fourier *fourier, struct phasor *gains,
                               const struct psf *psf)
{
    const struct fourier_thread *own = &fourier->work->threads[0];
    struct phasor *column = thread_column(fourier, 0, 0);
    struct phasor *down = thread_column(fourier, 0, 1);
    int height = fourier->size.height;

    memset(column, 0, height * sizeof *column);
    for (int i = 0; i < psf->rect.height; i++)
        column[wrap(psf->rect.y + i, height)].real = psf->down[i];
    transform_column(fourier, FORWARD, down, column);
    transform_row(fourier, own, psf->across, psf->rect);
    for (int u = 0; u < fourier->columns; u++)
        fourier->work->kernels->scale(fourier_column(fourier, gains, u), down, height, own->row[u]);
}

void fourier_response(const struct fourier *fourier, struct phasor *gains, const struct psf *psf)
{
    if (psf->across) {
        separable_response(fourier, gains, psf);
        return;
    }

    struct view weights = { (uint8_t *)psf->weights, psf->rect.width * (ptrdiff_t)sizeof(float),
                            sizeof(float), psf->rect };
    struct pass pass = { .fourier = fourier, .src = &weights, .gains = gains };
    int threads = fourier->work->thread_count;

    parallel_for(threads, psf->rect.height, forward_row, &pass);
    parallel_for(threads, fourier->work->band_count, transform_band, &pass);
}

void fourier_filter(const struct fourier *fourier, const struct view *dst, const struct view *src,
                    struct phasor *gains)
{
    struct pass pass = { fourier, dst, src, gains };
    int threads = fourier->work->thread_count;

    parallel_for(threads, src->rect.height, forward_row, &pass);
    parallel_for(threads, fourier->work->band_count, filter_band, &pass);
    parallel_for(threads, dst->rect.height, inverse_row, &pass);
}

#endif
