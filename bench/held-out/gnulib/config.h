/* What `configure` would find for Gnulib's regex module, with clang and glibc.
 */

#ifndef FLOWKEEP_BENCH_HELD_OUT_GNULIB_CONFIG_H
#define FLOWKEEP_BENCH_HELD_OUT_GNULIB_CONFIG_H

#define _GNU_SOURCE 1
#define _GL_CONFIG_H_INCLUDED 1
#define _REGEX_LARGE_OFFSETS 1
#define _GL_ATTRIBUTE_FALLTHROUGH __attribute__((fallthrough))
#define HAVE_DECL_ISBLANK 1
#define HAVE_ISBLANK 1

#include <assert.h>
#include <stdbool.h>

#endif
