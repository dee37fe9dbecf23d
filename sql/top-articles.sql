-- Which articles deserve each label most, and on what evidence?
-- At most five rows per (run, corpus, label), all of them predicted.
WITH ranked AS (
    SELECT *, row_number() OVER (PARTITION BY run, corpus, label ORDER BY score DESC, doc_id) AS place
    FROM predictions
    WHERE predicted
)
SELECT run, corpus, name, doc_id, round(score, 3) AS score, evidence
FROM ranked
WHERE place <= 5
ORDER BY run, corpus, name, place;
