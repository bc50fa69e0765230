-- name: find_version
SELECT id FROM _version WHERE file = ? AND hash = ?;
-- name: add_version
INSERT INTO _version VALUES (NULL, ?, ?, 0, ?, ?);
-- name: version
SELECT file, hash, lines, includes FROM _version WHERE id = ?;
-- name: version_files
SELECT id, file FROM _version INDEXED BY _version_by_file;
-- name: add_users
UPDATE _version SET users = users + ?2 WHERE id = ?1;
-- name: dependents
SELECT sum(users) FROM _version WHERE file = ?;
-- name: version_uses
SELECT id, file, hash, users FROM _version WHERE id >= ?;

-- name: find_set
SELECT id FROM _set WHERE hash = ?;
-- name: add_set
INSERT INTO _set VALUES (NULL, ?, ?);
-- name: set
SELECT versions FROM _set WHERE id = ?;

-- name: source_versions
SELECT v.id, v.hash, f.name FROM _version v CROSS JOIN _header_name f ON f.id = v.file
WHERE v.id >= ? AND substr(f.name, 1, 1) NOT IN ('/', '$');
-- name: own_versions_in_use
SELECT v.id, v.hash, f.name FROM _header_name f CROSS JOIN _version v ON v.file = f.id
WHERE substr(f.name, 1, 1) <> '/' AND v.users > 0;

-- name: object_hash
SELECT hash FROM _git_object WHERE id = ?;
-- name: put_object_hash
INSERT OR REPLACE INTO _git_object VALUES (?, ?);
-- name: settled_versions
SELECT v.id, v.hash, f.name FROM _header_name f CROSS JOIN _version v ON v.file = f.id
WHERE substr(f.name, 1, 1) NOT IN ('/', '$') AND v.users > 0
GROUP BY f.id HAVING count(*) = 1;
