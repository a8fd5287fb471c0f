/* The functions of KISS FFT. Only with HAVE_KISSFFT. */
#ifndef STEPS_RESTORE_KISSFFT_H
#define STEPS_RESTORE_KISSFFT_H

#include <kiss_fftr.h>

#include "base/library.h"

#define KISSFFT_FUNCTIONS(X)   \
    X(kiss_fft)                \
    X(kiss_fft_alloc)          \
    X(kiss_fft_next_fast_size) \
    X(kiss_fftr)               \
    X(kiss_fftr_alloc)         \
    X(kiss_fftri)

DECLARE_LIBRARY(kissfft, KISSFFT_FUNCTIONS);

#endif
