-- Which descriptors are new, where did each come from, and under what was its topic indexed before?
-- One row per (release, ui).
-- @release: only this year
WITH named_hosts AS (
    SELECT release, ui, string_agg(DISTINCT host_name, '; ' ORDER BY host_name) AS hosts
    FROM hosts
    GROUP BY release, ui
)
SELECT release, ui, name, origin, hosts
FROM new_descriptors LEFT JOIN named_hosts USING (release, ui)
WHERE getvariable('release') IS NULL OR release = getvariable('release')::INTEGER
ORDER BY release, name;
