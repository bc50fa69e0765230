-- name: put_build
INSERT OR REPLACE INTO _build VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
-- name: builds_up_to
SELECT * FROM _build WHERE id <= ? ORDER BY id DESC LIMIT ?;
-- name: put_label
INSERT OR REPLACE INTO _label VALUES (?, ?);
-- name: labels
SELECT name, build FROM _label ORDER BY name;
