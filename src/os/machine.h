/* A description of the machine type, identical on all nodes of one kind. Nothing here allocates. */
#pragma once

#include "base/text.h"

/* Such as "AMD EPYC 7763 64-Core Processor (25/1), 256 CPUs, 2 nodes, 4K pages". It does not depend on the
 * part of the machine that this job was given. */
void pf_os_machine_type(struct pf_text *out);
