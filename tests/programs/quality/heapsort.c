/* Heap sort, Shell sort and binary search. */
#include "common.h"

static unsigned keys[1200];

static void sift(unsigned *heap, int root, int count) {
    unsigned key = heap[root];
    for (int child; (child = 2 * root + 1) < count; root = child) {
        if (child + 1 < count && heap[child] < heap[child + 1]) child++;
        if (key >= heap[child]) break;
        heap[root] = heap[child];
    }
    heap[root] = key;
}

void heap_sort(unsigned *array, int count) {
    for (int i = count / 2; i-- > 0;) sift(array, i, count);
    while (--count > 0) {
        unsigned top = array[0];
        array[0] = array[count], array[count] = top;
        sift(array, 0, count);
    }
}

void shell_sort(unsigned *array, int count) {
    for (int gap = 364; gap > 0; gap /= 3)
        for (int i = gap; i < count; i++) {
            unsigned key = array[i];
            int j = i;
            for (; j >= gap && array[j - gap] > key; j -= gap) array[j] = array[j - gap];
            array[j] = key;
        }
}

size_t lower_bound(const unsigned *array, size_t high, unsigned key) {
    size_t low = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (array[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 1200; i++) keys[i] = next_random();
        (round & 1 ? heap_sort : shell_sort)(keys, 1200);
        for (int i = 0; i < 600; i++) sum = fold(sum, lower_bound(keys, 1200, next_random()));
    }
    return report(sum);
}
