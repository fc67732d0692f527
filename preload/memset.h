#pragma once

/* Until this call, the shim's memset is a plain loop. */
void pf_memset_start(void);
