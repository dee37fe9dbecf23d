-- Which rules do the datasets break? One row per broken rule, so none is the right answer.
WITH types AS (
    SELECT DISTINCT ui, lower(unnest(terms)) AS type FROM descriptors WHERE tree_numbers[1] LIKE 'V%'
),
typed AS (
    SELECT corpus, doc_id, list(ui) AS type_uis
    FROM (SELECT corpus, doc_id, lower(unnest(publication_types)) AS type FROM documents) JOIN types USING (type)
    GROUP BY ALL
),
drawn AS (
    SELECT examples.*, if(labels IS NULL, NULL, labels || coalesce(type_uis, [])) AS labels, coalesce(indexed_year, year) AS indexed, datasets.release,
        regexp_replace(lower(coalesce(abstract, title)), '[^a-z0-9]', '', 'g') AS text
    FROM examples JOIN documents USING (corpus, doc_id) JOIN datasets USING (dataset) LEFT JOIN typed USING (corpus, doc_id)
),
hosted AS (
    SELECT label, doc_id FROM drawn JOIN hosts ON ui = label AND list_contains(labels, host_ui)
),
sizes AS (
    SELECT dataset, label, ratio, split, count(*) - count(DISTINCT doc_id) AS repeated,
        count_if(CASE split WHEN 'train' THEN role != 'background' ELSE gold END) AS own, count(*) - own AS others
    FROM examples GROUP BY ALL
)
SELECT 'ratio' FROM sizes WHERE own * split_part(ratio, ':', 2)::INT != others * split_part(ratio, ':', 1)::INT
UNION SELECT 'repeated' FROM sizes WHERE repeated > 0
UNION SELECT 'stated size' FROM sizes ANTI JOIN dataset_sets USING (dataset, label, ratio, split, own, others)
UNION SELECT 'reason' FROM dataset_sets WHERE own = 0 AND reason IS NULL
UNION SELECT 'time' FROM drawn WHERE (split = 'train') != (indexed < release)
UNION SELECT 'unindexed' FROM drawn WHERE labels IS NULL
UNION SELECT 'background has host' FROM drawn SEMI JOIN hosted USING (label, doc_id) WHERE role = 'background'
UNION SELECT 'candidate without host' FROM drawn ANTI JOIN hosted USING (label, doc_id) WHERE role = 'candidate' AND gold IS NOT true
UNION SELECT 'annotated' FROM drawn WHERE (role = 'annotated') != list_contains(labels, label)
UNION SELECT 'test gold' FROM drawn WHERE split != 'train' AND gold IS DISTINCT FROM (role = 'annotated')
UNION SELECT 'easy negative' FROM drawn WHERE split = 'test_hard' AND role = 'background'
UNION SELECT 'leak' FROM (FROM drawn WHERE split = 'train') SEMI JOIN (FROM drawn WHERE split != 'train') USING (dataset, text)
