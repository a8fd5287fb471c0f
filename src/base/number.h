/* Numbers as text, always with a decimal point, whatever locale the host program has set. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads a finite decimal number at *text and moves past it. No spaces, hexadecimal or NaN. */
bool number_scan(const char **text, double *value);

/* Reads decimal digits at *text and moves past them. False if there are none or too many. */
bool number_scan_unsigned(const char **text, uint64_t *value);

/* As above, but the number must be the whole text. */
bool number_parse(const char *text, double *value);
bool number_parse_unsigned(const char *text, uint64_t *value);

/* The same for text that is not terminated. An integer may be spelled "3.0". */
bool number_parse_span(const char *text, size_t length, double *value);
bool number_parse_integer(const char *text, size_t length, int64_t *value);

struct number_text {
    char text[32];
};

/* The shortest text that reads back as the same double. */
struct number_text number_format(double value);

/* With at most 9 decimals, and no zeros at their end. Many times quicker than printf. */
struct number_text number_format_rounded(double value, int decimals);

#endif
