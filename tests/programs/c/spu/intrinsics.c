/* Each generic intrinsic against its definition, lane by lane. */
#include "../check.h"
#include <spu_intrinsics.h>

/* Lane `i` of `result`, which has that type, is `expected`. */
#define LANES(type, result, expected) do { \
    __auto_type found = (result); \
    _Static_assert(__builtin_types_compatible_p(__typeof__(found), type), #result); \
    int holds = 1; \
    for (int i = 0; i < COUNT(found); i++) holds &= found[i] == (__typeof__(found[0]))(expected); \
    CHECK(holds); \
} while (0)

vec_uchar16 ub = {0, 1, 2, 127, 128, 255, 254, 17, 90, 165, 3, 200, 64, 33, 7, 99};
vec_uchar16 vb = {9, 1, 255, 128, 127, 255, 3, 16, 165, 90, 3, 100, 192, 31, 8, 0};
vec_char16 sb = {0, 1, -1, 127, -128, 5, -5, 17, 90, -90, 3, -56, 64, 33, 7, -99};
vec_ushort8 uh = {0, 1, 0x8000, 0xffff, 0x1234, 300, 0x7fff, 0xbeef};
vec_short8 sh = {0, -1, -32768, 32767, 1234, -300, 5, -77}, th = {3, 15, 16, 1, 31, -300, 32, 7};
vec_uint4 uw = {1, 0x80000000, 0xffffffff, 0x12345678}, vw = {0xffffffff, 0x80000000, 2, 0x00fedcba};
vec_int4 sw = {-1, 70000, -2000000000, 9}, counts = {4, 31, 32, -3};
vec_llong2 sd = {-0x123456789, 0xffffffff};
vec_float4 f = {1.5f, -2, 0.25f, 1024}, g = {-1.5f, 8, 0.25f, 3};
vec_double2 d = {-2.5, 1e10}, e = {2.5, -4};
int three = 3;

static void scalars(void) {
    static const vector float constant = spu_splats(2.0f);
    LANES(vec_float4, constant, 2);
    LANES(vec_uchar16, spu_splats((unsigned char)three), 3);
    LANES(vec_short8, spu_splats((short)-three), -3);
    LANES(vec_llong2, spu_splats(three * 0x100000001LL), 0x300000003);
    LANES(vec_double2, spu_splats(d[1]), 1e10);
    LANES(vec_int4, (vector signed int)(1, 2, 3, 4), i + 1);
    LANES(vec_ushort8, (vector unsigned short)(7), 7);
    LANES(vec_int4, ((vector int){three, 2 * three}), i < 2 ? 3 * (i + 1) : 0);
    LANES(vec_uchar16, (vector char){1}, i == 0);
    for (int n = 0; n < 18; n++) {
        CHECK(spu_extract(sb, n) == sb[n % 16] && spu_extract(uh, n) == uh[n % 8]);
        CHECK(spu_extract(f, n) == f[n % 4] && spu_extract(sd, n) == sd[n % 2]);
        LANES(vec_char16, spu_insert(-9, sb, n), i == n % 16 ? -9 : sb[i]);
        LANES(vec_short8, spu_insert(n, sh, n), i == n % 8 ? n : sh[i]);
        LANES(vec_float4, spu_insert(n, f, n), i == n % 4 ? n : f[i]);
        LANES(vec_double2, spu_insert(n, d, n), i == n % 2 ? n : d[i]);
        CHECK(spu_extract(spu_promote(n, n), n) == n);
    }
    CHECK(spu_extract(sb, 2) == -1 && spu_extract(sh, 13) == -300 && spu_extract(d, 1) == 1e10);
    LANES(vec_uint4, spu_insert(three, uw, 2), i == 2 ? 3 : uw[i]);
    CHECK(spu_extract(spu_promote(f[3], 0), 0) == 1024 && spu_extract(spu_promote(sb[2], 0), 0) == -1);
}

static void conversions(void) {
    LANES(vec_float4, spu_convtf(counts, 2), counts[i] / 4.0);
    LANES(vec_float4, spu_convtf(uw & 0xff000000, 0), uw[i] & 0xff000000);
    LANES(vec_int4, spu_convts(f, 1), f[i] * 2);
    LANES(vec_uint4, spu_convtu(f, 2), f[i] < 0 ? 0 : f[i] * 4);
    LANES(vec_short8, spu_extend(sb), sb[2 * i + 1]);
    LANES(vec_int4, spu_extend(sh), sh[2 * i + 1]);
    LANES(vec_llong2, spu_extend(counts), counts[2 * i + 1]);
    LANES(vec_double2, spu_extend(f), f[2 * i]);
    LANES(vec_float4, spu_roundtf(e), i % 2 ? 0 : e[i / 2]);
}

