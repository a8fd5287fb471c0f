/* 3x3 matrices that map the column vector (x, y, 1). */
#ifndef BASE_MATRIX_H
#define BASE_MATRIX_H

#include <stdbool.h>

struct matrix {
    double at[3][3];
};

static inline struct matrix matrix_affine(double xx, double xy, double x0, double yx, double yy,
                                          double y0)
{
    return (struct matrix){ { { xx, xy, x0 }, { yx, yy, y0 }, { 0, 0, 1 } } };
}

static inline struct matrix matrix_scale(double x, double y)
{
    return matrix_affine(x, 0, 0, 0, y, 0);
}

static inline struct matrix matrix_translate(double x, double y)
{
    return matrix_affine(1, 0, x, 0, 1, y);
}

static inline struct matrix matrix_identity(void)
{
    return matrix_scale(1, 1);
}

bool matrix_is_identity(struct matrix matrix);

/* The map that applies `first` and then `second`. */
struct matrix matrix_then(struct matrix first, struct matrix second);

#endif
