#include "steps/restore/convolution.h"

#include "base/parallel.h"
#include "kernels/dsp.h"

/* Lists the weights, laid out as in `rect`, that are not zero. */
static struct tap_list list_taps(struct plan *plan, const float *weights, struct rect rect,
                                 ptrdiff_t stride)
{
    struct tap_list list = { 0 };

    list.taps = plan_alloc(plan, size_mul(rect.width, rect.height), sizeof *list.taps);
    for (int y = rect.y; list.taps && y < rect_bottom(rect); y++) {
        for (int x = rect.x; x < rect_right(rect); x++, weights++) {
            if (*weights != 0)
                list.taps[list.count++] = (struct sparse_tap){ -(y * stride + x), *weights };
        }
    }
    return list;
}

static void create_taps(struct convolution *convolution, struct plan *plan)
{
    const struct psf *psf = convolution->psf;
    ptrdiff_t stride = convolution->src.stride / (ptrdiff_t)sizeof(float);
    struct rect column = { 0, psf->rect.y, 1, psf->rect.height };

    if (!psf->across || psf->rect.width == 1 || psf->rect.height == 1) {
        convolution->taps = list_taps(plan, psf->weights, psf->rect, stride);
        return;
    }
    convolution->column_taps = list_taps(plan, psf->down, column, stride);
    convolution->taps = list_taps(plan, psf->across, rect_rows(psf->rect, 0, 1), 0);
    plan_alloc_view(plan, &convolution->rows,
                    rect_rows(convolution->src.rect, 0, convolution->threads), sizeof(float));
}

static void convolve_row(void *context, size_t index, int thread)
{
    const struct convolution *convolution = context;
    const struct spectral_kernels *kernels = convolution->kernels;
    const struct tap_list *down = &convolution->column_taps;
    struct rect out = convolution->dst.rect;
    int y = out.y + (int)index;
    const float *samples = view_at(&convolution->src, out.x, y);

    if (down->count) {
        kernels->convolve(view_row(&convolution->rows, thread), view_row(&convolution->src, y),
                          convolution->src.rect.width, down->taps, down->count);
        samples = view_at(&convolution->rows, out.x, thread);
    }
    kernels->convolve(view_row(&convolution->dst, y), samples, out.width, convolution->taps.taps,
                      convolution->taps.count);
}

bool convolution_create(struct convolution *convolution, struct plan *plan, const struct psf *psf,
                        struct view dst, struct view src)
{
    *convolution = (struct convolution){
        .psf = psf,
        .dst = dst,
        .src = src,
        .kernels = &plan->dsp->spectral,
        .threads = min_int(plan->threads, dst.rect.height),
    };
    create_taps(convolution, plan);

#ifdef HAVE_KISSFFT
    /* A transform there and back costs a pixel about as much as this many taps. */
    enum { MOST_TAPS = 450 };
    struct extent size = { src.rect.width, src.rect.height };

    if (convolution->taps.count + convolution->column_taps.count > MOST_TAPS &&
        fourier_create(&convolution->fourier, plan, size))
        convolution->gains = fourier_alloc_gains(&convolution->fourier, plan);
#endif
    return plan->status == IMGPRE_OK;
}

void convolution_run(struct convolution *convolution)
{
#ifdef HAVE_KISSFFT
    if (convolution->gains) {
        if (!convolution->has_response)
            fourier_response(&convolution->fourier, convolution->gains, convolution->psf);
        convolution->has_response = true;
        fourier_filter(&convolution->fourier, &convolution->dst, &convolution->src,
                       convolution->gains);
        return;
    }
#endif
    parallel_for(convolution->threads, convolution->dst.rect.height, convolve_row, convolution);
}
