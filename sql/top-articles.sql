-- Which articles deserve each label most, and on what evidence?
-- The first rows of each (run, corpus, label), all of them predicted.
-- @run: only this run
-- @label: only this name or id
-- @limit: rows per label (5)
WITH ranked AS (
    SELECT *, row_number() OVER (PARTITION BY run, corpus, label ORDER BY score DESC NULLS FIRST, doc_id) AS place
    FROM predictions
    WHERE predicted
        AND (getvariable('run') IS NULL OR run = getvariable('run'))
        AND (getvariable('label') IS NULL OR lower(getvariable('label')) IN (lower(label), lower(name)))
),
-- A run that is older than a merge has an article under its other ids.
retractions AS (
    SELECT corpus, doc_id, retracted FROM documents WHERE retracted
    UNION
    SELECT corpus, alias, retracted FROM aliases JOIN documents USING (corpus, doc_id) WHERE retracted
)
SELECT run, corpus, name, doc_id, round(score, 3) AS score, evidence, evidence_kind,
    coalesce(retracted, false) AS retracted
FROM ranked LEFT JOIN retractions USING (corpus, doc_id)
WHERE place <= coalesce(getvariable('limit')::INTEGER, 5)
ORDER BY run, corpus, name, place;
