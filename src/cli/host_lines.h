/* From the calls that were under way on the host, to the line of the user's own that made them. */
#ifndef CW_CLI_HOST_LINES_H
#define CW_CLI_HOST_LINES_H

#include "cli/reports.h"

/*
 * `calls` are from the journal, the innermost first. `known` saves work between calls. Without
 * debug information it gives the program's path, and no line.
 */
cw_location cw_find_host_line(cw_map *known, const cJSON *calls);

#endif
