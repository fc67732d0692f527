#include "sample/code.h"

#include "os/vm.h"
#include "sample/decoder.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { REACH = 512, LONGEST = 15, SMALLEST_PAGE = 4096, RUN_UP = 64, CACHE_SIZE = 1 << 15 };

struct cached {
    uint64_t pc, bytes[2];
    struct pf_step step; /* of length 0 if there is no instruction */
};

struct pf_code {
    const struct pf_isa *isa;
    struct pf_decoder decoder;
    struct cached *cache;
    uint64_t origin, start, end; /* the address of copy[0], and the part that could be read */
    uint8_t copy[2 * REACH];
};

bool pf_read_safely(void *to, uint64_t from, size_t size)
{
    /* By the thread's id, since the main thread may have ended. */
    return process_vm_readv((pid_t)syscall(SYS_gettid), &(struct iovec){to, size}, 1,
                            &(struct iovec){(void *)from, size}, 1, 0) == (ssize_t)size;
}

static bool copy_in(struct pf_code *code, uint64_t start, uint64_t end)
{
    return pf_read_safely(code->copy + (start - code->origin), start, end - start);
}

void pf_code_look_at(struct pf_code *code, uint64_t pc)
{
    uint64_t page = pf_align_down(pc, SMALLEST_PAGE);
    code->start = code->origin = pc - REACH;
    code->end = pc + REACH;
    if (copy_in(code, code->start, code->end))
        return;
    code->start = pf_max(code->start, page);
    code->end = pf_min(code->end, page + SMALLEST_PAGE);
    if (code->start >= code->end || !copy_in(code, code->start, code->end))
        code->start = code->end = 0;
}

struct pf_code *pf_code_open(const struct pf_isa *isa, const char **trouble)
{
    struct pf_decoder decoder;
    if ((*trouble = pf_decoder_open(isa, &decoder)))
        return NULL;
    struct pf_code *code = pf_vm_map_table(sizeof *code);
    if (!code || !(code->cache = pf_vm_map_table(CACHE_SIZE * sizeof *code->cache))) {
        *trouble = "there is no memory for decoded instructions";
        return NULL;
    }
    code->isa = isa;
    code->decoder = decoder;
    pf_code_look_at(code, (uintptr_t)code->cache + REACH);
    if (!code->end)
        *trouble = "the process may not call process_vm_readv, so its instructions cannot be read";
    return *trouble ? NULL : code;
}

const struct pf_isa *pf_code_isa(const struct pf_code *code)
{
    return code->isa;
}

static const struct pf_step *step_at(struct pf_code *code, uint64_t pc)
{
    if (pc < code->start || pc >= code->end)
        return NULL;
    uint64_t bytes[2] = {0};
    size_t size = pf_min(code->end - pc, code->isa->fixed_length ? code->isa->fixed_length : LONGEST);
    memcpy(bytes, code->copy + (pc - code->origin), size);
    /* Nearby instructions map to nearby entries, so that few pages of the cache are touched. */
    struct cached *cached = &code->cache[(pc / 4 + (pc % 4) * 8191 + (pc >> 17) * 4099) % CACHE_SIZE];
    if (cached->pc != pc || cached->bytes[0] != bytes[0] || cached->bytes[1] != bytes[1]) {
        *cached = (struct cached){.pc = pc, .bytes = {bytes[0], bytes[1]}};
        pf_decoder_decode(&code->decoder, (const uint8_t *)bytes, size, pc, &cached->step);
    }
    return cached->step.length && cached->step.length <= size ? &cached->step : NULL;
}

bool pf_code_step(struct pf_code *code, uint64_t pc, struct pf_step *out)
{
    const struct pf_step *step = step_at(code, pc);
    if (step)
        *out = *step;
    return step;
}

/* Variable-length instructions cannot be decoded backwards. But decoding from a wrong byte resynchronizes
 * within a few instructions, so this starts well before `pc` and must arrive exactly there. An aligned start
 * lets nearby samples share cache entries. */
size_t pf_code_steps_before(struct pf_code *code, uint64_t pc, struct pf_step *out, size_t most)
{
    uint64_t starts[2 * RUN_UP];
    unsigned stride = code->isa->fixed_length ? code->isa->fixed_length : 1;
    uint64_t first = code->isa->fixed_length ? pc - most * stride : pf_align_down(pc - RUN_UP, RUN_UP / 2);
    for (first = pf_max(first, code->start); first < pc && pc - first <= PF_COUNT(starts); first += stride) {
        size_t count = 0, found = 0;
        uint64_t at = first;
        for (const struct pf_step *step; at < pc && (step = step_at(code, at)); at += step->length)
            starts[count++] = at;
        while (at == pc && count && found < most)
            pf_code_step(code, starts[--count], &out[found++]);
        if (found)
            return found;
    }
    return 0;
}

void pf_code_forget(struct pf_code *code)
{
    pf_vm_advise(code->cache, CACHE_SIZE * sizeof *code->cache, MADV_DONTNEED);
}
