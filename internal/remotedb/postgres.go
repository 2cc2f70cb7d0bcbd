package remotedb

import (
	"context"
	"errors"
	"maps"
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
	return config, nil
}

// setUpPostgres sets variables after connecting, because poolers refuse unknown start-up parameters.
func setUpPostgres(ctx context.Context, conn *pgx.Conn, options Options) error {
	session := map[string]string{}
	maps.Copy(session, options.Session)
	if options.ReadOnly {
		session["default_transaction_read_only"] = "on"
	}
	for name, value := range session {
		_, err := conn.Exec(ctx, "SELECT set_config($1, $2, false)", pgx.QueryExecModeExec, name, value)
		if err != nil {
			return err
		}
	}
	return nil
}
