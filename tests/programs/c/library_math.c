/* math.h: within a unit in the last place of values from mpmath, and exact where C says what the
   result is. */

#include "library.h"
#include <errno.h>
#include <math.h>

static const struct {
    double (*function)(double), x, result;
} of_one[] = {
    {sin, 0.7, 0.644217687237691},
    {sin, -3.141592653589793, -1.2246467991473532e-16},
    {sin, 100, -0.5063656411097588},
    {sin, 1e+22, -0.8522008497671888},
    {sin, 1e+300, -0.8178819121159085},
    {cos, 0.3, 0.955336489125606},
    {cos, 1.5707963267948966, 6.123233995736766e-17},
    {cos, -8, -0.14550003380861354},
    {cos, 5.319372648326541e+255, -4.687165924254628e-19},
    {tan, -0.6, -0.6841368083416923},
    {tan, 1.5707963267948966, 1.633123935319537e+16},
    {tan, 1000000000.0, 0.6514522021451413},
    {asin, 0.1, 0.1001674211615598},
    {asin, -0.9999, -1.5566540733173846},
    {acos, 0.9999, 0.014142253477512098},
    {acos, -0.4, 1.9823131728623846},
    {atan, 0.07, 0.06988600163464251},
    {atan, -0.8, -0.6747409422235527},
    {atan, 30, 1.5374753309166493},
    {sinh, 1e-05, 1.0000000000166668e-05},
    {sinh, -2, -3.6268604078470186},
    {sinh, 710, 1.1169973830808555e+308},
    {cosh, 0.4, 1.0810723718384547},
    {cosh, -50, 2.592352764293536e+21},
    {tanh, 0.01, 0.00999966667999946},
    {tanh, -3, -0.9950547536867305},
    {asinh, 0.001, 0.0009999998333334083},
    {asinh, -1e+200, -461.2101657793691},
    {acosh, 1.0001, 0.014142017775251545},
    {acosh, 40, 4.381870348040067},
    {atanh, 0.001, 0.0010000003333335333},
    {atanh, -0.99, -2.6466524123622457},
    {exp, 1, 2.718281828459045},
    {exp, -700, 9.85967654375977e-305},
    {exp, 709.7, 1.6549840276802644e+308},
    {exp2, -0.3, 0.8122523963562356},
    {exp2, 1000.5, 1.5153420044823246e+301},
    {expm1, 1e-07, 1.0000000500000016e-07},
    {expm1, -0.03, -0.02955446645149182},
    {expm1, 20, 485165194.4097903},
    {log, 0.9999, -0.00010000500033334732},
    {log, 10, 2.302585092994046},
    {log, 1e-300, -690.7755278982137},
    {log2, 3, 1.584962500721156},
    {log10, 2, 0.3010299956639812},
    {log1p, 1e-07, 9.999999500000033e-08},
    {log1p, -0.7, -1.203972804325936},
    {cbrt, 1e-200, 2.1544346900318838e-67},
    {cbrt, 10, 2.154434690031884},
    {erf, 0.1, 0.1124629160182849},
    {erf, -1.4, -0.9522851197626488},
    {erf, 3, 0.9999779095030014},
    {erfc, -2, 1.9953222650189528},
    {erfc, 1.4, 0.0477148802373512},
    {erfc, 1.5, 0.033894853524689274},
    {erfc, 25, 8.300172571196523e-274},
    {lgamma, 1.001, -0.0005763935982833062},
    {lgamma, 1.99, -0.004195529088791668},
    {lgamma, 0.5, 0.5723649429247001},
    {lgamma, -7.3, -7.779101629826852},
    {lgamma, 1e+30, 6.807755278982137e+31},
    {tgamma, 0.5, 1.772453850905516},
    {tgamma, -4.2, -0.16406105047761405},
    {tgamma, 170.5, 5.56209241456e+305},
};

static const struct {
    double (*function)(double, double), x, y, result;
} of_two[] = {
    {pow, 1.41, 2000, 2.742996861934711e+298},
    {pow, 10, -2.5, 0.0031622776601683794},
    {pow, 0.9999999, 1000000000.0, 3.720057571493637e-44},
    {atan2, 1, -3, 2.819842099193151},
    {atan2, -1e+300, 1e+299, -1.4711276743037347},
    {hypot, 1e+300, 2e+300, 2.23606797749979e+300},
    {hypot, 0.1, 0.7, 0.7071067811865475},
};

