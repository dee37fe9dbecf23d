-- How many descriptors are new, by branch of the tree and by origin?
-- One row per (release, branch, origin). A descriptor counts once in each of its branches.
-- @release: only this year
WITH branches(branch, subject) AS (
    VALUES ('A', 'Anatomy'), ('B', 'Organisms'), ('C', 'Diseases'), ('D', 'Chemicals and drugs'),
        ('E', 'Techniques and equipment'), ('F', 'Psychiatry and psychology'), ('G', 'Phenomena and processes'),
        ('H', 'Disciplines and occupations'), ('I', 'Social sciences'), ('J', 'Technology and agriculture'),
        ('K', 'Humanities'), ('L', 'Information science'), ('M', 'Named groups'), ('N', 'Health care'),
        ('V', 'Publication characteristics'), ('Z', 'Geographicals')
),
places AS (
    SELECT release, ui, origin, left(unnest(if(len(tree_numbers) = 0, [NULL], tree_numbers)), 1) AS branch
    FROM new_descriptors JOIN descriptors USING (release, ui)
    WHERE getvariable('release') IS NULL OR release = getvariable('release')::INTEGER
)
SELECT release, branch, subject, origin, count(DISTINCT ui) AS descriptors
FROM places LEFT JOIN branches USING (branch)
GROUP BY ALL
ORDER BY release, branch, origin;