static void sums(void) {
    vec_uint4 carry = {1, 0, 1, 1};
    LANES(vec_int4, spu_add(sw, 5), sw[i] + 5);
    LANES(vec_ushort8, spu_add(uh, three), uh[i] + 3);
    LANES(vec_uchar16, spu_add(ub, vb), ub[i] + vb[i]);
    LANES(vec_uchar16, spu_sub(ub, vb), ub[i] - vb[i]);
    LANES(vec_llong2, spu_add(sd, sd), 2 * sd[i]);
    LANES(vec_short8, spu_sub(100, sh), 100 - sh[i]);
    LANES(vec_float4, spu_sub(f, g), f[i] - g[i]);
    LANES(vec_double2, spu_add(d, e), d[i] + e[i]);
    LANES(vec_uint4, spu_genc(uw, vw), uw[i] + vw[i] < uw[i]);
    LANES(vec_uint4, spu_genb(uw, vw), uw[i] >= vw[i]);
    LANES(vec_uint4, spu_addx(uw, vw, carry), uw[i] + vw[i] + carry[i]);
    LANES(vec_uint4, spu_subx(uw, vw, carry), uw[i] - vw[i] - !carry[i]);
    LANES(vec_uint4, spu_gencx(uw, vw, carry), (0LL + uw[i] + vw[i] + carry[i]) >> 32);
    LANES(vec_uint4, spu_genbx(uw, vw, carry), 0LL + uw[i] - vw[i] - !carry[i] >= 0);
    LANES(vec_uchar16, spu_absd(ub, vb), ub[i] > vb[i] ? ub[i] - vb[i] : vb[i] - ub[i]);
    LANES(vec_uchar16, spu_avg(ub, vb), (ub[i] + vb[i] + 1) / 2);
    LANES(vec_ushort8, spu_sumb(ub, spu_splats((unsigned char)1)), i % 2 ? ub[2 * i - 2] + ub[2 * i - 1] + ub[2 * i] + ub[2 * i + 1] : 4);
}

static void products(void) {
    LANES(vec_float4, spu_mul(f, g), f[i] * g[i]);
    LANES(vec_double2, spu_mul(d, e), d[i] * e[i]);
    LANES(vec_float4, spu_madd(f, g, f), f[i] * (g[i] + 1));
    LANES(vec_float4, spu_msub(f, g, f), f[i] * (g[i] - 1));
    LANES(vec_float4, spu_nmsub(f, g, f), f[i] * (1 - g[i]));
    LANES(vec_double2, spu_madd(d, e, d), d[i] * (e[i] + 1));
    LANES(vec_double2, spu_msub(d, e, d), d[i] * (e[i] - 1));
    LANES(vec_double2, spu_nmsub(d, e, d), d[i] * (1 - e[i]));
    LANES(vec_double2, spu_nmadd(d, e, d), -d[i] * (e[i] + 1));
    LANES(vec_int4, spu_madd(sh, th, counts), sh[2 * i + 1] * th[2 * i + 1] + counts[i]);
    LANES(vec_int4, spu_mule(sh, th), sh[2 * i] * th[2 * i]);
    LANES(vec_uint4, spu_mhhadd(uh, uh, uw), (unsigned)uh[2 * i] * uh[2 * i] + uw[i]);
    LANES(vec_int4, spu_mulo(sh, th), sh[2 * i + 1] * th[2 * i + 1]);
    LANES(vec_int4, spu_mulo(sh, -7), sh[2 * i + 1] * -7);
    LANES(vec_uint4, spu_mulo(uh, 1000), uh[2 * i + 1] * 1000);
    LANES(vec_int4, spu_mulh(sh, th), (unsigned)(sh[2 * i] * th[2 * i + 1]) << 16);
    LANES(vec_int4, spu_mulsr(sh, th), sh[2 * i + 1] * th[2 * i + 1] >> 16);
    LANES(vec_uint4, spu_cmpabsgt(spu_splats(0.001f), spu_re(g) * g - 1), -1);
    LANES(vec_uint4, spu_cmpabsgt(spu_splats(0.001f), spu_rsqrte(g * g * g * g) * g * g - 1), -1);
}

