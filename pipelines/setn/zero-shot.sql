-- ZSL and LWS. An oracle threshold is tuned on the test labels, as the paper's are.
FROM results WHERE method IN ('zsl', 'lws') AND metric IN ('f1', 'precision', 'recall') ORDER BY ALL
