/*
 * Functions whose last bit is the same on every machine, which libm does not promise: even one
 * build of it picks its code by the CPU. These use only what IEEE 754 defines to the bit.
 */
#ifndef BASE_PORTABLE_MATH_H
#define BASE_PORTABLE_MATH_H

/* Within a few last places. A logarithm's `value` is above zero. */
double portable_log2(double value);
double portable_exp2(double value);

/* Up to a full turn either way. Rounded from twice the precision, so libm rarely differs. */
void portable_sincos(double radians, double *sine, double *cosine);

#endif
