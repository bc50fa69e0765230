-- name: reports
SELECT id, path, hash FROM _report WHERE first_build <= ?1 AND end_build > ?1 ORDER BY id;
-- name: add_report
INSERT INTO _report VALUES (NULL, ?, ?, ?, 2147483647) RETURNING id;
-- name: end_report
UPDATE _report SET end_build = ?2 WHERE id = ?1;
-- name: prune_reports
DELETE FROM _report WHERE end_build < 2147483647
  AND NOT EXISTS (SELECT * FROM _build WHERE id >= first_build AND id < end_build);

-- name: add_timer
INSERT INTO _timer VALUES (?, ?, ?, ?, ?, ?, ?, ?);
-- name: prune_timers
DELETE FROM _timer WHERE report NOT IN (SELECT id FROM _report);
-- name: report_timers
SELECT kind, section, name, wall_us, cpu_us, net_allocated_bytes, gc_allocated_bytes FROM _timer WHERE report = ?
ORDER BY kind, section, name;
-- name: reported_passes
SELECT max(kind), '', name, sum(wall_us), sum(cpu_us), sum(net_allocated_bytes), sum(gc_allocated_bytes)
FROM _report r JOIN _timer ON report = r.id
WHERE first_build <= ?1 AND end_build > ?1 AND kind < 2 GROUP BY name;
