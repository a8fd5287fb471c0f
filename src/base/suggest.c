#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/size.h"

enum { LONGEST_NAME = 40 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }

            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);

            best = min_size(best, min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = min_size(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t typed_length = strnlen(suggestion->typed, LONGEST_NAME);
    size_t name_length = strnlen(name, LONGEST_NAME);
    size_t shorter = min_size(typed_length, name_length);
    size_t distance = edit_distance(suggestion->typed, typed_length, name, name_length);

    /* "thresh" for "threshold", and "gaussian" for "gauss". */
    if (shorter >= 3 && strncmp(suggestion->typed, name, shorter) == 0)
        distance = min_size(distance, 1);
    if (distance > 1 + typed_length / 4 || (suggestion->best && distance >= suggestion->distance))
        return;
    suggestion->best = name;
    suggestion->distance = distance;
}
