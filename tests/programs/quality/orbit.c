/* Integrates an oscillator by Runge and Kutta's method, and a polynomial by Simpson's. */
#include "common.h"

typedef void field(const double *state, double *slope);

static void oscillator(const double *state, double *slope) {
    slope[0] = state[1];
    slope[1] = 0.5 * (1 - state[0] * state[0]) * state[1] - state[0];
    slope[2] = state[0] * state[0];
}

void advance(field *slope_at, double *state, double step) {
    double k[4][3], trial[3];
    slope_at(state, k[0]);
    for (int stage = 1; stage < 4; stage++) {
        for (int i = 0; i < 3; i++) trial[i] = state[i] + (stage < 3 ? 0.5 * step : step) * k[stage - 1][i];
        slope_at(trial, k[stage]);
    }
    for (int i = 0; i < 3; i++) state[i] += step * (1.0 / 6) * (k[0][i] + 2 * (k[1][i] + k[2][i]) + k[3][i]);
}

static double horner(const double *terms, int degree, double x) {
    double value = terms[degree];
    while (degree--) value = value * x + terms[degree];
    return value;
}

double simpson(const double *terms, int degree, int strips) {
    double width = 2.0 / strips, sum = horner(terms, degree, 0) + horner(terms, degree, 2);
    for (int i = 1; i < strips; i++) sum += (i & 1 ? 4 : 2) * horner(terms, degree, i * width);
    return sum * width / 3;
}

int main(void) {
    double state[3] = {1, 0, 0}, terms[9];
    for (int i = 0; i < 2000; i++) advance(oscillator, state, 0.01);
    for (int i = 0; i < 9; i++) terms[i] = next_random() >> 20;
    return report((int)(1000 * state[2]) + (int)simpson(terms, 8, 4000));
}
