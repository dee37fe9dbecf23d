-- What every table starts from: our results, and those that the paper prints for BioBERT.
WITH printed(method, variant, metric, figures) AS (
    VALUES
        ('zsl', 'oracle', 'f1', [.894, .770, .942]),
        ('zsl', 'oracle', 'precision', [.824, .683, 1]),
        ('zsl', 'oracle', 'recall', [.977, .882, .891]),
        ('zsl', 'oracle', 'threshold', [.77, .77, .77]),
        ('zsl', 'mixture', 'threshold', [.776, .766, .767]),
        ('zsl', 'mixture', 'seconds', [168, 183, 114]),
        ('lws', 'oracle', 'f1', [.875, .726, .982]),
        ('lws', 'oracle', 'seconds', [6175, 6154, 3866]),
        ('wsl-embedding', '1:1', 'f1', [.907, .725, .904]),
        ('wsl-embedding', '1:3', 'f1', [.910, .731, .882]),
        ('wsl-tfidf', '1:1', 'f1', [.841, .788, .897]),
        ('wsl-tfidf', '1:3', 'f1', [.811, .762, .907]),
        ('wsl-occurrence', '1:1', 'f1', [.280, 0, .865]),
        ('wsl-occurrence', '1:3', 'f1', [.297, 0, .865])
),
paper AS (
    SELECT unnest(['biomineralization', 'chlorophyceae', 'cytoglobin']) AS topic, method, variant, metric, unnest(figures) AS paper
    FROM printed
),
measured AS (
    SELECT run, replace(metric, 'macro_', '') AS metric, value FROM metrics WHERE label IS NULL
    UNION ALL
    SELECT run, 'threshold', threshold FROM thresholds
),
ours AS (
    SELECT split_part(run, '/', 1) AS topic, split_part(run, '/', 2) AS method, split_part(run, '/', 3) AS variant, metric, value AS ours
    FROM measured
),
results AS (
    SELECT topic, method, variant, metric, round(ours, 3) AS ours, paper
    FROM ours FULL JOIN paper USING (topic, method, variant, metric)
),
-- The test files' escapes are garbled, so the same abstract is known by its first or last letters.
ends AS (
    SELECT corpus, doc_id, split, split_part(corpus, '/', 1) AS topic, unnest([left(letters, 60), right(letters, 60)]) AS letters
    FROM (SELECT *, regexp_replace(lower(abstract), '[^a-z]', '', 'g') AS letters FROM documents)
),
repeated AS (
    SELECT DISTINCT corpus, doc_id FROM (FROM ends WHERE split = 'test') SEMI JOIN (FROM ends WHERE split = 'train') USING (topic, letters)
)
