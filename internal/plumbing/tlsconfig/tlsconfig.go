// Package tlsconfig makes a TLS client's settings from PEM files.
package tlsconfig

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// FileError is a PEM file that cannot be used.
type FileError struct {
	// Key is the setting at fault: ca_file, or cert_file for the certificate and its key.
	Key string
	Err error
}

func (e *FileError) Error() string { return e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// Client trusts the authorities in caFile, and shows the certificate in certFile.
// With no caFile it trusts the system's, and with no certFile it shows none. Its error is a *FileError.
func Client(caFile, certFile, keyFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile != "" {
		text, err := os.ReadFile(caFile)
		if err != nil {
			return nil, &FileError{Key: "ca_file", Err: err}
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, &FileError{Key: "ca_file", Err: fmt.Errorf("%s holds no PEM certificate", caFile)}
		}
	}
	if certFile != "" {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, &FileError{Key: "cert_file", Err: err}
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
