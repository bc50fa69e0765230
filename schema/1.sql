-- Format version 1. Each later version is a file named by its number, which migrates from the one before.
-- Names that start with an underscore may change between versions; views.sql is the public interface.

-- The roots that paths are relative to, and what is known of the build directory.
CREATE TABLE _meta (key TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;

-- Interned names, numbered from 1 in each family. Only the writer maps a name to its number, in memory.
CREATE TABLE _header_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
CREATE TABLE _template_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
CREATE TABLE _function_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
CREATE TABLE _pass_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
CREATE TABLE _other_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;

-- Totals of the current state: a cache, kept by adding a compile and subtracting the one it replaces.
-- They stand apart from the long names so that a recompile rewrites few pages.
CREATE TABLE _header_total (id INTEGER PRIMARY KEY, total_us INT, self_us INT, wall_us INT, count INT, units INT) STRICT;
CREATE TABLE _template_total (id INTEGER PRIMARY KEY, total_us INT, self_us INT, wall_us INT, count INT, units INT) STRICT;
CREATE TABLE _function_total (id INTEGER PRIMARY KEY, total_us INT, self_us INT, wall_us INT, count INT, units INT) STRICT;
CREATE TABLE _pass_total (id INTEGER PRIMARY KEY, total_us INT, self_us INT, wall_us INT, count INT, units INT) STRICT;

-- Only heavy rows are indexed: that finds the top of a large project, and a small one is quick to scan.
CREATE INDEX _header_heavy ON _header_total (total_us) WHERE total_us >= 100000;
CREATE INDEX _template_heavy ON _template_total (total_us) WHERE total_us >= 100000;
CREATE INDEX _function_heavy ON _function_total (total_us) WHERE total_us >= 100000;
CREATE INDEX _pass_heavy ON _pass_total (total_us) WHERE total_us >= 100000;

-- The row count and the summed self time of each of those tables.
CREATE TABLE _family (id INTEGER PRIMARY KEY, names INT NOT NULL, self_us INT NOT NULL) STRICT;

CREATE TABLE _unit (
  id INTEGER PRIMARY KEY,
  trace TEXT NOT NULL UNIQUE, -- Its path in the build directory.
  source INT NOT NULL,        -- _header_name, or 0.
  target TEXT,
  -- What the file held when it was last read, so that a restart need not read it again.
  signature INT NOT NULL,
  written_ns INT NOT NULL,
  content INT NOT NULL,       -- enum trace_content
  problem TEXT,
  compile INT NOT NULL        -- Its latest, or 0.
) STRICT;

-- The columns are those of struct compile. -1 stands for a figure that is not known.
CREATE TABLE _compile (
  id INTEGER PRIMARY KEY, unit INT NOT NULL, build INT NOT NULL, kind INT NOT NULL, role INT NOT NULL,
  fingerprint INT NOT NULL, began_us INT NOT NULL,
  total_us INT NOT NULL, frontend_us INT NOT NULL, backend_us INT NOT NULL,
  headers_us INT NOT NULL, templates_us INT NOT NULL, machine_us INT NOT NULL,
  misnames_headers INT NOT NULL, tool INT NOT NULL, main_file INT NOT NULL,
  flags INT NOT NULL, inputs INT NOT NULL, wall_us INT NOT NULL, cpu_us INT NOT NULL, peak_bytes INT NOT NULL
) STRICT;
CREATE INDEX _compile_by_build ON _compile (build);
CREATE INDEX _compile_by_unit ON _compile (unit);
CREATE INDEX _compile_by_fingerprint ON _compile (fingerprint);

-- One packed value per family.
CREATE TABLE _spans (
  compile INTEGER PRIMARY KEY,
  header BLOB NOT NULL, pass BLOB NOT NULL, function BLOB NOT NULL, template BLOB NOT NULL, other BLOB NOT NULL
) STRICT;

-- A file with one content.
CREATE TABLE _version (
  id INTEGER PRIMARY KEY,
  file INT NOT NULL,     -- _header_name
  hash INT NOT NULL,     -- 0 where the content at the time of the compile is not known.
  users INT NOT NULL,    -- Units of the current state that depend on it.
  lines INT NOT NULL,    -- Of code.
  includes TEXT NOT NULL -- Its #include directives, a line each.
) STRICT;
CREATE UNIQUE INDEX _version_by_file ON _version (file, hash);

-- A packed list of versions. Compiles and builds with equal lists share one.
CREATE TABLE _set (id INTEGER PRIMARY KEY, hash INT NOT NULL UNIQUE, versions BLOB NOT NULL) STRICT;

CREATE TABLE _build (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  stage INT NOT NULL,       -- enum build_stage
  origin INT NOT NULL,      -- enum build_origin
  began_us INT NOT NULL, ended_us INT NOT NULL,
  machine TEXT NOT NULL,
  compiles INT NOT NULL, compiled_us INT NOT NULL,
  -- Of the state that it left. `gaps` are unbuilt or broken units that were counted before, or whose target is begun.
  units INT NOT NULL, gaps INT NOT NULL, total_us INT NOT NULL, frontend_us INT NOT NULL, backend_us INT NOT NULL,
  link_us INT NOT NULL,
  outdated INT NOT NULL,    -- Units that an edit has not reached yet, as after an interrupted build.
  content INT NOT NULL,     -- _set: the project's files that the state was compiled from.
  setup INT NOT NULL,       -- _set: the tracked files that steer the build.
  commit_id TEXT, subject TEXT, branch TEXT,
  dirty INT NOT NULL
) STRICT;

CREATE TABLE _label (name TEXT PRIMARY KEY, build INT NOT NULL) STRICT, WITHOUT ROWID;

-- A unit stood so from `first_build` up to, not including, `end_build`; 2147483647 means still.
CREATE TABLE _state (
  end_build INT NOT NULL, unit INT NOT NULL, first_build INT NOT NULL,
  standing INT NOT NULL, -- enum standing
  compile INT NOT NULL,  -- 0 unless it counts.
  PRIMARY KEY (end_build, unit)
) STRICT, WITHOUT ROWID;
CREATE INDEX _state_by_first_build ON _state (first_build);

-- A cache: for a digest of each git object's id, the hash that _version would give its content.
CREATE TABLE _git_object (id INTEGER PRIMARY KEY, hash INT NOT NULL) STRICT;

-- A timing report that was added by hand. Its stretch of builds is as in _state.
CREATE TABLE _report (
  id INTEGER PRIMARY KEY, path TEXT NOT NULL, hash INT NOT NULL, first_build INT NOT NULL, end_build INT NOT NULL
) STRICT;

-- The columns are those of struct timer. NULL stands for a figure that the report does not give.
CREATE TABLE _timer (
  report INT NOT NULL, kind INT NOT NULL, section TEXT NOT NULL, name TEXT NOT NULL,
  wall_us INT, cpu_us INT, net_allocated_bytes INT, gc_allocated_bytes INT,
  PRIMARY KEY (report, kind, section, name)
) STRICT, WITHOUT ROWID;

-- Only in a merged database: the builds that each build was made of, by a hash of their machine and time, and the
-- machine of each compile whose build had several.
CREATE TABLE _merged_build (build INT, identity INT, PRIMARY KEY (build, identity)) STRICT, WITHOUT ROWID;
CREATE TABLE _merged_compile (compile INTEGER PRIMARY KEY, machine TEXT NOT NULL) STRICT;
