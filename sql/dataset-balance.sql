-- How large and how balanced are a dataset's sets?
-- One row per (dataset, split, ratio), over all labels. The view dataset_sets has each label's.
-- @dataset: only this dataset
SELECT dataset, split, ratio, count_if(own > 0) AS labels, count_if(own = 0) AS empty_labels,
    sum(own) AS own_articles, sum(others) AS other_articles, sum(gold_positives) AS known_positives
FROM dataset_sets
WHERE getvariable('dataset') IS NULL OR dataset = getvariable('dataset')
GROUP BY dataset, split, ratio
ORDER BY dataset, split, ratio;
