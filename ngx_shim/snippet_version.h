// The release of DLSS whose interface our snippets offer. Hosts pick the keys that they set by it.
#pragma once

#define D4R_SNIPPET_MAJOR 3
#define D4R_SNIPPET_MINOR 5
