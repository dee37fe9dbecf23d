-- Seconds to predict an article. The paper's are for BioBERT on its CPU.
SELECT model, round(mean / (SELECT count(*) FROM documents SEMI JOIN chosen USING (corpus) WHERE split = 'test'), 4) AS ours, paper
FROM ours LEFT JOIN (VALUES ('binary', 2.97), ('linear', 0.51), ('litmc', 0.56)) seconds(model, paper) USING (model)
WHERE metric = 'seconds' ORDER BY model