static int is_near(double x, double y) { return bits_of(x) - bits_of(y) + 1 <= 2; }

#define INF HUGE_VAL
#define MINUS_ZERO from_bits(1ULL << 63)
#define IS(call, result) CHECK(bits_of(call) == bits_of(result))
#define FAILS(call, result) CHECK((errno = 0, bits_of(call) == bits_of(result)) && errno == ERANGE)
#define IS_OUTSIDE(call) CHECK((errno = 0, isnan(call)) && errno == EDOM)

int main(void) {
    for (int i = 0; i < COUNT(of_one); i++) {
        CHECK(is_near(of_one[i].function(of_one[i].x), of_one[i].result));
        CHECK(isnan(of_one[i].function(nan(""))));
    }
    for (int i = 0; i < COUNT(of_two); i++)
        CHECK(is_near(of_two[i].function(of_two[i].x, of_two[i].y), of_two[i].result));

    IS(pow(10, 22), 1e22), IS(pow(-2, -3), -0.125), IS(pow(2, -1074), from_bits(1)),
        IS(pow(nan(""), 0), 1);
    IS(pow(-1, INF), 1), IS(pow(0.5, -INF), INF), IS(pow(-INF, -3), MINUS_ZERO),
        IS(pow(MINUS_ZERO, 0.5), 0);
    IS(log10(1000), 3), IS(log2(from_bits(1)), -1074), IS(log(1), 0), IS(exp(-INF), 0),
        IS(exp2(10), 1024);
    IS(cbrt(-27), -3), IS(hypot(3, 4), 5), IS(hypot(nan(""), INF), INF), IS(tgamma(11), 3628800),
        IS(lgamma(2), 0);
    IS(sin(MINUS_ZERO), MINUS_ZERO), IS(atan2(MINUS_ZERO, -1), -M_PI), IS(acos(-1), M_PI),
        IS(atan(INF), M_PI_2);
    FAILS(exp(710), INF), FAILS(exp(-746), 0), FAILS(log(0), -INF),
        FAILS(pow(MINUS_ZERO, -1), -INF);
    FAILS(pow(-10, 309), -INF), FAILS(ldexp(1, 1024), INF), FAILS(atanh(1), INF),
        FAILS(cosh(711), INF);
    IS_OUTSIDE(log(-1)), IS_OUTSIDE(asin(2)), IS_OUTSIDE(sin(INF)), IS_OUTSIDE(pow(-1, 0.5)),
        IS_OUTSIDE(fmod(1, 0));

    IS(floor(-0.5), -1), IS(ceil(-0.5), MINUS_ZERO), IS(round(2.5), 3), IS(rint(2.5), 2),
        IS(rint(1.5), 2);
    IS(round(0.49999999999999994), 0), IS(trunc(-7.9), -7),
        IS(floor(0x1.fffffffffffffp51), 0x1.ffffffffffffep51);
    IS(fmod(-1e300, 7), -1), IS(fmod(-6, 3), MINUS_ZERO), IS(remainder(5, 2), 1),
        IS(remainder(7, 2), -1);
    IS(fma(0.1, 10, -1), 0x1p-54), IS(ldexp(3, -1075), from_bits(2)),
        IS(nextafter(1, 0), 0x1.fffffffffffffp-1);
    IS(sqrt(2), M_SQRT2), IS(sqrt(MINUS_ZERO), MINUS_ZERO), IS(fmax(nan(""), 1), 1),
        IS(logb(0.3), -2);
    int exponent;
    double whole;
    IS(frexp(from_bits(3), &exponent), 0.75), IS(modf(-2.25, &whole), -0.25);
    CHECK(exponent == -1072 && whole == -2 && lround(-2.5) == -3 && isnan(sqrt(-1)) &&
          signbit(MINUS_ZERO));

    IS(sinf(1), 0x1.aed548p-1), IS(powf(2, 0.5f), 0x1.6a09e6p0),
        IS(fmaf(0x1.001p0f, 0x1.001p0f, 0x1p-60f), 0x1.002002p0);
    return failures != 0;
}
