-- name: build_identities
SELECT identity FROM _merged_build WHERE build = ? ORDER BY identity;
-- name: put_build_identity
INSERT OR IGNORE INTO _merged_build VALUES (?, ?);
-- name: compile_machine
SELECT machine FROM _merged_compile WHERE compile = ?;
-- name: put_compile_machine
INSERT INTO _merged_compile VALUES (?, ?);
