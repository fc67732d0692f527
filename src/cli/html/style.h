/* The style sheet. A shade is one of the classes s0 to s6, which set --shade; the last is grey. */
#pragma once

extern const char pf_html_style[];
