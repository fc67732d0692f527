/* Symbols, as the program's source spells them. */
#pragma once

#include "base/util.h"

/* "grid::sweep" for C++, without its parameters, and for a gfortran module. It may load libstdc++. */
void pf_demangle(const char *symbol, char *buffer, size_t capacity);

/* Whether a mangled symbol is in namespace std or __gnu_cxx. */
bool pf_is_standard_library(const char *symbol);
