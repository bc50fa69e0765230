-- name: hide_values_in_flags
UPDATE _other_name SET name = hide_values(name) WHERE id IN (SELECT flags FROM _compile);
-- name: hide_values_in_compiler
UPDATE _meta SET value = hide_values(value) WHERE key = 'compiler';
-- name: drop_report_positions
-- Their keys hold paths, and only the writer needs them.
DELETE FROM _meta WHERE key GLOB 'position *';
-- name: home_hiding_script
-- The script is generated from the schema, so that no later column can be forgotten.
SELECT group_concat(format('UPDATE OR REPLACE "%w" SET "%w" = hide_home("%w") WHERE hide_home("%w") IS NOT "%w";',
                           t.name, c.name, c.name, c.name, c.name), '')
FROM sqlite_schema t, pragma_table_info(t.name) c
WHERE t.type = 'table' AND c.type IN ('TEXT', 'ANY');
-- name: drop_commands
DELETE FROM _command;
