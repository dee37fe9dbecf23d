-- How many of each label's candidates did the budget keep from being embedded?
-- One row per (run, corpus, label) that has any.
-- @run: only this run
SELECT run, corpus, name, count(*) AS candidates, count_if(passed_over) AS not_embedded,
    count_if(passed_over AND predicted) AS predicted_by_words
FROM predictions
WHERE candidate AND (getvariable('run') IS NULL OR run = getvariable('run'))
GROUP BY run, corpus, label, name
HAVING not_embedded > 0
ORDER BY run, corpus, not_embedded DESC, name;
