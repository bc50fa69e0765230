-- name: put_compile
INSERT OR REPLACE INTO _compile VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
-- name: compile
SELECT * FROM _compile WHERE id = ?;
-- name: compile_by_fingerprint
SELECT * FROM _compile WHERE fingerprint = ? ORDER BY id;
-- name: compile_by_inputs
SELECT * FROM _compile WHERE unit = ? AND inputs = ? AND flags = ? AND role = 2
ORDER BY traces > 0 DESC, began_us DESC, id DESC LIMIT 1;
-- name: put_spans
INSERT INTO _spans (compile, header, template, function, pass, other) VALUES (?, ?, ?, ?, ?, ?);
-- name: replace_header_spans
UPDATE _spans SET header = ? WHERE compile = ?;
-- name: spans
SELECT {kind} FROM _spans WHERE compile = ?;

-- name: put_unit
INSERT OR REPLACE INTO _unit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
-- name: unit_by_trace
SELECT id FROM _unit WHERE trace = ?;
-- name: units
SELECT u.*, coalesce(s.standing, ?), coalesce(s.compile, 0), c.*
FROM _unit u LEFT JOIN _state s ON s.end_build = 2147483647 AND s.unit = u.id LEFT JOIN _compile c ON c.id = u.compile;

-- name: put_command
INSERT OR REPLACE INTO _command VALUES (?, ?, ?, ?);
-- name: commands
SELECT c.directory, c.source, c.arguments
FROM _command c CROSS JOIN _state s ON s.end_build = 2147483647 AND s.unit = c.unit WHERE s.compile <> 0 ORDER BY c.unit;

-- name: drop_status
DELETE FROM _state WHERE end_build = 2147483647 AND unit = ?1 AND first_build = ?2;
-- name: end_status
UPDATE _state SET end_build = ?2 WHERE end_build = 2147483647 AND unit = ?1;
-- name: begin_status
INSERT INTO _state VALUES (2147483647, ?, ?, ?, ?);

-- The next five give the columns of struct state_entry. `diff` and `advise` depend on the order of the rows, and the order
-- in which a state is stored changes with each later build.
-- name: state
SELECT s.unit, s.standing, u.trace, u.output, u.source, f.name, u.target, u.problem, c.*
FROM _state s CROSS JOIN _unit u ON u.id = s.unit LEFT JOIN _header_name f ON f.id = u.source
LEFT JOIN _compile c ON c.id = s.compile
WHERE s.end_build > ?1 AND s.first_build <= ?1 ORDER BY u.trace;
-- name: compiles_of_build
SELECT c.unit, 0, u.trace, u.output, u.source, f.name, u.target, NULL, c.*
FROM _compile c CROSS JOIN _unit u ON u.id = c.unit LEFT JOIN _header_name f ON f.id = u.source
WHERE c.build = ? AND c.role = 2 ORDER BY c.id;
-- name: compiles_since
SELECT c.unit, 0, u.trace, u.output, u.source, f.name, u.target, NULL, c.*
FROM _compile c CROSS JOIN _unit u ON u.id = c.unit LEFT JOIN _header_name f ON f.id = u.source
WHERE c.began_us >= ? AND c.role = 2 ORDER BY c.began_us, c.id;
-- name: state_until
-- The units of state ?1 whose status or compile differs in the later state ?2.
SELECT s.unit, s.standing, u.trace, u.output, u.source, f.name, u.target, u.problem, c.*
FROM _state s CROSS JOIN _unit u ON u.id = s.unit LEFT JOIN _header_name f ON f.id = u.source
LEFT JOIN _compile c ON c.id = s.compile
WHERE s.end_build > ?1 AND s.end_build <= ?2 AND s.first_build <= ?1 ORDER BY u.trace;
-- name: state_since
-- The same units in state ?2.
SELECT s.unit, s.standing, u.trace, u.output, u.source, f.name, u.target, u.problem, c.*
FROM _state s INDEXED BY _state_by_first_build CROSS JOIN _unit u ON u.id = s.unit
LEFT JOIN _header_name f ON f.id = u.source LEFT JOIN _compile c ON c.id = s.compile
WHERE s.first_build > ?1 AND s.first_build <= ?2 AND s.end_build > ?2 ORDER BY u.trace;

-- name: compile_before
SELECT * FROM _compile WHERE unit = ? AND id < ? AND role = 2 ORDER BY id DESC LIMIT 1;
-- name: latest_compiler
SELECT tool FROM _compile WHERE traces > 0 AND kind <> 2 ORDER BY id DESC LIMIT 1;
