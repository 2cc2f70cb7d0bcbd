-- Where each standing query stands, as JSON. It is written with the query's alerts.
CREATE TABLE standing (
  name       TEXT PRIMARY KEY,
  checkpoint TEXT NOT NULL
) STRICT;
