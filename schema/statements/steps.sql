-- name: step_names
SELECT id, name FROM _step_name ORDER BY id;
-- name: add_step_name
INSERT INTO _step_name VALUES (NULL, ?) RETURNING id;
-- name: drop_step_name
DELETE FROM _step_name WHERE id = ?;

-- name: find_graph
SELECT id FROM _graph WHERE hash = ?;
-- name: add_graph
INSERT INTO _graph VALUES (NULL, ?, ?) RETURNING id;
-- name: graph
SELECT nodes FROM _graph WHERE id = ?;
-- name: all_graphs
SELECT id FROM _graph;

-- name: put_run
INSERT OR REPLACE INTO _run VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?);
-- name: runs_up_to
SELECT id, tree, build, began_us, length_us, step_count FROM _run WHERE build <= ? ORDER BY began_us, id;
-- name: runs_of_tree
-- From the last one that began by the time ?2.
SELECT id, tree, build, began_us, length_us, step_count FROM _run
WHERE tree = ?1 AND began_us >= coalesce((SELECT max(began_us) FROM _run WHERE tree = ?1 AND began_us <= ?2), 0)
ORDER BY began_us, id;
-- name: run_steps
SELECT steps FROM _run WHERE id = ?;
-- name: first_build_ending_after
SELECT id FROM _build WHERE id >= ? AND ended_us >= ? ORDER BY id LIMIT 1;

-- name: put_ninja_tree
INSERT OR REPLACE INTO _ninja_tree VALUES (?, ?, ?, ?, ?);
-- name: ninja_trees
SELECT tree, max(build), graph, graph_problem, log_problem FROM _ninja_tree WHERE build <= ? GROUP BY tree ORDER BY tree;

-- name: prune_runs
-- A state that is kept may hold compiles of a build that is not.
DELETE FROM _run WHERE build < (SELECT max(id) FROM _build)
  AND build NOT IN (SELECT id FROM _build UNION SELECT build FROM _compile);
-- name: prune_ninja_trees
WITH wanted(build) AS (SELECT id FROM _build UNION SELECT build FROM _run),
  stretch AS (SELECT tree, build, lead(build) OVER (PARTITION BY tree ORDER BY build) AS end_build FROM _ninja_tree)
DELETE FROM _ninja_tree WHERE (tree, build) IN (
  SELECT tree, build FROM stretch s
  WHERE end_build IS NOT NULL AND NOT EXISTS (SELECT 1 FROM wanted w WHERE w.build >= s.build AND w.build < s.end_build));
-- name: prune_graphs
DELETE FROM _graph WHERE id NOT IN (SELECT graph FROM _ninja_tree);

-- name: add_file_write
INSERT OR IGNORE INTO _file_write VALUES (?, ?);
-- name: history_began
SELECT began_us FROM _build ORDER BY id LIMIT 1;
-- name: file_writes
SELECT written_us, file FROM _file_write ORDER BY written_us;
-- name: prune_file_writes
DELETE FROM _file_write WHERE written_us < (SELECT min(began_us) FROM _compile);
