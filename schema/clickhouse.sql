-- The table for the rows of `buildtally export ndjson` (docs/fleet.md): one for each compile or link, and one for
-- each header, template, function and pass in it.
-- A row that is loaded again replaces itself, so query with FINAL.
CREATE TABLE IF NOT EXISTS buildtally (
  compile String,   -- A hash of the trace, the same on every machine and in every export.
  time DateTime,    -- When it began.
  machine String,
  build UInt32,     -- Its number in the database that it was exported from.
  commit String,    -- Empty where not known, as are the branch and the target.
  branch String,
  dirty UInt8,
  unit String,      -- The source file, or the output of a link.
  target String,
  kind String,      -- unit, link, header, template, function or pass.
  name String,
  symbol String,    -- Of a function, since two can be shown alike.
  total_us Int64,
  self_us Int64,
  count Int64,
  -- Only for a unit or a link.
  frontend_us Nullable(Int64),
  backend_us Nullable(Int64),
  cpu_us Nullable(Int64),
  peak_bytes Nullable(Int64)
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(time)
ORDER BY (kind, name, symbol, compile)
