/* Which OpenMP runtimes the process has, and where. */
#pragma once

#include "os/modules.h"

/* PF_OPENMP_VENDOR is NVHPC's or Cray's, which tell nobody of their teams. */
enum pf_openmp_family { PF_OPENMP_NONE, PF_OPENMP_GNU, PF_OPENMP_LLVM, PF_OPENMP_VENDOR };

/* Which OpenMP runtime a file, or the object that holds `address`, is. It goes by the file name, and accepts
 * the hashed names in Python wheels. */
enum pf_openmp_family pf_openmp_family_of(const char *path);
enum pf_openmp_family pf_openmp_family_at(const void *address);
bool pf_modules_have_openmp(void);

/* A runtime has shown itself at `address`, which may be in a program that has linked it statically. */
void pf_openmp_seen_at(const void *address);
/* Whether the object that holds `address` is a runtime, or has one inside. */
bool pf_openmp_may_be_at(const void *address);
