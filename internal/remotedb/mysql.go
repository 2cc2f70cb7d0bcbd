package remotedb

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"shelfd/internal/plumbing/tlsconfig"
)

// verifyCA is the one mode that the driver lacks.
const verifyCA = "verify-ca"

// mysqlTLS maps the words of the driver, of MySQL's client and of PostgreSQL's to the driver's.
var mysqlTLS = map[string]string{
	"false": "false", "disable": "false", "disabled": "false",
	"preferred": "preferred", "prefer": "preferred",
	"skip-verify": "skip-verify", "require": "skip-verify", "required": "skip-verify",
	"verify-ca": verifyCA, "verify_ca": verifyCA,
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
	case config.TLSConfig == verifyCA && config.TLS == nil:
		return nil, errors.New("verify-ca needs the authority's file: add sslrootcert=FILE")
	case config.TLSConfig == verifyCA:
		ignoreName(config.TLS)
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
			return fmt.Errorf("%s must be false, preferred, skip-verify, verify-ca or true", name)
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
	return nil
}

// ignoreName accepts any certificate that the authority signed. The one that MySQL makes for itself names no host.
func ignoreName(config *tls.Config) {
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}

func (t *Target) mysqlConnector(config *mysql.Config) (driver.Connector, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, t.Explain(err)
	}
	return connector, nil
}
