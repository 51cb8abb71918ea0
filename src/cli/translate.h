/* The targets of `crosswarp translate` that write files of their own. */
#ifndef CW_CLI_TRANSLATE_H
#define CW_CLI_TRANSLATE_H

#include "cli/cli.h"

cw_status cw_translate_to_hip(cw_arena *arena, const cw_options *options,
                              cw_diagnostic *diagnostic);
cw_status cw_translate_to_hsaco(cw_arena *arena, const cw_options *options,
                                cw_diagnostic *diagnostic);
cw_status cw_translate_to_rust(cw_arena *arena, const cw_options *options,
                               cw_diagnostic *diagnostic);
/* For wgsl, wasm, and web, which is both with the JavaScript that runs them. */
cw_status cw_translate_to_web(cw_arena *arena, const cw_options *options,
                              cw_diagnostic *diagnostic);

bool cw_output_is_stdout(const cw_options *options);
/* To the file that -o names, or to stdout. */
cw_status cw_write_output(const cw_options *options, cw_text text, cw_diagnostic *diagnostic);
/* Whether -o names a folder, by a slash at its end or by being one. */
bool cw_output_is_folder(const cw_options *options);
/* Creates the folders that it needs. A file that has those bytes already is left as it is. */
cw_status cw_update_file(cw_arena *arena, const char *path, cw_file contents, bool *changed,
                         cw_diagnostic *diagnostic);

#endif
