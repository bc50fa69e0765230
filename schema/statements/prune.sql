-- name: drop_build
DELETE FROM _build WHERE id = ?;
-- name: drop_unused_labels
DELETE FROM _label WHERE build NOT IN (SELECT id FROM _build);
-- name: drop_unused_statuses
DELETE FROM _state WHERE end_build <> 2147483647
  AND NOT EXISTS (SELECT 1 FROM _build WHERE id >= first_build AND id < end_build);
-- name: drop_unused_compiles
DELETE FROM _compile WHERE build NOT IN (SELECT id FROM _build)
  AND id NOT IN (SELECT compile FROM _state) AND id NOT IN (SELECT compile FROM _unit);
-- name: drop_unused_spans
DELETE FROM _spans WHERE compile NOT IN (SELECT id FROM _compile);
-- name: drop_unused_sets
DELETE FROM _set WHERE id NOT IN (SELECT inputs FROM _compile UNION SELECT content FROM _build UNION SELECT setup FROM _build);
-- name: drop_object_hashes
DELETE FROM _git_object WHERE hash NOT IN (SELECT hash FROM _version);
-- name: all_sets
SELECT versions FROM _set;
-- name: last_version
SELECT max(id) FROM _version;
-- name: drop_version
DELETE FROM _version WHERE id = ?;
-- name: all_spans
SELECT {kind} FROM _spans;
-- name: other_names_of_compiles
SELECT tool FROM _compile UNION SELECT flags FROM _compile;
-- name: drop_name
DELETE FROM _{kind}_name WHERE id = ?;
-- name: size
SELECT page_count * page_size, freelist_count * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size;
