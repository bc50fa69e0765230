-- name: begin_read
BEGIN;
-- name: begin_write
BEGIN IMMEDIATE;
-- name: commit
COMMIT;
-- name: format
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version;
-- name: views
SELECT group_concat('DROP VIEW "' || name || '";', '') FROM sqlite_schema WHERE type = 'view';
-- name: meta
SELECT value FROM _meta WHERE key = ?;
-- name: set_meta
INSERT INTO _meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value WHERE value IS NOT excluded.value;
