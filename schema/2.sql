-- Format version 2.

-- A digest of the flags that the build files gave the unit when it was last compiled; 0 where not known.
ALTER TABLE _unit ADD COLUMN flags_digest INT NOT NULL DEFAULT 0;

-- A unit is an output. `trace` stays its unique name: where its trace lies, or would lie if the build wrote one.
ALTER TABLE _unit ADD COLUMN output TEXT;                          -- In the build directory, or absolute.
ALTER TABLE _unit ADD COLUMN output_source INT NOT NULL DEFAULT 0; -- enum fact_source
ALTER TABLE _unit ADD COLUMN last_step INT NOT NULL DEFAULT 0;     -- enum last_step
ALTER TABLE _unit ADD COLUMN step_ended_us INT NOT NULL DEFAULT 0; -- 0 where only its trace tells.
ALTER TABLE _unit ADD COLUMN made_ns INT NOT NULL DEFAULT 0;       -- The output's time as that step left it, or 0.

ALTER TABLE _compile ADD COLUMN traces INT NOT NULL DEFAULT 1;       -- With 0, its spans are empty.
ALTER TABLE _compile ADD COLUMN untraced_job INT NOT NULL DEFAULT 0; -- enum untraced_job
ALTER TABLE _compile ADD COLUMN is_recorded INT NOT NULL DEFAULT 0;

-- The command that `run` last saw for a unit, for `try`. It may hold secrets, so no export has it.
CREATE TABLE _command (
  unit INTEGER PRIMARY KEY, directory TEXT NOT NULL, source TEXT NOT NULL,
  arguments BLOB NOT NULL -- Each ends with a NUL.
) STRICT;
