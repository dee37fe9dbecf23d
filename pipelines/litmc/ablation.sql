-- The ablations, on the test split.
FROM averages WHERE model = 'litmc' OR model LIKE 'no-%' ORDER BY metric, model
