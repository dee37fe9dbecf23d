-- What changed between two runs?
-- One row per (corpus, label) whose predicted articles differ. An article that a run did not score is not predicted.
-- @before: the earlier run (required)
-- @after: the later run (default)
WITH pairs AS (
    SELECT corpus, label, name, doc_id,
        bool_or(run = getvariable('before')) AS was,
        bool_or(run = coalesce(getvariable('after'), 'default')) AS stays
    FROM predictions
    WHERE predicted AND run IN (getvariable('before'), coalesce(getvariable('after'), 'default'))
    GROUP BY corpus, label, name, doc_id
)
SELECT corpus, name, count_if(was AND stays) AS kept, count_if(NOT was) AS gained, count_if(NOT stays) AS lost
FROM pairs
GROUP BY corpus, label, name
HAVING gained + lost > 0
ORDER BY corpus, gained + lost DESC, name;
