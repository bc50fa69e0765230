/* Debian's GCC with the plugin, which takes seconds to build, so all tests of one build tree share it. */
#pragma once

#include "support/user.h"

/* Fills the test's cache with the plugin, and sets $PLUGIN to the option that loads it. */
void use_gcc_plugin(void);
