/* A little of everything that a processor's parameters affect. */
static int table[8192];
static float floats[64];
static volatile double real = 3;

__attribute__((noinline)) static int descend(int depth) {
    return depth ? descend(depth - 1) * 3 / (depth + 1) + table[depth * 1031 & 8191] : 1;
}

int main(void) {
    for (unsigned round = 1; round; round++) {
        table[round * 577 & 8191] = descend(round & 7);
        for (int i = 0; i < 64; i++) floats[i] = floats[i] * 0.5f + table[i];
        if (round & 2) real = real / round + floats[round & 63];
    }
}
