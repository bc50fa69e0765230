#include "ingest/session.h"

void identify_builds(struct ingest *ingest)
{
    ingest->has_unidentified_builds = false;
}
