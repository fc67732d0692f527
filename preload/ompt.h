/* The shim as the OMPT tool of LLVM's and Intel's runtimes. */
#pragma once

/* Before the constructors of new libraries. A tool that the program holds, or that was preloaded before the
 * shim, would be the only one that the runtime asks. This has it ask the shim, which then starts that tool.
 */
void pf_ompt_get_in_front(void);
