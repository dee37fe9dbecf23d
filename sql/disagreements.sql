-- Where do two methods disagree?
-- One row per (corpus, label, doc_id) that both runs scored and only one accepted.
-- @run: one run (default)
-- @other: the other (required)
-- @label: only this name or id
WITH one AS (
    FROM predictions
    WHERE run = coalesce(getvariable('run'), 'default')
        AND (getvariable('label') IS NULL OR lower(getvariable('label')) IN (lower(label), lower(name)))
),
two AS (
    SELECT * EXCLUDE (name) FROM predictions WHERE run = getvariable('other')
),
-- A run that is older than a merge has an article under its other ids.
retractions AS (
    SELECT corpus, doc_id, retracted FROM documents WHERE retracted
    UNION
    SELECT corpus, alias, retracted FROM aliases JOIN documents USING (corpus, doc_id) WHERE retracted
)
SELECT corpus, name, doc_id, if(one.predicted, one.run, two.run) AS accepted_by, round(one.score, 3) AS score,
    round(two.score, 3) AS other_score, if(one.predicted, one.evidence, two.evidence) AS evidence,
    coalesce(retracted, false) AS retracted
FROM one JOIN two USING (corpus, label, doc_id) LEFT JOIN retractions USING (corpus, doc_id)
WHERE one.predicted <> two.predicted
ORDER BY corpus, name, accepted_by, doc_id;
