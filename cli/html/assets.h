/* SPDX-License-Identifier: MIT */
/* The files of script/ and of style/, each joined into one text by build.am. */
#ifndef ALGPROF_CLI_HTML_ASSETS_H
#define ALGPROF_CLI_HTML_ASSETS_H

extern const unsigned char html_script[];
extern const unsigned char html_style[];

#endif
