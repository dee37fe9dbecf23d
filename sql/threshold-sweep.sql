-- What would another threshold give?
-- One row per (corpus, threshold), over all chosen labels. Quality is null until `eval` has stored gold labels.
-- @run: the run (default)
-- @label: only this name or id
-- @step: the distance between thresholds (0.05)
WITH scored AS (
    SELECT corpus, score, gold.gold AS deserved
    FROM predictions LEFT JOIN gold USING (run, corpus, label, doc_id)
    WHERE run = coalesce(getvariable('run'), 'default')
        AND (getvariable('label') IS NULL OR lower(getvariable('label')) IN (lower(label), lower(name)))
),
grid AS (
    SELECT corpus, step * unnest(generate_series(floor(min(score) / step)::INT, floor(max(score) / step)::INT)) AS threshold
    FROM scored, (SELECT coalesce(getvariable('step')::DOUBLE, 0.05) AS step)
    GROUP BY corpus, step
),
counts AS (
    SELECT corpus, threshold, count_if(score > threshold) AS predicted,
        count(*) FILTER (score > threshold AND deserved) AS hits,
        count(deserved) FILTER (score > threshold) AS judged,
        count(*) FILTER (deserved) AS positives
    FROM grid JOIN scored USING (corpus)
    GROUP BY ALL
)
SELECT corpus, round(threshold, 6) AS threshold, predicted, round(hits / nullif(judged, 0), 3) AS precision,
    round(hits / nullif(positives, 0), 3) AS recall, round(2 * hits / nullif(judged + positives, 0), 3) AS f1
FROM counts
ORDER BY corpus, threshold;
