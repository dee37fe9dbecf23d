-- How many articles of each year carry a new descriptor, and how many each of its hosts?
-- One row per (corpus, year, heading). Years without any have no row.
-- @label: the descriptor's name or UI (required)
WITH sought AS (
    FROM new_descriptors WHERE lower(getvariable('label')) IN (lower(ui), lower(name))
)
SELECT corpus, year, role, heading, articles
FROM sought JOIN frequencies USING (release, ui)
ORDER BY ALL;
