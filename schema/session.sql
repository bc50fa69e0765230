-- Views that need the daemon's own SQL functions, so they exist only for `buildtally sql`.

CREATE TEMP VIEW functions AS SELECT demangle(symbol) AS name, symbol, total_us, count, units FROM symbols;

CREATE TEMP VIEW unit_headers AS
SELECT c.name AS unit, n.name, f.total_us, f.self_us, f.count
FROM _current c CROSS JOIN _spans s ON s.compile = c.id CROSS JOIN _fold(0, s.header) f CROSS JOIN _file n ON n.id = f.id;

CREATE TEMP VIEW unit_templates AS
SELECT c.name AS unit,
  replace(n.name, '$BUILD/', coalesce((SELECT value FROM _meta WHERE key = 'build_prefix'), '')) AS name,
  f.total_us, f.self_us, f.count
FROM _current c CROSS JOIN _spans s ON s.compile = c.id CROSS JOIN _fold(1, s.template) f
CROSS JOIN _template_name n ON n.id = f.id;
