/* The table-valued function _fold(FAMILY, VALUE), which shows one packed value as rows. */
#pragma once

#include "store/store.h"

void store_register_fold(struct store *store);
