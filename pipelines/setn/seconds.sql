-- Seconds, with embedding the test set unless it was cached. The paper's are from an i7-9700.
FROM results WHERE (method, variant) IN (('zsl', 'mixture'), ('lws', 'oracle')) AND metric = 'seconds' ORDER BY ALL
