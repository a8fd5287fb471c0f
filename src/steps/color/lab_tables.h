/* 8-bit Lab, with its powers and roots in tables. Pixels are three bytes. */
#ifndef STEPS_COLOR_LAB_TABLES_H
#define STEPS_COLOR_LAB_TABLES_H

#include "base/arena.h"
#include "kernels/dsp.h"

struct to_lab_tables;
struct from_lab_tables;

/* NULL when memory runs out. */
const struct to_lab_tables *to_lab_tables_create(struct arena *arena);
const struct from_lab_tables *from_lab_tables_create(struct arena *arena);

void rgb_to_lab_u8(uint8_t *dst, const uint8_t *src, size_t pixels,
                   const struct to_lab_tables *tables);
void lab_to_rgb_u8(uint8_t *dst, const uint8_t *src, size_t pixels,
                   const struct from_lab_tables *tables, const struct dsp *dsp);

#endif
