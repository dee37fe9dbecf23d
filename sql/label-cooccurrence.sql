-- Which labels or headings stand on the same articles?
-- One row per pair, the most frequent first. The share is of the rarer label's articles.
-- @corpus: the corpus (default)
-- @limit: the number of pairs (50)
WITH uses AS (
    SELECT doc_id, unnest(list_distinct(labels)) AS label
    FROM documents
    WHERE corpus = coalesce(getvariable('corpus'), 'default')
),
names AS (
    SELECT ui AS label, arg_max(name, release) AS name FROM descriptors GROUP BY ui
),
counted AS (
    SELECT doc_id, coalesce(name, label) AS name, count(*) OVER (PARTITION BY label) AS articles
    FROM uses LEFT JOIN names USING (label)
)
SELECT one.name AS label, two.name AS other, count(*) AS together,
    round(together / min(least(one.articles, two.articles)), 3) AS share
FROM counted one JOIN counted two ON one.doc_id = two.doc_id AND one.name < two.name
GROUP BY one.name, two.name
ORDER BY together DESC, label, other
LIMIT coalesce(getvariable('limit')::INTEGER, 50);
