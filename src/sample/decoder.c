#include "sample/decoder.h"

#if PF_HAVE_CAPSTONE

#include "base/library.h"
#include "base/text.h"
#include "os/packages.h"
#include "os/worker.h"

#include <capstone/capstone.h>
#include <stdio.h>
#include <stdlib.h>

#define SYMBOLS(X) X(cs_open) X(cs_option) X(cs_malloc) X(cs_disasm_iter)
static struct {
    SYMBOLS(PF_LIBRARY_POINTER)
} capstone;

/* Its structures change with the major version. */
bool pf_decoder_loads(void)
{
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    char file[32];
    pf_format(file, sizeof file, "libcapstone.so.%d", CS_API_MAJOR);
    return pf_library_load((const char *const[]){file, NULL}, names, &capstone) == 0;
}

/* For some instructions Capstone allocates and frees a few short strings. The worker may not call malloc, so
 * it uses this bump allocator, which is reset for each instruction. */
static _Alignas(16) char scratch[4096];
static size_t scratch_used;

static void *allocate(size_t size)
{
    if (!pf_in_worker())
        return malloc(size);
    size_t start = scratch_used;
    if (size > sizeof scratch - start)
        return NULL;
    scratch_used = pf_align_up(start + size, 16);
    return scratch + start;
}

static void release(void *block)
{
    if (!pf_in_worker())
        free(block);
}

const char *pf_decoder_open(const struct pf_isa *isa, struct pf_decoder *out)
{
    static struct pf_missing_library missing;
    if (!isa)
        return "pagefit cannot decode this CPU's instructions";
    if (!pf_decoder_loads())
        return pf_os_say_missing(&missing, "Capstone is not installed", "libcapstone-dev");
    out->isa = isa;
    capstone.cs_option(0, CS_OPT_MEM, (size_t) & (cs_opt_mem){allocate, calloc, realloc, release, vsnprintf});
    if (capstone.cs_open(isa->architecture, isa->mode, &out->handle) != CS_ERR_OK ||
        capstone.cs_option(out->handle, CS_OPT_DETAIL, CS_OPT_ON) != CS_ERR_OK ||
        !(out->instruction = capstone.cs_malloc(out->handle)))
        return "Capstone could not be started for this CPU";
    /* Capstone allocates a table at its first instruction, so decode one now. These bytes are valid in all
     * three instruction sets. */
    struct pf_step first;
    pf_decoder_decode(out, (const uint8_t[]){0x00, 0x00, 0x00, 0x90}, 4, 0, &first);
    return NULL;
}

void pf_decoder_decode(struct pf_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t pc,
                       struct pf_step *out)
{
    *out = (struct pf_step){.pc = pc, .pointer_to = PF_NO_REGISTER, .destination = PF_NO_REGISTER};
    const uint8_t *rest = bytes;
    size_t left = size;
    if (pf_in_worker())
        scratch_used = 0;
    if (capstone.cs_disasm_iter(decoder->handle, &rest, &left, &pc, decoder->instruction)) {
        out->length = (uint8_t)decoder->instruction->size;
        decoder->isa->translate(decoder->instruction, out);
    } else if (decoder->isa->guess) {
        decoder->isa->guess(bytes, size, out);
    }
}

#else

bool pf_decoder_loads(void)
{
    return false;
}

const char *pf_decoder_open(const struct pf_isa *isa, struct pf_decoder *out)
{
    *out = (struct pf_decoder){.isa = isa};
    return "this pagefit was built without Capstone";
}

void pf_decoder_decode(struct pf_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t pc,
                       struct pf_step *out)
{
    (void)decoder;
    (void)bytes;
    (void)size;
    *out = (struct pf_step){.pc = pc};
}

#endif
