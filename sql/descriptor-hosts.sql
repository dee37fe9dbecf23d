-- Under which headings was a new descriptor's topic indexed, and how do we know?
-- One row per link. The host is null where the text names nothing in the older release.
-- @label: the descriptor's name or UI (required)
WITH sought AS (
    FROM new_descriptors WHERE lower(getvariable('label')) IN (lower(ui), lower(name))
)
SELECT release, name, host_ui, host_name, qualifier, years, source, raw
FROM sought JOIN hosts USING (release, ui)
ORDER BY ALL;
