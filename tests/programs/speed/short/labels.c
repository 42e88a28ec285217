/* A short job for the C library: it formats, sorts and reads back as many labels as it is told. */
#include "../workload.h"

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) : 100;
    char(*labels)[24] = allocate(count, sizeof *labels);
    uint32_t checksum = 0;
    for (long index = 0; index < count; index++)
        snprintf(labels[index], sizeof *labels, "%" PRIu32 ":%lx", random_below(100000), index);
    qsort(labels, count, sizeof *labels, by_text);
    for (long index = 0; index < count; index++)
        checksum = mix(checksum, strtol(labels[index], NULL, 10));
    printf("checksum %08" PRIx32 "\n", checksum);
    return 0;
}
