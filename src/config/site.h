/* Locates the site-wide pagefit.conf, also in an installation that was relocated. */
#pragma once

/* Derives PREFIX from `file`, a part of pagefit that is installed in PREFIX/`folder`. If PREFIX has a
 * pagefit.conf, that becomes the site file. Call it before the settings are read. */
void pf_site_locate(const char *file, const char *folder);

/* That file, or else the one in the folder that the build was configured with. It need not exist. */
const char *pf_site_file(void);
