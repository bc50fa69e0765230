-- {kind} is a span kind: header, template, function, pass or other.

-- name: last_name
SELECT max(id) FROM _{kind}_name;
-- name: name
SELECT name FROM _{kind}_name WHERE id = ?;
-- name: names_after
SELECT id, name FROM _{kind}_name WHERE id > ?;
-- name: add_name
INSERT OR FAIL INTO _{kind}_name VALUES (?, ?);
-- name: put_name
INSERT OR REPLACE INTO _{kind}_name VALUES (?, ?);

-- name: last_total
SELECT max(id) FROM _{kind}_total;
-- name: totals
SELECT * FROM _{kind}_total;
-- name: total
SELECT * FROM _{kind}_total WHERE id = ?;
-- name: heavy_totals
-- Includes rows tied with the last one, because the caller breaks ties by name.
SELECT * FROM _{kind}_total WHERE total_us >= 100000 AND total_us >= (
  SELECT total_us FROM _{kind}_total WHERE total_us >= 100000 ORDER BY total_us DESC LIMIT 1 OFFSET ? - 1);
-- name: insert_total
-- A failure ends the transaction anyway, and OR FAIL spares a batch its statement journal.
INSERT OR FAIL INTO _{kind}_total VALUES (?, ?, ?, ?, ?, ?);
-- name: add_to_total
UPDATE _{kind}_total
SET total_us = total_us + ?2, self_us = self_us + ?3, wall_us = wall_us + ?4, count = count + ?5, units = units + ?6
WHERE id = ?1;
-- name: drop_unused_total
DELETE FROM _{kind}_total WHERE id = ? AND units = 0;
-- name: kind_sums
SELECT names, self_us FROM _family WHERE id = ?;
-- name: add_to_kind_sums
INSERT INTO _family VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET names = names + ?2, self_us = self_us + ?3;
