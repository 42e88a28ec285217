/* Every means of the preprocessor. */
#pragma once
#define EMPTY
#define SAME(x) x
#define TEXT(x) #x
#define EXPANDED(...) TEXT((__VA_ARGS__))
#define JOIN(a, b) a ## b
#define TRIPLE(a, b, c) a ## b ## c
#define TWICE(x) x x
#define LATER(f) f EMPTY
#define SELF SELF + SAME(SELF)
#define PING(x) PONG(x) * 2
#define PONG(x) PING(x) - \
    1
#define TRACE(format, ...) trace(format, ## __VA_ARGS__)
#define NAMED(first, rest...) first(rest)
#define HEADER <stddef.h>
#include HEADER
#include "limits.h"
#if defined(EMPTY) && !defined SAME || (1 ? 2 : 3) << 4 > 0x10u / 3 % 7
int JOIN(first, 1) = TRIPLE(1, , 2) + TRIPLE(., 5, e3);
#elif 'a' == L'\x61' && -1 < 0 && ~0 >> 63 && __has_include(<stdio.h>)
#warning "unusual"
#elif __has_builtin(__builtin_expect) + __has_attribute(aligned)
#error never
#else
#endif
#ifndef TWICE
#ifdef JOIN
#endif
#endif
#line 100 "elsewhere.c"
# 7 "again.c" 1
char *texts[] = { TEXT("a\n" '\''), EXPANDED(__LINE__, __FILE__, __COUNTER__), u8"\u00e9" }; // end
_Pragma("pack(1)") TWICE(TWICE(TWICE(SELF))) LATER(SAME)(PING(PONG(3)))
#pragma push_macro("SAME")
#undef SAME
#pragma pop_macro("SAME")
TRACE("none") TRACE("two", 1, (2, 3)) NAMED(SAME, JOIN(<, <=)) <% %> %: JOIN(%:, %:)
