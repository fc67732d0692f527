/* How this distribution's administrator installs a library. */
#pragma once

#include "base/text.h"

struct pf_install_command {
    char text[96];
};

/* Such as "sudo dnf install papi-devel", from the name of Debian's package. */
struct pf_install_command pf_os_install_command(const char *debian_package);

struct pf_missing_library {
    char text[192];
};

/* Writes "TROUBLE. To fix it: COMMAND", and returns that text. */
const char *pf_os_say_missing(struct pf_missing_library *out, const char *trouble,
                              const char *debian_package);
