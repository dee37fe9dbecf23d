-- Which false positives and false negatives lie farthest from the threshold?
-- The first rows of each (corpus, kind), once `eval` has stored gold labels.
-- @run: the run (default)
-- @label: only this name or id
-- @limit: rows of each kind (10)
WITH errors AS (
    SELECT corpus, if(predicted, 'false positive', 'false negative') AS kind, name, doc_id, score, evidence,
        abs(score - threshold) AS distance
    FROM predictions JOIN gold USING (run, corpus, label, doc_id)
    WHERE predicted <> gold.gold
        AND run = coalesce(getvariable('run'), 'default')
        AND (getvariable('label') IS NULL OR lower(getvariable('label')) IN (lower(label), lower(name)))
),
-- A run that is older than a merge has an article under its other ids.
retractions AS (
    SELECT corpus, doc_id, retracted FROM documents WHERE retracted
    UNION
    SELECT corpus, alias, retracted FROM aliases JOIN documents USING (corpus, doc_id) WHERE retracted
)
SELECT corpus, kind, name, doc_id, round(score, 3) AS score, evidence, coalesce(retracted, false) AS retracted
FROM errors LEFT JOIN retractions USING (corpus, doc_id)
QUALIFY row_number() OVER (PARTITION BY corpus, kind ORDER BY distance DESC, name, doc_id)
    <= coalesce(getvariable('limit')::INTEGER, 10)
ORDER BY corpus, kind, distance DESC, name, doc_id;
