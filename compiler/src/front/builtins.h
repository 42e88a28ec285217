/* The built-in functions that can be written in C. Every unit starts with this. */

#define __builtin_va_end(list) ((void)(list))
#ifndef __builtin_va_copy
#define __builtin_va_copy(to, from) ((void)((to) = (from)))
#endif
#define __builtin_trap() __builtin_abort()
#define __builtin_prefetch(address, ...) ((void)(address))
#define __builtin_assume_aligned(pointer, ...) ((void *)(pointer))
#define __builtin_expect_with_probability(value, expected, odds) __builtin_expect(value, expected)
#define __builtin_object_size(pointer, kind) ((__SIZE_TYPE__)((kind) & 2 ? 0 : -1))
#define __builtin_extract_return_addr(address) (address)
/* A program can ask whether it has this. */
#define regVar regVar
#define alloca(size) __builtin_alloca(size)

#define __builtin_inf() (1.0 / 0.0)
#define __builtin_inff() (1.0f / 0.0f)
#define __builtin_infl() (1.0L / 0.0L)
#define __builtin_huge_val __builtin_inf
#define __builtin_huge_valf __builtin_inff
#define __builtin_huge_vall __builtin_infl
#define __builtin_nan(tag) (0.0 / 0.0)
#define __builtin_nanf(tag) (0.0f / 0.0f)
#define __builtin_nanl(tag) (0.0L / 0.0L)
#define __builtin_isnan(x) ({ __auto_type __x = (x); __x != __x; })
#define __builtin_isfinite(x) ({ __auto_type __x = (x); __x - __x == 0; })
#define __builtin_isinf(x) ({ __auto_type __x = (x); __x == __x && __x - __x != 0; })
#define __builtin_isinff __builtin_isinf
#define __builtin_isinfl __builtin_isinf
#define __builtin_isnanf __builtin_isnan
#define __builtin_isnanl __builtin_isnan
#define __builtin_isgreater(x, y) ((x) > (y))
#define __builtin_isgreaterequal(x, y) ((x) >= (y))
#define __builtin_isless(x, y) ((x) < (y))
#define __builtin_islessequal(x, y) ((x) <= (y))
#define __builtin_islessgreater(x, y) ({ __auto_type __x = (x); __auto_type __y = (y); __x < __y || __x > __y; })
#define __builtin_isunordered(x, y) (__builtin_isnan(x) | __builtin_isnan(y))
#define __builtin_signbit(x) ((union { double __double; long long __bits; }){x}.__bits < 0)

/* The exact result is `high` times 2 to the 64th plus `low`, unless it is `huge`. */
#define __OVERFLOW(a, operator, b, to, high, huge) ({ \
    __auto_type __left = +(a); __auto_type __right = +(b); __auto_type __to = (to); \
    unsigned long long __l = __left, __r = __right, __low = __l operator __r; \
    *__to = __low; \
    (_Bool)((huge) | (unsigned long long)*__to != __low | (high) != -(*__to < 0)); })
#define __builtin_add_overflow(a, b, to) __OVERFLOW(a, +, b, to, (__low < __l) - (__left < 0) - (__right < 0), 0)
#define __builtin_sub_overflow(a, b, to) __OVERFLOW(a, -, b, to, (__right < 0) - (__left < 0) - (__l < __r), 0)
#define __builtin_mul_overflow(a, b, to) __OVERFLOW(a, *, b, to, -(__low && (__left < 0) != (__right < 0)), \
    sizeof __left + sizeof __right > 8 && __l && (__right < 0 ? -__r : __r) > -1ULL / (__left < 0 ? -__l : __l))

#define __builtin_ffs(x) __builtin_ffsll((unsigned)(x))
#define __builtin_ffsl(x) __builtin_ffsll((unsigned long)(x))
#define __builtin_ffsll(x) ({ unsigned long long __x = (x); __x ? __builtin_ctzll(__x) + 1 : 0; })
#define __builtin_parity(x) (__builtin_popcount(x) & 1)
#define __builtin_parityl(x) (__builtin_popcountl(x) & 1)
#define __builtin_parityll(x) (__builtin_popcountll(x) & 1)
#define __SIGN_BITS(type, clz, x) ({ type __x = (x); __x ^= __x >> (8 * sizeof __x - 1); clz((unsigned type)__x << 1 | 1); })
#define __builtin_clrsb(x) __SIGN_BITS(int, __builtin_clz, x)
#define __builtin_clrsbl(x) __SIGN_BITS(long, __builtin_clzl, x)
#define __builtin_clrsbll(x) __SIGN_BITS(long long, __builtin_clzll, x)

/* The C library's functions, under their built-in names. A function that is called without being
   declared has its type from here. */
#define __LIBRARY(result, name, ...) result __builtin_##name(__VA_ARGS__) __asm__(#name);
__LIBRARY(_Noreturn void, abort, void)
__LIBRARY(_Noreturn void, exit, int)
__LIBRARY(void *, malloc, __SIZE_TYPE__)
__LIBRARY(void *, calloc, __SIZE_TYPE__, __SIZE_TYPE__)
__LIBRARY(void *, realloc, void *, __SIZE_TYPE__)
__LIBRARY(void, free, void *)
__LIBRARY(void *, memcpy, void *, const void *, __SIZE_TYPE__)
__LIBRARY(void *, memmove, void *, const void *, __SIZE_TYPE__)
__LIBRARY(void *, memset, void *, int, __SIZE_TYPE__)
__LIBRARY(int, memcmp, const void *, const void *, __SIZE_TYPE__)
__LIBRARY(__SIZE_TYPE__, strlen, const char *)
__LIBRARY(int, strcmp, const char *, const char *)
__LIBRARY(char *, strcpy, char *, const char *)
__LIBRARY(char *, strncpy, char *, const char *, __SIZE_TYPE__)
__LIBRARY(char *, strchr, const char *, int)
__LIBRARY(char *, strrchr, const char *, int)
__LIBRARY(char *, stpcpy, char *, const char *)
__LIBRARY(char *, strcat, char *, const char *)
__LIBRARY(char *, strncat, char *, const char *, __SIZE_TYPE__)
__LIBRARY(char *, strdup, const char *)
__LIBRARY(char *, strstr, const char *, const char *)
__LIBRARY(char *, strpbrk, const char *, const char *)
__LIBRARY(int, strncmp, const char *, const char *, __SIZE_TYPE__)
__LIBRARY(void *, memchr, const void *, int, __SIZE_TYPE__)
__LIBRARY(void *, mempcpy, void *, const void *, __SIZE_TYPE__)
__LIBRARY(int, abs, int)
__LIBRARY(long, labs, long)
__LIBRARY(long long, llabs, long long)
__LIBRARY(double, floor, double)
__LIBRARY(double, ceil, double)
__LIBRARY(double, sin, double)
__LIBRARY(double, cos, double)
__LIBRARY(double, exp, double)
__LIBRARY(double, log, double)
__LIBRARY(double, pow, double, double)
__LIBRARY(double, fmin, double, double)
__LIBRARY(double, fmax, double, double)
__LIBRARY(double, fma, double, double, double)
__LIBRARY(double, copysign, double, double)
__LIBRARY(int, snprintf, char *, __SIZE_TYPE__, const char *, ...)
__LIBRARY(int, printf, const char *, ...)
__LIBRARY(int, sprintf, char *, const char *, ...)
__LIBRARY(int, puts, const char *)
#undef __LIBRARY
