-- Which method does best?
-- One row per (corpus, split, run) that `eval` has measured. Compare only runs on the same labels.
-- @corpus: only this corpus
WITH averages AS (
    PIVOT (SELECT run, corpus, split, metric, round(value, 3) AS value FROM metrics WHERE label IS NULL)
    ON metric IN ('macro_f1', 'micro_f1', 'macro_ap', 'seconds') USING first(value)
),
methods AS (
    SELECT run, corpus, min(method) AS method, min(rule) AS rule, count(*) AS labels FROM thresholds GROUP BY ALL
)
SELECT corpus, split, run, method, rule, labels, macro_f1, micro_f1, macro_ap, seconds
FROM averages JOIN methods USING (run, corpus)
WHERE getvariable('corpus') IS NULL OR corpus = getvariable('corpus')
ORDER BY corpus, split, macro_f1 DESC, run;
