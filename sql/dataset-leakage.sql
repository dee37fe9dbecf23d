-- Does any test article also stand in training, by its id or its text?
-- One row per dataset, and per corpus that has splits of its own. Both counts should be 0.
-- @name: only this dataset or corpus
WITH texts AS (
    SELECT corpus, doc_id, split, text_hash
    FROM stored.documents ANTI JOIN stored.superseded USING (corpus, source, record)
),
members AS (
    SELECT 'dataset' AS kind, dataset AS name, examples.split, doc_id, text_hash
    FROM examples LEFT JOIN texts USING (corpus, doc_id)
    UNION
    SELECT 'corpus', corpus, split, doc_id, text_hash FROM texts WHERE split IS NOT NULL
),
marked AS (
    SELECT *,
        bool_or(split = 'train') OVER (PARTITION BY kind, name, doc_id) AS by_id,
        text_hash IS NOT NULL AND bool_or(split = 'train') OVER (PARTITION BY kind, name, text_hash) AS by_text
    FROM members
    WHERE getvariable('name') IS NULL OR name = getvariable('name')
)
SELECT kind, name, count(DISTINCT doc_id) FILTER (split LIKE 'test%') AS test_articles,
    count(DISTINCT doc_id) FILTER (split LIKE 'test%' AND by_id) AS same_id,
    count(DISTINCT doc_id) FILTER (split LIKE 'test%' AND by_text) AS same_text
FROM marked
GROUP BY kind, name
ORDER BY kind, name;
