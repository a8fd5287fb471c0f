/* Doubles the size of a 2x2 window of a larger picture, without copying the window. */
#include <stdio.h>
#include <stdlib.h>

#include <imgpre_tensor.h>

int main(void)
{
    float picture[] = { 9, 9, 9, 9, 1, 2, 9, 3, 4 }; /* 3x3 */
    float doubled[16];
    const int64_t out_shape[] = { 1, 1, 4, 4 };
    struct imgpre_tensor window = {
        .data = picture,
        .offset = 4,
        .shape = { 1, 1, 2, 2 },
        .strides = { 9, 9, 3, 1 },
        .rank = 4,
        .dtype = IMGPRE_F32,
        .format = IMGPRE_NCHW,
    };
    struct imgpre_bicubic args = { .x = &window, .height = 4, .width = 4 };
    struct imgpre_tensor out;
    struct imgpre_executor executor;
    struct imgpre_error error;
    enum imgpre_status status =
        imgpre_tensor_init(&out, doubled, IMGPRE_F32, IMGPRE_NCHW, 4, out_shape, &error);

    if (status == IMGPRE_OK)
        status = imgpre_bicubic_prepare(&args, &out, 1, &executor, &error);
    if (status != IMGPRE_OK) {
        fprintf(stderr, "bicubic: %s\n", error.message);
        return 1;
    }

    void *workspace = malloc(executor.workspace_size);

    if (!workspace) {
        perror("bicubic");
        return 1;
    }
    imgpre_execute(&executor, workspace);
    free(workspace);
    for (int i = 0; i < 16; i++)
        printf("%.4f%c", doubled[i], i % 4 == 3 ? '\n' : ' ');
    return 0;
}
