-- How good is the run `default`, counting every prediction that a user would get?
-- One row. A benchmark's gold.csv lists all positives of the labels in its labels.txt, and many labels have none.
-- @folder: the benchmark
-- @release: articles from this year on are not judged
WITH labels AS (
    SELECT column0 AS label FROM read_csv(getvariable('folder') || '/labels.txt', header = false)
),
positives AS (
    SELECT label, doc_id, true AS gold FROM read_csv(getvariable('folder') || '/gold.csv', all_varchar = true)
),
found AS (
    SELECT label, doc_id, score FROM predictions JOIN documents USING (corpus, doc_id)
    WHERE predicted AND run = 'default' AND coalesce(year, 0) < getvariable('release')::INT
),
by_label AS (
    SELECT label, count(score) AS found, count(gold) AS positives, count(score) FILTER (gold) AS hits,
        sum(score) AS promised_hits
    FROM labels LEFT JOIN (FROM found FULL JOIN positives USING (label, doc_id)) USING (label)
    GROUP BY label
)
SELECT
    sum(hits) / sum(found) AS precision,
    sum(hits) / sum(positives) AS recall,
    2 * sum(hits) / sum(found + positives) AS f1,
    avg(2 * hits / (found + positives)) FILTER (positives > 0) AS macro_f1,
    avg((found = 0)::INT) FILTER (positives = 0) AS absent_clean,
    sum(promised_hits) / sum(found) AS promised
FROM by_label;
