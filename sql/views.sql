-- The public views, over the stored tables. Their names and columns are kept from release to release.

CREATE VIEW descriptors AS FROM stored.descriptors;

CREATE VIEW supplementary_records AS FROM stored.supplementary;

CREATE VIEW qualifiers AS FROM stored.qualifiers;

CREATE VIEW changes AS FROM stored.changes;

CREATE VIEW new_descriptors AS FROM stored.new_descriptors;

CREATE VIEW hosts AS
SELECT
    *,
    CASE WHEN start_year = end_year THEN start_year::VARCHAR ELSE start_year || '-' || end_year END AS years
FROM stored.hosts;

-- One row per name that a corpus gives without a UI. `ui` is null where no imported release knows it.
CREATE VIEW heading_names AS FROM stored.heading_links;

CREATE VIEW documents AS
WITH live AS (
    FROM stored.documents ANTI JOIN stored.superseded USING (corpus, source, record)
),
-- Only the articles of corpora that give names take this way round.
mentions AS (
    SELECT corpus, source, record, false AS supplementary,
        unnest(headings) AS name, generate_subscripts(headings, 1) AS place
    FROM stored.documents SEMI JOIN stored.heading_links USING (corpus)
    UNION ALL
    SELECT corpus, source, record, true, unnest(supplementary), generate_subscripts(supplementary, 1)
    FROM stored.documents SEMI JOIN stored.heading_links USING (corpus)
),
resolved AS (
    SELECT corpus, source, record,
        list(coalesce(ui, name) ORDER BY place) FILTER (NOT supplementary) AS headings,
        list(coalesce(ui, name) ORDER BY place) FILTER (supplementary) AS supplementary
    FROM mentions LEFT JOIN stored.heading_links USING (corpus, supplementary, name)
    GROUP BY corpus, source, record
)
SELECT
    corpus, doc_id, title, abstract, year,
    coalesce(own_labels, resolved.headings, live.headings) AS labels,
    split, heading_names, qualifiers, major,
    coalesce(resolved.supplementary, live.supplementary) AS supplementary,
    supplementary_names, keywords, journal, version, indexed_year, indexing_method, publication_types
FROM live LEFT JOIN resolved USING (corpus, source, record);

-- A user's own vocabularies.
CREATE VIEW labels AS FROM stored.labels;

-- How many articles of each year carry a new descriptor, or one of its hosts. Years without any have no row.
CREATE VIEW frequencies AS
WITH headings AS (
    SELECT release, ui, 'descriptor' AS role, ui AS heading_ui, name AS heading FROM new_descriptors
    UNION
    SELECT release, ui, 'host', host_ui, host_name FROM hosts WHERE host_ui IS NOT NULL
),
uses AS (
    SELECT corpus, year, unnest(list_distinct(labels)) AS heading_ui FROM documents
),
counts AS (
    SELECT corpus, year, heading_ui, count(*) AS articles FROM uses SEMI JOIN headings USING (heading_ui) GROUP BY ALL
)
SELECT corpus, release, ui, role, heading_ui, heading, year, articles FROM headings JOIN counts USING (heading_ui);

CREATE VIEW datasets AS FROM stored.datasets;

CREATE VIEW dataset_sets AS FROM stored.dataset_sets;

CREATE VIEW examples AS
SELECT dataset, label, ratio, split, doc_id, role, gold, corpus FROM stored.examples JOIN stored.datasets USING (dataset);

CREATE VIEW sentences AS
SELECT model, corpus, doc_id, ordinal, text, vector
FROM stored.sentences ANTI JOIN stored.superseded USING (corpus, source, record);

-- The vectors of labels' names and definitions, which sentences are compared with.
CREATE VIEW phrases AS SELECT model, text, vector FROM stored.phrases;

CREATE VIEW thresholds AS FROM stored.thresholds;

CREATE VIEW verdicts AS SELECT corpus, label, doc_id, verdict, random FROM stored.verdicts;

CREATE VIEW predictions AS
SELECT
    run, corpus, label, name, doc_id, method, score, threshold,
    coalesce(verdict, score > threshold, false) AS predicted,
    evidence, term, candidate, passed_over, verdict, evidence_kind, coalesce(label_kind, 'subject') AS label_kind
FROM stored.scores JOIN stored.thresholds USING (run, corpus, label) LEFT JOIN stored.verdicts USING (corpus, label, doc_id);

CREATE VIEW metrics AS FROM stored.metrics;

-- What each evaluated prediction was judged against.
CREATE VIEW gold AS FROM stored.gold;

-- Training curves.
CREATE VIEW epochs AS FROM stored.epochs;
