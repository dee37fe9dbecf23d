-- Each label's F1.
SELECT label, round(avg(mean) FILTER (model = 'litmc'), 3) AS "litmc",
    round(avg(mean) FILTER (model = 'linear'), 3) AS "linear",
    round(avg(mean) FILTER (model = 'binary'), 3) AS "binary",
    round(avg(mean) FILTER (model = 'mlnet'), 3) AS "mlnet",
    round(avg(mean) FILTER (model = 'tfidf'), 3) AS "tfidf"
FROM ours WHERE label IS NOT NULL AND metric = 'f1' GROUP BY label ORDER BY label
