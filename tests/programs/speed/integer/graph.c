/* A working set of 22 MB: breadth-first searches and connected components of a random graph. */
#include "../workload.h"

enum { DEGREE = 8 };

static uint32_t representative(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

int main(int argc, char **argv) {
    uint32_t vertices = scaled(argc, argv, 500000), checksum = 0;
    uint32_t(*edges)[DEGREE] = allocate(vertices, sizeof *edges);
    uint32_t *depths = allocate(vertices, 4), *queue = allocate(vertices, 4);
    uint32_t *parents = allocate(vertices, 4);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        for (int edge = 0; edge < DEGREE; edge++)
            edges[vertex][edge] =
                edge % 2 ? random_below(vertices) : (vertex + random_below(64)) % vertices;
    for (int round = 0; round < 4; round++) {
        memset(depths, 0, vertices * sizeof *depths);
        uint32_t head = 0, tail = 0, components = vertices;
        depths[queue[tail++] = random_below(vertices)] = 1;
        for (; head < tail; head++)
            for (int edge = 0; edge < DEGREE; edge++) {
                uint32_t next = edges[queue[head]][edge];
                if (!depths[next])
                    depths[queue[tail++] = next] = depths[queue[head]] + 1;
            }
        for (uint32_t vertex = 0; vertex < vertices; vertex++)
            parents[vertex] = vertex;
        for (uint32_t vertex = 0; vertex < vertices; vertex++) {
            uint32_t a = representative(parents, vertex);
            uint32_t b = representative(parents, edges[vertex][round]);
            components -= a != b;
            parents[a] = b;
        }
        checksum = mix(mix(mix(checksum, tail), depths[queue[tail - 1]]), components);
    }
    printf("checksum %08" PRIx32 "\n", checksum);
    return 0;
}
