#include <stdio.h>

#include "imgpre.h"

int main(void)
{
    puts("imgpre " IMGPRE_VERSION);
    return 0;
}
