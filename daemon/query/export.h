/* The kinds of `buildtally export` that have files of their own. */
#pragma once

#include "query/query.h"
