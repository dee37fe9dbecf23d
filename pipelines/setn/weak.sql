-- WSL and the occurrence baseline, by the training set's ratio.
FROM results WHERE method LIKE 'wsl-%' AND metric = 'f1' ORDER BY ALL
