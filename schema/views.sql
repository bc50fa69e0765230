-- The public views (docs/schema.md). They are made anew after every migration, and need no extension.

CREATE VIEW _file AS
SELECT id, replace(name, '$BUILD/', coalesce((SELECT value FROM _meta WHERE key = 'build_prefix'), '')) AS name
FROM _header_name;

CREATE VIEW _unit_name AS
SELECT u.id, coalesce(f.name, u.trace) AS source, u.target, u.trace, u.output
FROM _unit u LEFT JOIN _file f ON f.id = u.source;

CREATE VIEW _current AS
SELECT c.*, u.source, u.target, u.trace, u.output,
  iif(count(*) OVER (PARTITION BY u.source) = 1, u.source,
      u.source || ' (' || iif(u.target IS NOT NULL AND count(*) OVER (PARTITION BY u.source, u.target) = 1,
                              u.target, u.trace) || ')') AS name
FROM _state s JOIN _compile c ON c.id = s.compile JOIN _unit_name u ON u.id = s.unit
WHERE s.end_build = 2147483647;

CREATE VIEW units AS
SELECT name, source, target, trace, total_us, frontend_us, backend_us,
  nullif(wall_us, -1) AS wall_us, nullif(cpu_us, -1) AS cpu_us, nullif(peak_bytes, -1) AS peak_bytes,
  output,
  traces -- With 0, total_us is the whole step's, and the front end and back end are 0.
FROM _current WHERE kind <> 2;

CREATE VIEW links AS
SELECT iif(trace GLOB '*.time-trace', substr(trace, 1, length(trace) - length('.time-trace')), trace) AS name,
  target, trace,
  total_us,   -- Elapsed.
  backend_us, -- Summed over threads.
  nullif(wall_us, -1) AS wall_us, nullif(cpu_us, -1) AS cpu_us, nullif(peak_bytes, -1) AS peak_bytes
FROM _current WHERE kind = 2;

CREATE VIEW headers AS
SELECT name,
  total_us, -- Includes the headers that it includes.
  self_us,  -- Excludes them, so rows can be added up.
  count,
  units,    -- Units in which it was timed.
  (SELECT nullif(sum(users), 0) FROM _version WHERE file = t.id) AS dependents
FROM _header_total t JOIN _file USING (id);

CREATE VIEW templates AS
SELECT replace(name, '$BUILD/', coalesce((SELECT value FROM _meta WHERE key = 'build_prefix'), '')) AS name,
  total_us, self_us, count, units
FROM _template_total JOIN _template_name USING (id);

CREATE VIEW symbols AS
SELECT name AS symbol, total_us, count, units FROM _function_total JOIN _function_name USING (id);

CREATE VIEW passes AS
SELECT name, total_us, count, units FROM _pass_total JOIN _pass_name USING (id);

CREATE VIEW builds AS
SELECT id AS build, began_us, ended_us, machine, commit_id, subject, branch, dirty, compiles, compiled_us,
  units, total_us, frontend_us, backend_us, link_us
FROM _build WHERE compiles > 0 OR units > 0;

CREATE VIEW compiles AS
SELECT c.build, u.source, u.target, u.trace, c.kind = 2 AS is_link, c.began_us, c.total_us, c.frontend_us, c.backend_us,
  nullif(c.cpu_us, -1) AS cpu_us, nullif(c.peak_bytes, -1) AS peak_bytes,
  (SELECT name FROM _other_name WHERE id = c.flags) AS flags, u.output, c.traces
FROM _compile c JOIN _unit_name u ON u.id = c.unit WHERE c.role = 2;

CREATE VIEW labels AS SELECT name AS label, build FROM _label;

-- The rows of the reports that `buildtally add` has read.
CREATE VIEW timers AS
SELECT path AS report, CASE kind WHEN 0 THEN 'pass' WHEN 1 THEN 'analysis' ELSE 'phase' END AS kind,
  nullif(section, '') AS section, name, wall_us, cpu_us,
  net_allocated_bytes, -- LLVM's Mem: a change, so it may be negative.
  gc_allocated_bytes   -- GCC's GGC.
FROM _report r JOIN _timer ON report = r.id WHERE end_build = 2147483647;
