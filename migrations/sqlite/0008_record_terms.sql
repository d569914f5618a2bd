-- The records' index keeps its terms, so that they can be copied to PostgreSQL. Those so far are read back from it.
CREATE VIRTUAL TABLE indexed_terms USING fts5vocab (record_terms, instance);
CREATE TABLE kept_terms AS SELECT doc, group_concat(term, ' ' ORDER BY "offset") AS terms FROM indexed_terms GROUP BY doc;
DROP TABLE indexed_terms;
DROP TABLE record_terms;
CREATE VIRTUAL TABLE record_terms USING fts5 (terms, tokenize = 'porter unicode61');
INSERT INTO record_terms (rowid, terms) SELECT doc, terms FROM kept_terms;
DROP TABLE kept_terms;