/* C's operators, where no instruction does them. */
static void operators(void) {
    LANES(vec_uint4, uw * vw, uw[i] * vw[i]);
    LANES(vec_short8, sh * th, sh[i] * th[i]);
    LANES(vec_uchar16, ub * vb, ub[i] * vb[i]);
    LANES(vec_llong2, sd * 0x1234567, sd[i] * 0x1234567);
    LANES(vec_int4, sw / counts, sw[i] / counts[i]);
    LANES(vec_llong2, sd >> three, sd[i] >> 3);
    LANES(vec_char16, sb >> 2, sb[i] >> 2);
    LANES(vec_float4, f * g / g, f[i]);
    LANES(vec_double2, -d / e, -d[i] / e[i]);
    LANES(vec_char16, sb <= -5, -(sb[i] <= -5));
    LANES(vec_short8, uh >= 300, -(uh[i] >= 300));
    LANES(vec_llong2, sd < 0, -(sd[i] < 0));
    LANES(vec_llong2, d <= e, -(d[i] <= e[i]));
}

static void shifts(void) {
    LANES(vec_uint4, spu_sl(uw, 5), uw[i] << 5);
    LANES(vec_uint4, spu_sl(uw, 40), 0);
    LANES(vec_uint4, spu_sl(uw, counts), counts[i] & 32 ? 0 : uw[i] << counts[i]);
    LANES(vec_ushort8, spu_sl(uh, three), uh[i] << 3);
    LANES(vec_uint4, spu_rl(uw, -4), uw[i] >> 4 | uw[i] << 28);
    LANES(vec_ushort8, spu_rl(uh, th), uh[i] << (th[i] & 15) | uh[i] >> (16 - (th[i] & 15)));
    LANES(vec_uint4, spu_rlmask(uw, -7), uw[i] >> 7);
    LANES(vec_ushort8, spu_rlmask(uh, -three), uh[i] >> 3);
    LANES(vec_int4, spu_rlmaska(sw, -40), sw[i] >> 31);
    LANES(vec_short8, spu_sra(sh, 2), sh[i] >> 2);
    LANES(vec_uint4, spu_sr(uw, counts), counts[i] & 32 ? 0 : uw[i] >> counts[i]);
    LANES(vec_uchar16, spu_slqw(ub, 11), ub[i] << 3 | (i < 15 ? ub[i + 1] >> 5 : 0));
    LANES(vec_uchar16, spu_rlqw(ub, three), ub[i] << 3 | ub[(i + 1) % 16] >> 5);
    LANES(vec_uchar16, spu_srqw(ub, 2), ub[i] >> 2 | (i ? ub[i - 1] << 6 : 0));
    LANES(vec_uchar16, spu_slqwbyte(ub, three), i < 13 ? ub[i + 3] : 0);
    LANES(vec_float4, spu_rlqwbyte(f, -4), f[(i + 3) % 4]);
    LANES(vec_uchar16, spu_rlmaskqwbyte(ub, -5), i < 5 ? 0 : ub[i - 5]);
    LANES(vec_uchar16, spu_srqwbyte(ub, three), i < 3 ? 0 : ub[i - 3]);
    LANES(vec_uchar16, spu_slqwbytebc(ub, 19), i < 14 ? ub[i + 2] : 0);
    LANES(vec_uchar16, spu_rlqwbytebc(ub, 8 * three), ub[(i + 3) % 16]);
    LANES(vec_uchar16, spu_srqwbytebc(ub, 19), i < 2 ? 0 : ub[i - 2]);
}

