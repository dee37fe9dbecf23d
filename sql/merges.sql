-- Which records were merged into one article, and why?
-- One row per record, as its file had it.
-- @corpus: only this corpus
-- @doc_id: only this article
SELECT corpus, doc_id, file, rule, authors[1] AS first_author, year, title, journal, volume, pages
FROM merges
WHERE (getvariable('corpus') IS NULL OR corpus = getvariable('corpus'))
    AND (getvariable('doc_id') IS NULL OR doc_id = getvariable('doc_id'))
ORDER BY corpus, doc_id, file, record_id;
