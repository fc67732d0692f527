/* A kept heap. The program may have registered it with a network card, which goes on using the pages that
 * were there at the time. So no page of it may be replaced. */
#pragma once

#include <stdbool.h>

void pf_pages_keep_heap(bool kept);
bool pf_pages_heap_is_kept(void);
