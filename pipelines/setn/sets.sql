-- The sets. The paper counts 86 + 252, 93 + 273 and 55 + 164 test articles, and 1,000, 1,000 and 500 candidates.
-- Here an abstract that a file repeats counts once.
SELECT corpus, count(*) AS articles, count_if(list_contains(labels, name)) AS positives,
    count_if(split = 'train' AND list_has_any(labels, broader)) AS candidates, count(repeated.doc_id) AS also_in_training
FROM documents JOIN labels vocabularies ON vocabulary = split_part(corpus, '/', 1) LEFT JOIN repeated USING (corpus, doc_id)
GROUP BY corpus ORDER BY corpus
