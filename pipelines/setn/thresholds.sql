-- Thresholds. They depend on the model.
FROM results WHERE method IN ('zsl', 'lws') AND metric = 'threshold' ORDER BY ALL
