-- The corpus. The paper's HoC has 1,108, 157 and 315 articles, and its LitCovid 2,500 test articles.
SELECT label, count_if(split = 'train') AS train, count_if(split = 'dev') AS dev, count_if(split = 'test') AS test
FROM (SELECT split, unnest(list_append(coalesce(labels, []), '(all articles)')) AS label FROM documents SEMI JOIN chosen USING (corpus))
GROUP BY label ORDER BY label
