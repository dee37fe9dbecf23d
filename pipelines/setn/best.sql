-- Mean F1 over the topics, also without the test articles that are in a training set. The paper's ZSL has .869.
, by_run AS (
    SELECT run,
        2 * count_if(gold AND predicted) / (count_if(gold) + count_if(predicted)) AS f1,
        2 * count_if(gold AND predicted AND unseen) / (count_if(gold AND unseen) + count_if(predicted AND unseen)) AS unseen_f1
    FROM (
        SELECT run, gold, predicted, repeated.doc_id IS NULL AS unseen
        FROM predictions JOIN gold USING (run, corpus, label, doc_id) LEFT JOIN repeated USING (corpus, doc_id)
    )
    GROUP BY run
)
SELECT split_part(run, '/', 2) AS method, split_part(run, '/', 3) AS variant, count(*) AS topics,
    round(avg(f1), 3) AS f1, round(avg(unseen_f1), 3) AS f1_without_overlap
FROM by_run GROUP BY ALL ORDER BY topics DESC, f1 DESC
