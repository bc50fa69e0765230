/* SQLite's date functions in a client's time zone. Its own know only the zone of the process. */
#pragma once

#include "buildtally/time_zone.h"
#include "store/store.h"

/* From now on the modifiers 'localtime' and 'utc' use `zone`, which must last while the store runs queries.
 */
void store_use_time_zone(struct store *store, struct time_zone zone);
