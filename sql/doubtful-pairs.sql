-- Which articles may be duplicates, and were left apart?
-- Two rows per pair, one for each article.
-- @corpus: only this corpus
WITH sides AS (
    SELECT corpus, row_number() OVER (ORDER BY corpus, doc_id, other_doc_id) AS pair, reason, [doc_id, other_doc_id] AS ids
    FROM doubtful_pairs
    WHERE getvariable('corpus') IS NULL OR corpus = getvariable('corpus')
)
SELECT corpus, pair, reason, doc_id, authors[1] AS first_author, year, title, journal, volume, pages
FROM (SELECT * EXCLUDE (ids), unnest(ids) AS doc_id FROM sides) JOIN documents USING (corpus, doc_id)
ORDER BY pair, doc_id;
