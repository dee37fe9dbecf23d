-- The models on the test split. The paper's figures are means of ten seeds with BioBERT.
FROM averages WHERE model NOT LIKE 'no-%' ORDER BY metric, model
