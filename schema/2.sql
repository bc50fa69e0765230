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

-- Builds up to this one were recorded in format 1, which kept no steps.
INSERT INTO _meta SELECT 'last_build_without_steps', id FROM _build ORDER BY id DESC LIMIT 1;

-- The outputs and rules that the next two tables refer to. An output is relative to its build tree.
CREATE TABLE _step_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;

-- What depends on what in one build tree, packed. Equal graphs share a row.
CREATE TABLE _graph (id INTEGER PRIMARY KEY, hash INT NOT NULL UNIQUE, nodes BLOB NOT NULL) STRICT;

-- One run of ninja.
CREATE TABLE _run (
  id INTEGER PRIMARY KEY,
  tree TEXT NOT NULL,  -- Where it ran, relative to the build directory; '' for that itself.
  build INT NOT NULL,  -- The one that it is part of; for a run that made none, the next.
  began_us INT NOT NULL, length_us INT NOT NULL, step_count INT NOT NULL,
  steps BLOB NOT NULL  -- Packed.
) STRICT;
CREATE INDEX _run_by_time ON _run (tree, began_us);

-- What ninja's files in a build tree gave, from one build on until the tree's next row.
CREATE TABLE _ninja_tree (
  tree TEXT NOT NULL, build INT NOT NULL,
  graph INT NOT NULL,                  -- _graph, or 0.
  graph_problem TEXT, log_problem TEXT, -- Why there is no graph, or no run; else NULL.
  PRIMARY KEY (tree, build)
) STRICT, WITHOUT ROWID;

-- Each time that a unit's input was seen to have been written since the first build, changed or not.
CREATE TABLE _file_write (
  written_us INT NOT NULL,
  file INT NOT NULL, -- _header_name
  PRIMARY KEY (written_us, file)
) STRICT, WITHOUT ROWID;
