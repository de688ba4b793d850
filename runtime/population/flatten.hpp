#pragma once

// For the parts of a tick, since in a tiny net the calls within them would be much of its time.
// With the sanitizers' checks, such a function takes GCC ten minutes to compile.
#ifdef __SANITIZE_ADDRESS__
#define GANGLION_FLATTEN
#else
#define GANGLION_FLATTEN [[gnu::flatten]]
#endif
