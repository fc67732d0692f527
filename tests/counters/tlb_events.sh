#!/bin/sh
# libpfm encodes each entry of the table of TLB events, to the codes that the kernel's event files have.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

ok "$PF_BIN/tlb_events"
cat out
case $(uname -m) in
x86_64)
    grep -v '^arm\|^power' out >own
    has own '^skx e08\+e49 e85 1001008\+1001049$'
    has own '^hsw_ep e08\+e49 e85 1008\+1049$'
    has own '^amd64_fam17h_zen2 f045 785$'
    ;;
aarch64)
    grep ^arm out >own
    has own '^arm_n1 34 35$'
    has own '^arm_a64fx 2d 2e$'
    ;;
*)
    grep ^power out >own
    has own '^power9 300fc 400fc 10026$'
    ;;
esac
lacks own differs
