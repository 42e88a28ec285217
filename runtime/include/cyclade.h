/* The cycle counter, and the markers of a region to measure. */
#pragma once

/* cyclade_cycles() gives a cyclade_cycles_t. Subtract two readings in that type, since the counter
   may wrap. */
#include <bits/target.h>

/* `cyclade run` measures from a begin marker to an end marker. The name is for --marker, and may be
   left out. A marker is only a symbol, and costs no instruction. */
#define CYCLADE_BEGIN(...) __CYCLADE_MARKER("begin" __VA_OPT__("_") #__VA_ARGS__)
#define CYCLADE_END(...) __CYCLADE_MARKER("end" __VA_OPT__("_") #__VA_ARGS__)
#define __CYCLADE_MARKER(name) __asm__ __volatile__("cyclade_" name ".%=:" ::: "memory")

/* regVar(slot, names...) keeps variables in registers at -O0. Other compilers ignore it. */
#ifndef regVar
#define regVar(...) ((void)0)
#endif
