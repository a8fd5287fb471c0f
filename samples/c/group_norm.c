/* Normalises two samples of three channels, and prints their statistics and first values. */
#include <stdio.h>

#include <imgpre_tensor.h>

int main(void)
{
    const int64_t shape[] = { 2, 3, 4 };
    float values[24], normalised[24], means[2], rstds[2];
    struct imgpre_tensor x, out, mean, rstd;
    struct imgpre_group_norm args = { .x = &x, .n = 2, .c = 3, .hxw = 4, .groups = 1, .eps = 1e-5 };
    struct imgpre_executor executor;
    struct imgpre_error error;

    for (int i = 0; i < 24; i++)
        values[i] = (float)i + 1;

    /* The shape function describes the outputs, and the caller gives them memory. */
    if (imgpre_tensor_init(&x, values, IMGPRE_F32, IMGPRE_ND, 3, shape, &error) != IMGPRE_OK ||
        imgpre_group_norm_shape(&args, &out, &mean, &rstd, &error) != IMGPRE_OK) {
        fprintf(stderr, "group_norm: %s\n", error.message);
        return 1;
    }
    out.data = normalised;
    mean.data = means;
    rstd.data = rstds;
    if (imgpre_group_norm_prepare(&args, &out, &mean, &rstd, 1, &executor, &error) != IMGPRE_OK) {
        fprintf(stderr, "group_norm: %s\n", error.message);
        return 1;
    }

    /* Packed tensors need no workspace. bicubic.c shows one. */
    imgpre_execute(&executor, NULL);
    for (int i = 0; i < 2; i++)
        printf("mean %.1f, rstd %.5f, first %.4f\n", means[i], rstds[i], normalised[i * 12]);
    return 0;
}
