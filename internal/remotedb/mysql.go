package remotedb

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"shelfd/internal/plumbing/tlsconfig"
)

// mysqlTLS maps the words of the driver, of MySQL's client and of PostgreSQL's to the driver's.
var mysqlTLS = map[string]string{
	"false": "false", "disable": "false", "disabled": "false",
	"preferred": "preferred", "prefer": "preferred",
	"skip-verify": "skip-verify", "require": "skip-verify", "required": "skip-verify",
	"true": "true", "verify-full": "true", "verify_identity": "true",
}

func mysqlConfig(u *url.URL) (*mysql.Config, error) {
	config := mysql.NewConfig()
	config.User = u.User.Username()
	config.Passwd = passwordOf(u)
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.Timeout = connectTimeout
	config.TLSConfig = "preferred"
	config.Logger = &mysql.NopLogger{}
	// Timestamps are read and written in UTC, whatever the server's zone.
	config.Params = map[string]string{"time_zone": "'+00:00'"}
	options := u.Query()
	for name := range options {
		if err := setMySQLOption(config, name, options.Get(name)); err != nil {
			return nil, err
		}
	}
	switch {
	case u.Hostname() == "" && config.Net == "tcp":
		return nil, errors.New("it names no host")
	case config.DBName == "":
		return nil, errors.New("it names no database: add /NAME after the host")
	case config.TLS != nil:
		config.TLS.ServerName = u.Hostname()
	}
	return config, nil
}

func setMySQLOption(config *mysql.Config, name, value string) error {
	switch strings.ToLower(name) {
	case "tls", "sslmode", "ssl-mode":
		mode, known := mysqlTLS[strings.ToLower(value)]
		if !known {
			return fmt.Errorf("%s must be false, preferred, skip-verify or true", name)
		}
		config.TLSConfig = mode
	case "sslrootcert", "ssl-ca":
		return trustAuthority(config, value)
	case "socket":
		config.Net = "unix"
		config.Addr = value
	case "password", "charset", "parsetime":
		// The password is already taken. Text is always UTF-8, and the caller reads times.
	default:
		return fmt.Errorf("the option %q is unknown: use tls, sslrootcert or socket", name)
	}
	return nil
}

func trustAuthority(config *mysql.Config, path string) error {
	if path == "" {
		return errors.New("sslrootcert names no file")
	}
	trusting, err := tlsconfig.Client(path, "", "")
	if err != nil {
		return fmt.Errorf("read the certificate authority: %w", err)
	}
	config.TLS = trusting
	config.TLSConfig = "true"
	return nil
}

func (t *Target) mysqlConnector(options Options) (driver.Connector, error) {
	config := t.mysql.Clone()
	maps.Copy(config.Params, options.Session)
	if config.TLS != nil {
		config.TLSConfig = "true"
	}
	connector, err := mysql.NewConnector(config)
	if err != nil || !options.ReadOnly {
		return connector, err
	}
	return readOnlyMySQL{connector}, nil
}

// readOnlyMySQL uses a statement, because MySQL and MariaDB name the variable differently.
type readOnlyMySQL struct{ driver.Connector }

func (c readOnlyMySQL) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer, ok := conn.(driver.ExecerContext)
	if !ok {
		return nil, errors.Join(errors.New("the MySQL driver cannot run statements"), conn.Close())
	}
	if _, err := execer.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
