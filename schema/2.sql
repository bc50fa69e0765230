-- Format version 2.

-- A digest of the flags that the build files gave the unit when it was last compiled; 0 where not known.
ALTER TABLE _unit ADD COLUMN flags_digest INT NOT NULL DEFAULT 0;
