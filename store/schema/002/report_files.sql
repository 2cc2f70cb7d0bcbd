-- The key under which reports file a product of the catalogue for good, and what its latest event called it.
CREATE TABLE report_files (
    product INTEGER PRIMARY KEY,
    file    TEXT NOT NULL,
    key     TEXT NOT NULL,
    name    TEXT NOT NULL,
    variant TEXT NOT NULL
) STRICT;
CREATE INDEX report_files_file ON report_files (file);
CREATE INDEX report_files_key ON report_files (key);
