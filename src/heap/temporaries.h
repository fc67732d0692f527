/* The sizes of large blocks that are filled, freed and allocated again. The heap may have to give such a
 * block's pages back between two steps. Its successor then gets huge pages at once, which costs no more
 * memory than keeping them would have. It takes no lock: a lost update only makes a guess worse. */
#pragma once

#include "heap/span.h"

/* Before a span is freed; and when one has been allocated. */
void pf_temporaries_note_free(const struct pf_span *span);
void pf_temporaries_note_alloc(const struct pf_span *span);
