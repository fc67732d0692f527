/* C++'s operators new and delete, which save a call through the C++ runtime. */
#pragma once

/* At start-up, once it is settled whether the heap serves malloc. */
void pf_operators_start(void);
