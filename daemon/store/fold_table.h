/* The table-valued function _fold(SPAN_KIND, VALUE), which shows one packed value as rows. */
#pragma once

#include "store/store.h"

void store_register_fold(struct store *store);
