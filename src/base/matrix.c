#include "base/matrix.h"

bool matrix_is_identity(struct matrix matrix)
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (matrix.at[row][column] != (row == column))
                return false;
        }
    }
    return true;
}

struct matrix matrix_then(struct matrix first, struct matrix second)
{
    struct matrix product = { 0 };

    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            for (int i = 0; i < 3; i++)
                product.at[row][column] += second.at[row][i] * first.at[i][column];
        }
    }
    return product;
}
