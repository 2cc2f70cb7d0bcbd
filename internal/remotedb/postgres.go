package remotedb

import (
	"errors"
	"net/url"

	"github.com/jackc/pgx/v5"
)

func postgresConfig(u *url.URL) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(u.String())
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			return nil, cause
		}
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "shelfd"
	}
	// The server converts from the database's own encoding.
	config.RuntimeParams["client_encoding"] = "UTF8"
	// A named statement would outlive us on a pooler's connection, and be missing from the next one.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return config, nil
}