static void bits(void) {
    LANES(vec_uchar16, spu_and(ub, 0x8f), ub[i] & 0x8f);
    LANES(vec_short8, spu_or(sh, -256), sh[i] | -256);
    LANES(vec_uint4, spu_xor(uw, three), uw[i] ^ 3);
    LANES(vec_float4, spu_xor(f, (vec_float4)spu_splats(1u << 31)), -f[i]);
    LANES(vec_uint4, spu_andc(uw, vw), uw[i] & ~vw[i]);
    LANES(vec_uint4, spu_orc(uw, vw), uw[i] | ~vw[i]);
    LANES(vec_uint4, spu_nand(uw, vw), ~(uw[i] & vw[i]));
    LANES(vec_uint4, spu_nor(uw, vw), ~(uw[i] | vw[i]));
    LANES(vec_uint4, spu_eqv(uw, vw), ~(uw[i] ^ vw[i]));
    LANES(vec_int4, spu_orx(counts), i ? 0 : -1);
    LANES(vec_float4, spu_sel(f, g, spu_cmpgt(g, f)), g[i] > f[i] ? g[i] : f[i]);
    LANES(vec_uchar16, spu_shuffle(ub, vb, spu_and(vb, 31)), (vb[i] & 16 ? vb : ub)[vb[i] & 15]);
    LANES(vec_uchar16, spu_cntb(ub), __builtin_popcount(ub[i]));
    LANES(vec_uint4, spu_cntlz(vw), i == 2 ? 30 : i == 3 ? 8 : 0);
    LANES(vec_uchar16, spu_maskb(0x8001), i % 15 ? 0 : 255);
    LANES(vec_uchar16, spu_maskb(spu_extract(spu_gather(ub), 0)), -(ub[i] & 1));
    LANES(vec_ushort8, spu_maskh(spu_extract(spu_gather(uh), 0)), -(uh[i] & 1));
    LANES(vec_uint4, spu_maskw(spu_extract(spu_gather(uw), 0)), -(uw[i] & 1));
}

static void comparisons(void) {
    LANES(vec_uchar16, spu_cmpeq(ub, vb), -(ub[i] == vb[i]));
    LANES(vec_uchar16, spu_cmpgt(ub, 200), -(ub[i] > 200));
    LANES(vec_uchar16, spu_cmpgt(sb, -5), -(sb[i] > -5));
    LANES(vec_ushort8, spu_cmpgt(sh, th), -(sh[i] > th[i]));
    LANES(vec_uint4, spu_cmpgt(uw, vw), -(uw[i] > vw[i]));
    LANES(vec_uint4, spu_cmpeq(f, g), -(i == 2));
    LANES(vec_uint4, spu_cmpabseq(f, g), -(i % 2 == 0));
    LANES(vec_ullong2, spu_cmpgt(d, e), -i);
    LANES(vec_ullong2, spu_cmpabseq(d, e), i - 1);
    LANES(vec_ullong2, spu_cmpabsgt(e, d), 0);
    /* In the order of their bits. */
    static const double kinds[] = {-1e-310, 1e-310, -0.0, 0.0, -1.0 / 0.0, 1.0 / 0.0, 0.0 / 0.0};
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        vec_double2 both = {kinds[kind], 1};
        LANES(vec_ullong2, spu_testsv(both, 0x55), -(i == 0 && kind % 2 == 0));
        LANES(vec_ullong2, spu_testsv(both, SPU_SV_POS_DENORM | SPU_SV_POS_ZERO | SPU_SV_NEG_ZERO), -(i == 0 && kind >= 1 && kind <= 3));
    }
    spu_hcmpeq(three, 4);
    spu_hcmpgt(-three, 4);
    spu_hcmpgt((unsigned)three, -three);
}

static void specific(void) {
    qword buffer[2] = {0}, address = si_from_ptr(buffer), word = si_iohl(si_ilhu(0x1234), 0x5678);
    si_stqd(si_shufb(word, si_lqd(address, 16), si_cwd(address, 8)), address, 16);
    LANES(vec_int4, (vec_int4)buffer[1], i == 2 ? 0x12345678 : 0);
    CHECK(si_to_ptr(si_ai(address, 16)) == &buffer[1]);
    CHECK(si_to_uchar(word) == 0x78 && si_to_short(si_sfhi(word, 0)) == -0x5678);
    CHECK(si_to_char(si_from_char(-three)) == -3 && si_to_llong(si_from_llong(sd[0])) == sd[0]);
    CHECK(si_to_double(si_dfma(si_from_double(2), si_from_double(three), si_fesd(si_from_float(0.5)))) == 6.5);
    CHECK(si_to_int(si_lqr(&three)) == 3 && si_to_int(si_mfspr(0)) == 0);
    spu_mtfpscr(((vec_uint4){0x400}));
    CHECK(spu_extract(spu_mffpscr(), 0) == 0x400);
    spu_mtfpscr(spu_splats(0u));
    spu_ienable();
    CHECK(spu_readch(SPU_RdMachStat) & 1);
    spu_idisable();
    CHECK(!(spu_readch(SPU_RdMachStat) & 1));
}

int main(void) {
    scalars(), conversions(), sums(), products(), operators(), shifts(), bits(), comparisons(), specific();
    return failures != 0;
}
