-- Events up to seq existed when the appliance had run for run_seconds in all.
-- Retention counts age this way, so that no clock can make an event old.
CREATE TABLE ages (
  run_seconds INTEGER PRIMARY KEY,
  seq         INTEGER NOT NULL
) STRICT;
